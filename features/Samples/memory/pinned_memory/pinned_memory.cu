// A kernel reads and writes pinned host memory in place.
#include "feature.h"

__global__ void square(int *values)
{
    values[thread_index()] *= values[thread_index()] + 1;
}

int main()
{
    require_attribute(cudaDevAttrCanMapHostMemory, "the device cannot map host memory");
    int *host, *mapped;
    CHECK(cudaHostAlloc(&host, count * sizeof(int), cudaHostAllocMapped));
    for (int i = 0; i < count; i++)
        host[i] = pattern(i);
    CHECK(cudaHostGetDevicePointer(&mapped, host, 0));
    square<<<blocks, threads>>>(mapped);
    settle();
    verify("host memory", std::vector<int>(host, host + count),
           [](int i) { return pattern(i) * (pattern(i) + 1); });
    CHECK(cudaFreeHost(host));
    return finish();
}
