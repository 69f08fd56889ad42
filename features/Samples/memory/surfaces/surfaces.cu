// A kernel writes to a CUDA array through a surface object.
#include "feature.h"

constexpr int side = 32;

__global__ void paint(cudaSurfaceObject_t surface)
{
    surf2Dwrite(pattern(thread_index()), surface, threadIdx.x * sizeof(int), blockIdx.x);
}

int main()
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    CHECK(cudaMallocArray(&resource.res.array.array, &format, side, side, cudaArraySurfaceLoadStore));
    cudaSurfaceObject_t surface;
    CHECK(cudaCreateSurfaceObject(&surface, &resource));
    paint<<<side, side>>>(surface);
    settle();

    std::vector<int> found(side * side);
    CHECK(cudaMemcpy2DFromArray(found.data(), side * sizeof(int), resource.res.array.array, 0, 0,
                                side * sizeof(int), side, cudaMemcpyDeviceToHost));
    verify("the array", found, pattern);
    return finish();
}
