// bfloat16 arithmetic: the range of a float, and rounding to 8 bits.
#include "architecture.h"

#include <cuda_bf16.h>

constexpr float large = 1099511627776.0f; // 2^40, far beyond a half

__global__ void compute(float *out)
{
#if BUILT_FOR_AT_LEAST(800)
    int index = thread_index();
    out[2 * index] = __bfloat162float(
        __hmul(__float2bfloat16(static_cast<float>(pattern(index))), __float2bfloat16(large)));
    out[2 * index + 1] = __bfloat162float(__hadd(__float2bfloat16(256.0f), __float2bfloat16(3.0f)));
#endif
}

int main()
{
    require_architecture(800, "bfloat16 arithmetic needs sm_80");
    device_array<float> out(2 * count);
    compute<<<blocks, threads>>>(out.data);
    // 259 lies midway between two values, and goes to the even one.
    verify("products and sums", out.read(), [](int i) { return i % 2 ? 260 : pattern(i / 2) * large; });
    return finish();
}
