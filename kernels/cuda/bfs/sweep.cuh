// The kernel that sweeps a rank's own vertices, for a pull and for the commit of a dense push.
#pragma once

#include "kernels/cuda/bfs/append.cuh"
#include "kernels/cuda/walk/pull.cuh"

namespace hopwave::gpu {

// A warp owns kItems * kWarp rows of a tile, which are whole words, so it writes them with no
// atomics.
template <Sweep kSweep, bool kFiltered>
__device__ void SweepWords(const SearchView& search, uint32_t row, Finds<>& finds) {
  constexpr uint32_t kWords = kItems * kWarp / kWordBits;
  const uint32_t first_word = (search.base + row) / kWordBits;
  Word visited[kWords];
  Word open[kWords];
  Word any_open = 0;
#pragma unroll
  for (uint32_t word = 0; word < kWords; ++word) {
    visited[word] = search.visited[first_word + word];
    open[word] = ~visited[word];
    if (kSweep == Sweep::kCommit) open[word] &= search.next[first_word + word];
    any_open |= open[word];
  }

  if (any_open != 0) {
    bool wanted[kItems];
#pragma unroll
    for (uint32_t item = 0; item < kItems; ++item) {
      wanted[item] = (open[item / 2] & BitOf(row + item * kWarp)) != 0;
    }
    if (kSweep == Sweep::kPull || search.parents != nullptr) {
      for (uint32_t side = 0; side < search.backward.sides; ++side) {
        Probe(Candidates<kFiltered>{search.senders(), search.backward.side[side], search.filter},
              row, wanted, finds.parent);
      }
    }
#pragma unroll
    for (uint32_t item = 0; item < kItems; ++item) {
      const bool found = kSweep == Sweep::kPull ? finds.parent[item] != kNoVertex : wanted[item];
      if (found) finds.vertex[item] = search.base + row + item * kWarp;
      visited[item / 2] |= Word{__ballot_sync(kAllLanes, found)} << (item % 2 * kWarp);
    }
  }
  __syncwarp();  // Every lane has read its marks before lane 0 overwrites them.
  if (Lane() == 0) {
#pragma unroll
    for (uint32_t word = 0; word < kWords; ++word) search.next[first_word + word] = visited[word];
  }
}

template <Sweep kSweep, bool kFiltered, typename View>
__device__ void SweepRows(const View& search, Frontier frontier, LevelReport& report,
                          AppendStorage& storage) {
  static_assert(kItems % 2 == 0 && kRowMultiple % (kItems * kWarp) == 0);
  ForEachTile(search.rows, [&](uint64_t first_row) {
    const uint32_t row = static_cast<uint32_t>(first_row) + Warp() * kItems * kWarp + Lane();
    Finds<> finds;
#pragma unroll
    for (uint32_t item = 0; item < kItems; ++item)
      finds.vertex[item] = finds.parent[item] = kNoVertex;
    if (row < search.rows) SweepWords<kSweep, kFiltered>(search, row, finds);
    Append(search, frontier.end, finds, report, storage);
  });
}

// A commit holds its marks too, and needs more registers.
template <Sweep kSweep, bool kFiltered>
__global__ void __launch_bounds__(kThreads, kSweep == Sweep::kPull ? kMinBlocks : kMinBlocks - 1)
    SweepKernel(const __grid_constant__ SearchView search, Frontier frontier, LevelReport* report) {
  SweepRows<kSweep, kFiltered>(search, frontier, *report, SharedMemory<AppendStorage>());
}

}  // namespace hopwave::gpu
