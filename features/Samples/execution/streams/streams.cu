// Work in one stream keeps its order while another stream runs beside it.
#include "feature.h"

__global__ void append_digit(int *values, int digit)
{
    values[thread_index()] = 10 * values[thread_index()] + digit;
}

int main()
{
    device_array<int> first(generate<int>(count, pattern)), second(generate<int>(count, pattern));
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams)
        CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int digit = 1; digit <= 4; digit++) {
        append_digit<<<blocks, threads, 0, streams[0]>>>(first.data, digit);
        append_digit<<<blocks, threads, 0, streams[1]>>>(second.data, 5 - digit);
    }
    for (cudaStream_t stream : streams) {
        CHECK(cudaStreamSynchronize(stream));
        CHECK(cudaStreamDestroy(stream));
    }
    verify("first stream", first.read(), [](int i) { return pattern(i) * 10000 + 1234; });
    verify("second stream", second.read(), [](int i) { return pattern(i) * 10000 + 4321; });
    return finish();
}
