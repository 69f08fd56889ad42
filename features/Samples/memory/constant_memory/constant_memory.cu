// __constant__ and __device__ variables are reached from the host by their symbols.
#include "feature.h"

__constant__ int table[threads];
__device__ int results[count];

__global__ void look_up()
{
    results[thread_index()] = table[threadIdx.x] + blockIdx.x;
}

int main()
{
    std::vector<int> values = generate<int>(threads, pattern), found(count);
    CHECK(cudaMemcpyToSymbol(table, values.data(), sizeof table));
    look_up<<<blocks, threads>>>();
    settle();
    CHECK(cudaMemcpyFromSymbol(found.data(), results, sizeof results));
    verify("values from the table", found, [](int i) { return pattern(i % threads) + i / threads; });
    return finish();
}
