// One 16 × 16 × 16 matrix product through the WMMA interface.
#include "architecture.h"

#include <cuda_fp16.h>
#include <mma.h>

constexpr int side = 16, elements = side * side;

__global__ void fill(__half *matrices)
{
    matrices[thread_index()] = __float2half(static_cast<float>(pattern(thread_index())));
}

__global__ void multiply(const __half *matrices, float *product)
{
#if BUILT_FOR_AT_LEAST(700)
    using namespace nvcuda::wmma;
    fragment<matrix_a, side, side, side, __half, row_major> a;
    fragment<matrix_b, side, side, side, __half, row_major> b;
    fragment<accumulator, side, side, side, float> c;
    fill_fragment(c, 1.0f);
    load_matrix_sync(a, matrices, side);
    load_matrix_sync(b, matrices + elements, side);
    mma_sync(c, a, b, c);
    store_matrix_sync(product, c, side, mem_row_major);
#endif
}

int main()
{
    require_architecture(700, "tensor cores need sm_70");
    int warp = 0;
    CHECK(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
    device_array<__half> matrices(2 * elements);
    device_array<float> product(elements);
    fill<<<2, elements>>>(matrices.data);
    multiply<<<1, warp>>>(matrices.data, product.data);
    verify("the product", product.read(), [](int i) {
        int sum = 1;
        for (int k = 0; k < side; k++)
            sum += pattern(i / side * side + k) * pattern(elements + k * side + i % side);
        return sum;
    });
    return finish();
}
