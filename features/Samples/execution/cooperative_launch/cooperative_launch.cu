// All blocks of a cooperative launch meet at a barrier.
#include "feature.h"

#include <cooperative_groups.h>

__global__ void reverse(int *scratch, int *out)
{
    int index = thread_index(), length = gridDim.x * blockDim.x;
    for (long long start = clock64(); blockIdx.x == 0 && clock64() - start < 1000000;)
        continue;
    scratch[index] = pattern(index);
    cooperative_groups::this_grid().sync();
    out[index] = scratch[length - 1 - index];
}

int main()
{
    require_attribute(cudaDevAttrCooperativeLaunch, "the device has no cooperative launch");
    int processors = 0;
    CHECK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    int length = processors * threads;
    device_array<int> scratch(length), out(length);
    void *arguments[] = {&scratch.data, &out.data};
    CHECK(cudaLaunchCooperativeKernel(reinterpret_cast<void *>(reverse), processors, threads, arguments));
    verify("values from across the barrier", out.read(), [=](int i) { return pattern(length - 1 - i); });
    return finish();
}
