// An NCCL all-reduce over every visible device, be it only one.
#include "feature.h"

#include <nccl.h>

#include <deque>

int main()
{
    int devices = 0;
    CHECK(cudaGetDeviceCount(&devices));
    std::vector<ncclComm_t> communicators(devices);
    std::deque<device_array<int>> in, out;
    CHECK(ncclCommInitAll(communicators.data(), devices, nullptr));
    for (int device = 0; device < devices; device++) {
        CHECK(cudaSetDevice(device));
        in.emplace_back(generate<int>(count, [=](int i) { return pattern(i) * (device + 1); }));
        out.emplace_back(count);
    }

    CHECK(ncclGroupStart());
    for (int device = 0; device < devices; device++) {
        CHECK(cudaSetDevice(device));
        CHECK(ncclAllReduce(in[device].data, out[device].data, count, ncclInt, ncclSum, communicators[device],
                            nullptr));
    }
    CHECK(ncclGroupEnd());

    for (int device = 0; device < devices; device++) {
        CHECK(cudaSetDevice(device));
        verify("the sums", out[device].read(),
               [=](int i) { return pattern(i) * devices * (devices + 1) / 2; });
    }
    for (ncclComm_t communicator : communicators)
        CHECK(ncclCommDestroy(communicator));
    return finish();
}
