// Double-precision functions really have 53 bits.
#include "feature.h"

__host__ __device__ double formula(int index)
{
    double x = 0.5 + index / 1000.0;
    return sin(x) + log(x) + sqrt(x) + exp(-x);
}

__global__ void compute(double *out)
{
    out[thread_index()] = formula(thread_index());
}

int main()
{
    device_array<double> out(count);
    compute<<<blocks, threads>>>(out.data);
    verify("values against the host's", out.read(), formula, 1e-13);
    return finish();
}
