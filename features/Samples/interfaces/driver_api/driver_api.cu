// Memory and a launch through the driver API, in the context that the runtime shares.
#include "feature.h"

#include <cuda.h>

__global__ void add_pattern(int *values)
{
    values[thread_index()] += pattern(thread_index());
}

int main()
{
    CUdevice device;
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, 0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));

    CUdeviceptr values;
    cudaFunction_t function;
    void *arguments[] = {&values};
    CHECK(cuMemAlloc(&values, count * sizeof(int)));
    CHECK(cuMemsetD32(values, 1000, count));
    CHECK(cudaGetFuncBySymbol(&function, reinterpret_cast<const void *>(add_pattern)));
    CHECK(cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr));

    std::vector<int> found(count);
    CHECK(cuMemcpyDtoH(found.data(), values, count * sizeof(int)));
    verify("values", found, [](int i) { return 1000 + pattern(i); });
    CHECK(cuMemFree(values));
    return finish();
}
