// Two-dimensional copies follow the pitch of an allocation whose rows are padded.
#include "feature.h"

constexpr int width = 37, height = 23;

__global__ void add_row_number(char *image, size_t pitch)
{
    reinterpret_cast<int *>(image + blockIdx.x * pitch)[threadIdx.x] += 100 * blockIdx.x;
}

int main()
{
    constexpr size_t row = width * sizeof(int);
    std::vector<int> values = generate<int>(width * height, pattern), found(width * height);
    char *image;
    size_t pitch;
    CHECK(cudaMallocPitch(&image, &pitch, row, height));
    CHECK(cudaMemcpy2D(image, pitch, values.data(), row, row, height, cudaMemcpyHostToDevice));
    add_row_number<<<height, width>>>(image, pitch);
    settle();
    CHECK(cudaMemcpy2D(found.data(), row, image, pitch, row, height, cudaMemcpyDeviceToHost));
    verify("the image", found, [](int i) { return pattern(i) + 100 * (i / width); });
    return finish();
}
