// A kernel is compiled at run time, loaded and launched.
#include "feature.h"

#include <cuda.h>
#include <nvrtc.h>

static const char source[] = "extern \"C\" __global__ void scale(int *values)"
                             "{ values[blockIdx.x * blockDim.x + threadIdx.x] *= FACTOR; }";

int main()
{
    device_array<int> values(generate<int>(count, pattern));
    nvrtcProgram program;
    const char *options[] = {"-DFACTOR=7"};
    size_t size;
    CHECK(nvrtcCreateProgram(&program, source, "scale.cu", 0, nullptr, nullptr));
    CHECK(nvrtcCompileProgram(program, 1, options));
    CHECK(nvrtcGetPTXSize(program, &size));
    std::vector<char> code(size);
    CHECK(nvrtcGetPTX(program, code.data()));

    CUmodule module;
    CUfunction function;
    void *arguments[] = {&values.data};
    CHECK(cuModuleLoadData(&module, code.data()));
    CHECK(cuModuleGetFunction(&function, module, "scale"));
    CHECK(cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr));
    verify("scaled values", values.read(), [](int i) { return 7 * pattern(i); });
    return finish();
}
