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

// A vertex with more edges than this counts as a hub.
inline constexpr uint32_t kFlatDegree = 8;

// Each item is a vertex that this thread found, or kNoVertex. Loops over the items start all of one
// step's loads before they use any, since a thread stalls only at the first use.
template <uint32_t kCount = kItems>
struct Finds {
  Vertex vertex[kCount];
  Vertex parent[kCount];
  uint64_t degree[kCount];

  template <typename View>
  __device__ void Measure(const View& search) {
#pragma unroll
    for (uint64_t& each : degree) each = 0;
    for (uint32_t side = 0; side < search.forward.sides; ++side) {
#pragma unroll
      for (uint32_t item = 0; item < kCount; ++item) {
        const Vertex measured = vertex[item] == kNoVertex ? search.base : vertex[item];
        degree[item] += search.RowsOf(side)[measured].degree();
      }
    }
    if (!search.limits_degree()) return;
#pragma unroll
    for (uint32_t item = 0; item < kCount; ++item) {
      if (vertex[item] != kNoVertex && search.IsCutOff(vertex[item])) degree[item] = 0;
    }
  }

  // Whether any thread of the block has a vertex. All call this together.
  __device__ bool AnyInBlock() const {
    bool any = false;
#pragma unroll
    for (const Vertex each : vertex) any |= each != kNoVertex;
    return __syncthreads_or(any) != 0;
  }
};

struct AppendStorage {
  uint64_t warp_sums[kWarps];
  uint64_t block_start;
};

// Every thread of the block calls this together, with its finds measured. The level's entries start
// at `level_begin`.
template <uint32_t kCount>
__device__ void AppendMeasured(const SearchView& search, uint32_t level_begin,
                               const Finds<kCount>& finds, Tally& tally, AppendStorage& storage) {
  const int count_bits = cuda::std::bit_width(search.widest);
  const uint64_t count_mask = (uint64_t{1} << count_bits) - 1;
  const auto size_of = [&](uint32_t item) {
    return finds.vertex[item] == kNoVertex ? 0 : finds.degree[item] << count_bits | 1;
  };

  uint64_t own = 0;
  bool hub = false;
#pragma unroll
  for (uint32_t item = 0; item < kCount; ++item) {
    own += size_of(item);
    hub |= size_of(item) >> count_bits > kFlatDegree;
  }
  const BlockSums sums = SumOverBlock(own, storage.warp_sums);
  const bool any_hub = __syncthreads_or(hub) != 0;
  if (threadIdx.x == 0 && sums.total != 0) {
    const uint64_t start = Atomics::FetchAdd(tally.cursor, sums.total);
    Atomics::FetchAdd(tally.vertices, sums.total & count_mask);
    Atomics::FetchAdd(tally.edges, sums.total >> count_bits);
    if (any_hub) Atomics::Store(tally.found_hub, 1);
    storage.block_start = start;
  }
  __syncthreads();
  if (own == 0) return;

  uint64_t cursor = storage.block_start + sums.before;
#pragma unroll
  for (uint32_t item = 0; item < kCount; ++item) {
    if (finds.vertex[item] == kNoVertex) continue;
    const uint64_t at = level_begin + (cursor & count_mask);
    search.queue[at] = finds.vertex[item];
    search.scratch[at] = cursor >> count_bits;
    if (search.parents != nullptr) search.parents[at] = finds.parent[item];
    if (finds.vertex[item] == search.target) tally.found_target = 1;
    cursor += size_of(item);
  }
}

template <typename View>
__device__ void Append(const View& search, uint32_t level_begin, Finds<>& finds, Tally& tally,
                       AppendStorage& storage) {
  if (!finds.AnyInBlock()) return;
  finds.Measure(search);
  AppendMeasured(search, level_begin, finds, tally, storage);
}

}  // namespace hopwave::gpu
