// Memory is allocated, used and freed in stream order.
#include "feature.h"

__global__ void fill(int *values, int round)
{
    values[thread_index()] = pattern(thread_index()) + round;
}

int main()
{
    require_attribute(cudaDevAttrMemoryPoolsSupported, "the device has no memory pools");
    constexpr int rounds = 4;
    device_array<int> out(rounds * count);
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    for (int round = 0; round < rounds; round++) {
        int *scratch;
        CHECK(cudaMallocAsync(&scratch, count * sizeof(int), stream));
        fill<<<blocks, threads, 0, stream>>>(scratch, round);
        CHECK(cudaMemcpyAsync(out.data + round * count, scratch, count * sizeof(int),
                              cudaMemcpyDeviceToDevice, stream));
        CHECK(cudaFreeAsync(scratch, stream));
    }
    verify("values of each round", out.read(), [](int i) { return pattern(i % count) + i / count; });
    return finish();
}
