// Queueing a tile's new vertices with one atomic.
//
// To split a frontier by edges, a push needs the prefix sums of its degrees. They come free here:
// the tally's cursor packs a vertex count under a degree sum, so one atomic add reserves a run of
// the queue and the matching run of edges. The sums go to the scratch, beside the queue.
#pragma once

#include <cuda/std/bit>

#include "kernels/cuda/grid.cuh"
#include "kernels/search_view.h"

namespace hopwave::gpu {

// Each item is a vertex that this thread found, or kNoVertex.
struct Finds {
  Vertex vertex[kItems];
  Vertex parent[kItems];
};

struct AppendStorage {
  uint64_t warp_sums[kWarps];
  uint64_t block_start;
};

// Every thread of the block calls this together. The level's entries start at `level_begin`.
__device__ inline void Append(const SearchView& search, uint32_t level_begin, const Finds& finds,
                              Tally& tally, AppendStorage& storage) {
  const int count_bits = cuda::std::bit_width(search.rows);
  const uint64_t count_mask = (uint64_t{1} << count_bits) - 1;

  uint64_t sizes[kItems];
  uint64_t own = 0;
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    const Vertex vertex = finds.vertex[item];
    sizes[item] =
        vertex == kNoVertex ? 0 : search.forward.Degree(vertex - search.base) << count_bits | 1;
    own += sizes[item];
  }
  if (__syncthreads_or(own != 0) == 0) return;

  const uint64_t through_own = InclusiveWarpSum(own);
  if (Lane() == kWarp - 1) storage.warp_sums[Warp()] = through_own;
  __syncthreads();
  if (threadIdx.x == 0) {
    uint64_t total = 0;
    for (const uint64_t sum : storage.warp_sums) total += sum;
    storage.block_start = Atomics::FetchAdd(tally.cursor, total);
    Atomics::FetchAdd(tally.vertices, total & count_mask);
    Atomics::FetchAdd(tally.edges, total >> count_bits);
  }
  __syncthreads();

  uint64_t cursor = storage.block_start + through_own - own;
  for (uint32_t warp = 0; warp < Warp(); ++warp) cursor += storage.warp_sums[warp];
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    if (sizes[item] == 0) continue;
    const uint64_t at = level_begin + (cursor & count_mask);
    search.queue[at] = finds.vertex[item];
    search.scratch[at] = cursor >> count_bits;
    if (search.parents != nullptr) search.parents[at] = finds.parent[item];
    if (finds.vertex[item] == search.target) tally.found_target = 1;
    cursor += sizes[item];
  }
}

}  // namespace hopwave::gpu
