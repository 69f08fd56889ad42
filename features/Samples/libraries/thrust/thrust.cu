// Thrust sorts on the device.
#include "feature.h"

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

int main()
{
    device_array<int> values(generate<int>(count, [](int i) { return i * 1237 % count; })); // a permutation
    thrust::sort(thrust::device, values.data, values.data + count);
    verify("sorted values", values.read(), [](int i) { return i; });
    return finish();
}
