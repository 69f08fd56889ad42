// Shuffles and votes among 32 lanes, as CUDA code assumes them.
#include "feature.h"

constexpr int lanes = 32;

__global__ void exchange(int *sums, int *odd_counts)
{
    int value = pattern(thread_index());
    odd_counts[thread_index()] = __popc(__ballot_sync(0xffffffff, value % 2));
    for (int distance = lanes / 2; distance; distance /= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance, lanes);
    sums[thread_index()] = value;
}

static int warp_sum(int index, int modulus)
{
    int sum = 0;
    for (int lane = 0; lane < lanes; lane++)
        sum += pattern(index / lanes * lanes + lane) % modulus;
    return sum;
}

int main()
{
    device_array<int> sums(count), odd_counts(count);
    exchange<<<count / lanes, lanes>>>(sums.data, odd_counts.data);
    verify("shuffled sums", sums.read(), [](int i) { return warp_sum(i, 1000); });
    verify("ballots", odd_counts.read(), [](int i) { return warp_sum(i, 2); });
    return finish();
}
