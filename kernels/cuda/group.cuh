// Grouping items by key: a stable radix sort, a digit at a time from the lowest, and then a search
// for where each row starts.
//
// A block takes a tile of keys through a pass. It counts the tile's digits, and a scan turns the
// counts into the places where the tile's keys of each digit go. The block then sorts the tile in
// shared memory, so that keys with one digit are written side by side.
#pragma once

#include "kernels/cuda/grid.cuh"
#include "kernels/tensor_kernels.h"

namespace hopwave::gpu {

inline constexpr uint32_t kDigitBits = 9;
inline constexpr uint32_t kDigits = 1 << kDigitBits;
inline constexpr uint32_t kDigitsEach = kDigits / kThreads;
inline constexpr uint32_t kKeysEach = 8;
inline constexpr uint32_t kSortTile = kThreads * kKeysEach;

struct SortPass {
  uint32_t count;
  uint32_t shift;
  const uint32_t* keys;
  const uint32_t* items;  // Null in the first pass, where they are 0, 1, 2 and so on.
  uint32_t* sorted_keys;
  uint32_t* sorted_items;
  uint32_t* counts;  // By tile, and then by digit.
  uint32_t* totals;  // By digit.

  HOPWAVE_HOST_DEVICE uint64_t tiles() const { return CeilDiv(count, kSortTile); }
  __device__ uint32_t DigitOf(uint32_t key) const { return (key >> shift) % kDigits; }
  __device__ uint32_t* CountsAt(uint64_t key) const { return counts + key / kSortTile * kDigits; }
};

using CountStorage = uint32_t[kDigits];

static __global__ void __launch_bounds__(kThreads) CountDigitsKernel(SortPass pass) {
  auto& counts = SharedMemory<CountStorage>();
  ForEachTile<kSortTile>(pass.count, [&](uint64_t first) {
    const auto size = static_cast<uint32_t>(min(pass.count - first, uint64_t{kSortTile}));
    uint32_t keys[kKeysEach];
#pragma unroll
    for (uint32_t k = 0; k < kKeysEach; ++k) {
      keys[k] = pass.keys[first + min(k * kThreads + threadIdx.x, size - 1)];
    }
    for (uint32_t digit = threadIdx.x; digit < kDigits; digit += kThreads) counts[digit] = 0;
    __syncthreads();
#pragma unroll
    for (uint32_t k = 0; k < kKeysEach; ++k) {
      if (k * kThreads + threadIdx.x < size) atomicAdd(&counts[pass.DigitOf(keys[k])], 1);
    }
    __syncthreads();
    for (uint32_t digit = threadIdx.x; digit < kDigits; digit += kThreads) {
      pass.CountsAt(first)[digit] = counts[digit];
    }
  });
}

// A block scans the counts of a few adjacent digits, each cut into shares of the tiles.
inline constexpr uint32_t kScanDigits = 8;
inline constexpr uint32_t kScanShares = kThreads / kScanDigits;
using ScanStorage = uint32_t[kScanShares][kScanDigits];

static __global__ void __launch_bounds__(kThreads) ScanCountsKernel(SortPass pass) {
  constexpr uint32_t kBatch = 16;
  auto& sums = SharedMemory<ScanStorage>();
  const uint32_t share = threadIdx.x / kScanDigits;
  const uint32_t column = threadIdx.x % kScanDigits;
  const uint64_t begin = pass.tiles() * share / kScanShares;
  const uint64_t end = pass.tiles() * (share + 1) / kScanShares;
  ForEachTile<kScanDigits>(kDigits, [&](uint64_t first_digit) {
    uint32_t* const counts = pass.counts + first_digit + column;
    const auto for_each_count = [&](auto visit) {
      for (uint64_t tile = begin; tile < end; tile += kBatch) {
        uint32_t batch[kBatch];
#pragma unroll
        for (uint32_t i = 0; i < kBatch; ++i) {
          batch[i] = tile + i < end ? counts[(tile + i) * kDigits] : 0;
        }
#pragma unroll
        for (uint32_t i = 0; i < kBatch; ++i) {
          if (tile + i < end) visit(tile + i, batch[i]);
        }
      }
    };
    uint32_t sum = 0;
    for_each_count([&](uint64_t /*tile*/, uint32_t count) { sum += count; });
    sums[share][column] = sum;
    __syncthreads();
    sum = 0;
    for (uint32_t other = 0; other < share; ++other) sum += sums[other][column];
    __syncthreads();
    for_each_count([&](uint64_t tile, uint32_t count) {
      counts[tile * kDigits] = sum;
      sum += count;
    });
    if (share == kScanShares - 1) pass.totals[first_digit + column] = sum;
  });
}

struct PlaceStorage {
  uint32_t cursors[kWarps][kDigits];
  uint32_t shifts[kDigits];               // From a place in the sorted tile to one in the whole.
  Vector<uint32_t, 2> sorted[kSortTile];  // Keys and items.
  uint64_t warp_sums[kWarps];
};

// Advances the cursor of each lane's digit, in the order of the lanes, and returns what it was.
__device__ inline uint32_t TakePlace(uint32_t* cursors, uint32_t digit) {
  uint32_t alike = kAllLanes;
#pragma unroll
  for (uint32_t bit = 0; bit < kDigitBits; ++bit) {
    const bool set = ((digit >> bit) & 1) != 0;
    const uint32_t lanes = __ballot_sync(kAllLanes, set);
    alike &= set ? lanes : ~lanes;
  }
  const uint32_t cursor = cursors[digit];
  const uint32_t before = __popc(alike & LanesBelow());
  __syncwarp();
  if (before == 0) cursors[digit] = cursor + __popc(alike);
  __syncwarp();
  return cursor + before;
}

// Turns each warp's counts into its first places in the sorted tile, and works out the shifts. One
// scan serves both: the tile's counts are in the low half, and the totals in the high.
__device__ inline void LayOutTile(const SortPass& pass, uint64_t first, PlaceStorage& storage) {
  uint64_t sizes[kDigitsEach];
  uint32_t earlier[kDigitsEach];
  uint64_t own = 0;
#pragma unroll
  for (uint32_t d = 0; d < kDigitsEach; ++d) {
    const uint32_t digit = threadIdx.x * kDigitsEach + d;
    earlier[d] = pass.CountsAt(first)[digit];
    sizes[d] = uint64_t{pass.totals[digit]} << 32;
    for (const auto& counts : storage.cursors) sizes[d] += counts[digit];
    own += sizes[d];
  }
  uint64_t starts = SumOverBlock(own, storage.warp_sums).before;
#pragma unroll
  for (uint32_t d = 0; d < kDigitsEach; ++d) {
    const uint32_t digit = threadIdx.x * kDigitsEach + d;
    auto place = static_cast<uint32_t>(starts);
    storage.shifts[digit] = static_cast<uint32_t>(starts >> 32) + earlier[d] - place;
    for (auto& cursors : storage.cursors) {
      const uint32_t count = cursors[digit];
      cursors[digit] = place;
      place += count;
    }
    starts += sizes[d];
  }
}

static __global__ void __launch_bounds__(kThreads, kMinBlocks) PlaceKeysKernel(SortPass pass) {
  auto& storage = SharedMemory<PlaceStorage>();
  uint32_t* const cursors = storage.cursors[Warp()];
  ForEachTile<kSortTile>(pass.count, [&](uint64_t first) {
    // A warp has a run of the tile. Keys past the end have the last digit, and so stay last.
    const auto size = static_cast<uint32_t>(min(pass.count - first, uint64_t{kSortTile}));
    const auto start_of = [](uint32_t k) { return (Warp() * kKeysEach + k) * kWarp; };
    uint32_t keys[kKeysEach];
    uint32_t items[kKeysEach];
    uint32_t places[kKeysEach];
#pragma unroll
    for (uint32_t k = 0; k < kKeysEach; ++k) {
      const uint64_t i = first + start_of(k) + Lane();
      keys[k] = i < pass.count ? pass.keys[i] : UINT32_MAX;
      items[k] = i < pass.count && pass.items != nullptr ? pass.items[i] : static_cast<uint32_t>(i);
    }
    for (uint32_t digit = Lane(); digit < kDigits; digit += kWarp) cursors[digit] = 0;
    __syncwarp();
#pragma unroll
    for (uint32_t k = 0; k < kKeysEach; ++k) {
      places[k] = start_of(k) < size ? TakePlace(cursors, pass.DigitOf(keys[k])) : 0;
    }
    __syncthreads();
    LayOutTile(pass, first, storage);
    __syncthreads();
#pragma unroll
    for (uint32_t k = 0; k < kKeysEach; ++k) {
      if (start_of(k) + Lane() >= size) continue;
      storage.sorted[cursors[pass.DigitOf(keys[k])] + places[k]] = {{keys[k], items[k]}};
    }
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < size; i += kThreads) {
      const Vector<uint32_t, 2> pair = storage.sorted[i];
      const uint32_t place = storage.shifts[pass.DigitOf(pair.at[0])] + i;
      pass.sorted_keys[place] = pair.at[0];
      pass.sorted_items[place] = pair.at[1];
    }
  });
}

static __global__ void FindRowsKernel(Grouping grouping, const uint32_t* sorted_keys) {
  ForEachIndex(uint64_t{grouping.rows} + 1, [&](uint64_t row) {
    uint32_t low = 0;
    for (uint32_t high = grouping.count; low < high;) {
      const uint32_t middle = low + (high - low) / 2;
      if (sorted_keys[middle] < grouping.first_row + row) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    grouping.offsets[row] = low;
  });
}

}  // namespace hopwave::gpu
