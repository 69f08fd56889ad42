// The host and the device take turns at one managed allocation.
#include "feature.h"

__global__ void twice(int *values)
{
    values[thread_index()] *= 2;
}

int main()
{
    require_attribute(cudaDevAttrManagedMemory, "the device has no managed memory");
    int *values;
    CHECK(cudaMallocManaged(&values, count * sizeof(int)));
    for (int turn = 0; turn < 2; turn++) {
        for (int i = 0; i < count; i++)
            values[i] = (turn ? values[i] : 0) + pattern(i);
        twice<<<blocks, threads>>>(values);
        settle();
    }
    verify("managed memory", std::vector<int>(values, values + count), [](int i) { return 6 * pattern(i); });
    CHECK(cudaFree(values));
    return finish();
}
