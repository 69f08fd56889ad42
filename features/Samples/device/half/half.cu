// Packed half-precision arithmetic, and rounding to 11 bits.
#include "architecture.h"

#include <cuda_fp16.h>

__global__ void compute(float *out)
{
#if BUILT_FOR_AT_LEAST(530)
    int index = thread_index();
    __half2 x = __floats2half2_rn(pattern(index), 2048);
    __half2 result = __hfma2(x, __floats2half2_rn(3, 1), __floats2half2_rn(0.5f, 3));
    out[2 * index] = __low2float(result);
    out[2 * index + 1] = __high2float(result);
#endif
}

int main()
{
    require_architecture(530, "half-precision arithmetic needs sm_53");
    device_array<float> out(2 * count);
    compute<<<blocks, threads>>>(out.data);
    // 2051 lies midway between two halves, and goes to the even one.
    verify("fused multiply-adds", out.read(), [](int i) { return i % 2 ? 2052 : 3 * pattern(i / 2) + 0.5; });
    return finish();
}
