// Queueing a tile's new vertices with one atomic.
//
// To split a frontier by edges, a push needs the prefix sums of its degrees. They come free here:
// the report's cursor packs a vertex count under a degree sum, so one atomic add reserves a run of
// the queue and the matching run of edges. The sums go to the scratch, beside the queue.
#pragma once

#include <cub/block/block_scan.cuh>
#include <cuda/std/bit>

#include "kernels/bfs/search_view.h"
#include "kernels/cuda/walk/push.cuh"

namespace hopwave::gpu {

// A vertex with more edges than this counts as a hub.
inline constexpr uint32_t kFlatDegree = 8;

using BlockScan = cub::BlockScan<uint64_t, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;

struct AppendStorage {
  BlockScan::TempStorage scan;
  uint64_t block_start;
};

// Every thread of the block calls this together, with its finds measured. The level's entries start
// at `level_begin`.
template <uint32_t kCount>
__device__ void AppendMeasured(const SearchView& search, uint32_t level_begin,
                               const Finds<kCount>& finds, LevelReport& report,
                               AppendStorage& storage) {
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
  uint64_t before = 0;
  uint64_t total = 0;
  BlockScan(storage.scan).ExclusiveSum(own, before, total);
  const bool any_hub = __syncthreads_or(hub) != 0;
  if (threadIdx.x == 0 && total != 0) {
    const uint64_t start = Atomics::FetchAdd(report.cursor, total);
    Atomics::FetchAdd(report.vertices, total & count_mask);
    Atomics::FetchAdd(report.edges, total >> count_bits);
    if (any_hub) Atomics::Store(report.found_hub, 1);
    storage.block_start = start;
  }
  __syncthreads();
  if (own == 0) return;

  uint64_t cursor = storage.block_start + before;
#pragma unroll
  for (uint32_t item = 0; item < kCount; ++item) {
    if (finds.vertex[item] == kNoVertex) continue;
    const uint64_t at = level_begin + (cursor & count_mask);
    search.queue[at] = finds.vertex[item];
    search.scratch[at] = cursor >> count_bits;
    if (search.parents != nullptr) search.parents[at] = finds.parent[item];
    if (finds.vertex[item] == search.target) report.found_target = 1;
    cursor += size_of(item);
  }
}

template <typename View>
__device__ void Append(const View& search, uint32_t level_begin, Finds<>& finds,
                       LevelReport& report, AppendStorage& storage) {
  if (!finds.AnyInBlock()) return;
  finds.Measure(search);
  AppendMeasured(search, level_begin, finds, report, storage);
}

}  // namespace hopwave::gpu
