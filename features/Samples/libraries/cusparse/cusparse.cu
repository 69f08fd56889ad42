// cuSPARSE multiplies a CSR matrix with two entries a row by a vector.
#include "feature.h"

#include <cusparse.h>

static int column_of(int entry)
{
    return entry / 2 + entry % 2 * 3;
}

int main()
{
    constexpr int columns = count + 3;
    device_array<int> starts(generate<int>(count + 1, [](int row) { return 2 * row; }));
    device_array<int> indices(generate<int>(2 * count, column_of));
    device_array<float> entries(generate<float>(2 * count, pattern)), x(generate<float>(columns, pattern));
    device_array<float> y(std::vector<float>(count, 5));

    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;
    CHECK(cusparseCreate(&handle));
    CHECK(cusparseCreateCsr(&matrix, count, columns, 2 * count, starts.data, indices.data, entries.data,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    CHECK(cusparseCreateDnVec(&in, columns, x.data, CUDA_R_32F));
    CHECK(cusparseCreateDnVec(&out, count, y.data, CUDA_R_32F));

    const float one = 1;
    size_t bytes = 0;
    CHECK(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &one, out,
                                  CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    device_array<char> workspace(bytes + 1);
    CHECK(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &one, out, CUDA_R_32F,
                       CUSPARSE_SPMV_ALG_DEFAULT, workspace.data));
    auto term = [](int entry) { return pattern(entry) * pattern(column_of(entry)); };
    verify("the product", y.read(), [=](int row) { return 5 + term(2 * row) + term(2 * row + 1); });
    CHECK(cusparseDestroy(handle));
    return finish();
}
