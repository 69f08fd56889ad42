// A kernel launches kernels.
#include "feature.h"

__global__ void child(int *out, int first)
{
    out[first + threadIdx.x] = pattern(first + threadIdx.x);
}

__global__ void parent(int *out)
{
    child<<<1, threads>>>(out, threadIdx.x * threads);
}

int main()
{
    device_array<int> out(count);
    parent<<<1, blocks>>>(out.data);
    verify("the children's values", out.read(), pattern);
    return finish();
}
