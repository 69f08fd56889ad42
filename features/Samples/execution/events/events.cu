// An event makes one stream wait for another, and times what lies between two of them.
#include "feature.h"

__global__ void produce_slowly(int *values)
{
    for (long long start = clock64(); clock64() - start < 20000000;)
        continue;
    values[thread_index()] = pattern(thread_index());
}

__global__ void consume(const int *values, int *out)
{
    out[thread_index()] = 2 * values[thread_index()];
}

int main()
{
    device_array<int> values(count), out(count);
    cudaStream_t producer, consumer;
    cudaEvent_t start, produced;
    CHECK(cudaStreamCreateWithFlags(&producer, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&consumer, cudaStreamNonBlocking));
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&produced));
    consume<<<blocks, threads>>>(values.data, out.data); // loading a kernel later could itself make it wait
    settle();

    CHECK(cudaEventRecord(start, producer));
    produce_slowly<<<blocks, threads, 0, producer>>>(values.data);
    CHECK(cudaEventRecord(produced, producer));
    CHECK(cudaStreamWaitEvent(consumer, produced, 0));
    consume<<<blocks, threads, 0, consumer>>>(values.data, out.data);
    verify("values after the wait", out.read(), [](int i) { return 2 * pattern(i); });

    float milliseconds = 0;
    CHECK(cudaEventElapsedTime(&milliseconds, start, produced));
    verify_value("20 million cycles take over 1 ms", milliseconds > 1, true);
    return finish();
}
