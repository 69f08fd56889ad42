// Static and dynamic shared memory do not overlap, and __syncthreads orders them.
#include "feature.h"

__global__ void reverse_blocks(int *out)
{
    __shared__ int fixed[threads];
    extern __shared__ int dynamic[];
    fixed[threadIdx.x] = thread_index();
    dynamic[threadIdx.x] = pattern(thread_index());
    __syncthreads();
    out[thread_index()] = 100 * fixed[threads - 1 - threadIdx.x] + dynamic[threads - 1 - threadIdx.x];
}

int main()
{
    device_array<int> out(count);
    reverse_blocks<<<blocks, threads, threads * sizeof(int)>>>(out.data);
    verify("reversed blocks", out.read(), [](int i) {
        int mirror = i / threads * threads + threads - 1 - i % threads;
        return 100 * mirror + pattern(mirror);
    });
    return finish();
}
