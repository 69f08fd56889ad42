// Inline PTX with operands, and a special register.
#include "feature.h"

__global__ void compute(unsigned *out)
{
    unsigned thread, result;
    asm("mov.u32 %0, %%tid.x;" : "=r"(thread));
    asm("mad.lo.u32 %0, %1, 1000, %2;" : "=r"(result) : "r"(pattern(thread_index())), "r"(thread));
    out[thread_index()] = result;
}

int main()
{
    device_array<unsigned> out(count);
    compute<<<blocks, threads>>>(out.data);
    verify("multiply-adds", out.read(), [](int i) { return 1000 * pattern(i) + i % threads; });
    return finish();
}
