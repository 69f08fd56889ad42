// No update is lost when every thread contends.
#include "feature.h"

#include <algorithm>

enum { SUM, MAXIMUM, SWAPPED_SUM, TICKET, CELLS };

__global__ void contend(int *cells, float *real_sum, int *tickets)
{
    int index = thread_index();
    atomicAdd(&cells[SUM], pattern(index));
    atomicMax(&cells[MAXIMUM], index);
    atomicAdd(real_sum, static_cast<float>(pattern(index)));
    tickets[index] = atomicAdd(&cells[TICKET], 1);
    for (int guess = 0, seen;
         (seen = atomicCAS(&cells[SWAPPED_SUM], guess, guess + pattern(index))) != guess;)
        guess = seen;
}

int main()
{
    device_array<int> cells(std::vector<int>(CELLS, 5)), tickets(count);
    device_array<float> real_sum(std::vector<float>{5});
    contend<<<blocks, threads>>>(cells.data, real_sum.data, tickets.data);

    int sum = 5;
    for (int i = 0; i < count; i++)
        sum += pattern(i);
    const int expected[CELLS] = {sum, count - 1, sum, 5 + count};
    verify("integer cells", cells.read(), [&](int i) { return expected[i]; });
    verify_value("the floating-point sum", real_sum.read()[0], sum);
    std::vector<int> drawn = tickets.read();
    std::sort(drawn.begin(), drawn.end());
    verify("tickets, in order", drawn, [](int i) { return 5 + i; });
    return finish();
}
