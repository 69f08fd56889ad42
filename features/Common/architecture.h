// For probes whose kernels exist only from some architecture on.
#pragma once

#include "feature.h"

#ifdef __CUDA_ARCH__
#define BUILT_FOR_AT_LEAST(architecture) (__CUDA_ARCH__ >= (architecture))
#else
#define BUILT_FOR_AT_LEAST(architecture) 1
#endif

static __global__ void is_built_for(int architecture, int *answer)
{
    *answer = BUILT_FOR_AT_LEAST(architecture);
}

// Asks the device code itself: `sms` may be lower than what the device could do.
inline void require_architecture(int architecture, const char *reason)
{
    device_array<int> answer(1);
    is_built_for<<<1, 1>>>(architecture, answer.data);
    if (answer.read()[0] == 0)
        waive(reason);
}
