// A host function in a stream sees the work before it, and the work after it sees what it did.
#include "feature.h"

__global__ void fill(int *values)
{
    values[thread_index()] = pattern(thread_index());
}

static void triple(void *memory)
{
    for (int i = 0; i < count; i++)
        static_cast<int *>(memory)[i] *= 3;
}

int main()
{
    device_array<int> values(count);
    int *host;
    cudaStream_t stream;
    CHECK(cudaMallocHost(&host, count * sizeof(int)));
    CHECK(cudaStreamCreate(&stream));
    fill<<<blocks, threads, 0, stream>>>(values.data);
    CHECK(cudaMemcpyAsync(host, values.data, count * sizeof(int), cudaMemcpyDeviceToHost, stream));
    CHECK(cudaLaunchHostFunc(stream, triple, host));
    CHECK(cudaMemcpyAsync(values.data, host, count * sizeof(int), cudaMemcpyHostToDevice, stream));
    verify("values from the host function", values.read(), [](int i) { return 3 * pattern(i); });
    return finish();
}
