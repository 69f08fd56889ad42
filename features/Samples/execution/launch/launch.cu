// A three-dimensional launch reaches every thread once, and carries its arguments.
#include "feature.h"

struct offset {
    char unused;
    double amount;
};

__global__ void number(int *out, offset by)
{
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int index = block * (blockDim.x * blockDim.y * blockDim.z) + thread;
    out[index] = index + static_cast<int>(by.amount);
}

int main()
{
    device_array<int> out(5 * 3 * 2 * 8 * 4 * 2);
    number<<<dim3(5, 3, 2), dim3(8, 4, 2)>>>(out.data, offset{0, 7});
    verify("thread numbers", out.read(), [](int i) { return i + 7; });
    return finish();
}
