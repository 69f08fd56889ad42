// A captured graph does nothing until it is launched, and keeps its order each time.
#include "feature.h"

__global__ void multiply_add(int *values, int factor, int term)
{
    values[thread_index()] = values[thread_index()] * factor + term;
}

int main()
{
    device_array<int> values(generate<int>(count, pattern));
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    multiply_add<<<blocks, threads, 0, stream>>>(values.data, 2, 0);
    multiply_add<<<blocks, threads, 0, stream>>>(values.data, 1, 1);
    CHECK(cudaStreamEndCapture(stream, &graph));
    verify("values after the capture", values.read(), pattern);

    CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    for (int launch = 0; launch < 3; launch++)
        CHECK(cudaGraphLaunch(executable, stream));
    verify("values after three launches", values.read(), [](int i) { return 8 * pattern(i) + 7; });
    return finish();
}
