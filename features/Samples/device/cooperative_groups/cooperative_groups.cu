// Tiles of a block reduce their own values and no others.
#include "feature.h"

#include <cooperative_groups.h>

constexpr int tile_size = 8;

__global__ void sum_tiles(int *out)
{
    auto tile = cooperative_groups::tiled_partition<tile_size>(cooperative_groups::this_thread_block());
    int value = pattern(thread_index());
    for (int distance = tile_size / 2; distance; distance /= 2)
        value += tile.shfl_down(value, distance);
    if (tile.thread_rank() == 0)
        out[thread_index() / tile_size] = value;
}

int main()
{
    device_array<int> out(count / tile_size);
    sum_tiles<<<blocks, threads>>>(out.data);
    verify("sums of tiles", out.read(), [](int tile) {
        int sum = 0;
        for (int i = 0; i < tile_size; i++)
            sum += pattern(tile * tile_size + i);
        return sum;
    });
    return finish();
}
