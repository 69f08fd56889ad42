/* What nvcc gives device code, for a C++ compiler. runtime.cu runs a block's threads as coroutines. */
#include <cuda_runtime.h>

#include <math.h>

#undef __shared__
#undef __launch_bounds__
#define __shared__ static
#define __launch_bounds__(threads)
#define __expf expf

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

void __syncthreads();
float __shfl_xor_sync(unsigned mask, float value, int lanes, int width);

inline void atomicAdd(unsigned *address, unsigned value)
{
    *address += value;
}
