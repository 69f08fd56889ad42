// A texture object filters linearly, and clamps at its edge.
#include "feature.h"

constexpr int side = 32;

__global__ void sample_between(cudaTextureObject_t texture, float *out)
{
    out[thread_index()] = tex2D<float>(texture, threadIdx.x + 1.0f, blockIdx.x + 0.5f);
}

int main()
{
    std::vector<float> image = generate<float>(side * side, pattern);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    CHECK(cudaMallocArray(&resource.res.array.array, &format, side, side));
    CHECK(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, image.data(), side * sizeof(float),
                              side * sizeof(float), side, cudaMemcpyHostToDevice));

    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    sampling.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));

    device_array<float> out(side * side);
    sample_between<<<side, side>>>(texture, out.data);
    auto mean = [](int i) { return (pattern(i) + pattern(i % side == side - 1 ? i : i + 1)) / 2.0; };
    verify("means of neighbours", out.read(), mean, 1e-3);
    return finish();
}
