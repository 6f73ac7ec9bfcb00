// Grouping items by key: a stable radix sort, a byte at a time from the lowest, and then a search
// for where each row starts.
//
// A warp takes a run of keys through a pass. It counts the run's digits, a scan turns the counts
// into the places where the run's keys of each digit go, and the warp then puts them there in
// order.
#pragma once

#include "kernels/cuda/grid.cuh"
#include "kernels/tensor_kernels.h"

namespace hopwave::gpu {

inline constexpr uint32_t kDigitBits = 8;
inline constexpr uint32_t kDigits = 1 << kDigitBits;
inline constexpr uint32_t kRunKeys = 1024;

struct SortPass {
  uint32_t count;
  uint32_t shift;
  const uint32_t* keys;
  const uint32_t* items;  // Null in the first pass, where they are 0, 1, 2 and so on.
  uint32_t* sorted_keys;
  uint32_t* sorted_items;
  uint32_t* counts;  // By digit, and then by run.
  uint32_t* totals;  // By digit.

  HOPWAVE_HOST_DEVICE uint64_t runs() const { return CeilDiv(count, kRunKeys); }
};

struct SortStorage {
  uint32_t cursors[kWarps][kDigits];
};

// Advances the cursor of each key's digit, in order, and calls place(key's index, old cursor).
template <typename Place>
__device__ void WalkRun(const SortPass& pass, uint64_t run, uint32_t* cursors, Place place) {
  const uint64_t end = min((run + 1) * kRunKeys, uint64_t{pass.count});
  __syncwarp();
  for (uint64_t first = run * kRunKeys; first < end; first += kWarp) {
    const uint64_t i = first + Lane();
    const uint32_t digit = i < end ? (pass.keys[i] >> pass.shift) % kDigits : 0;
    uint32_t alike = __ballot_sync(kAllLanes, i < end);
#pragma unroll
    for (uint32_t bit = 0; bit < kDigitBits; ++bit) {
      const bool set = ((digit >> bit) & 1) != 0;
      const uint32_t lanes = __ballot_sync(kAllLanes, set);
      alike &= set ? lanes : ~lanes;
    }
    const uint32_t cursor = cursors[digit];
    const uint32_t before = __popc(alike & LanesBelow());
    __syncwarp();
    if (i < end) {
      place(i, cursor + before);
      if (before == 0) cursors[digit] = cursor + __popc(alike);
    }
    __syncwarp();
  }
}

static __global__ void CountDigitsKernel(SortPass pass) {
  uint32_t* const counts = SharedMemory<SortStorage>().cursors[Warp()];
  ForEachByWarp(pass.runs(), [&](uint64_t run) {
    for (uint32_t digit = Lane(); digit < kDigits; digit += kWarp) counts[digit] = 0;
    WalkRun(pass, run, counts, [](uint64_t /*i*/, uint32_t /*place*/) {});
    for (uint32_t digit = Lane(); digit < kDigits; digit += kWarp) {
      pass.counts[digit * pass.runs() + run] = counts[digit];
    }
  });
}

// Calls write(i, the sum of the values before it) for each i < count, and returns the sum of all.
template <typename Write>
__device__ uint32_t ScanByWarp(const uint32_t* values, uint64_t count, Write write) {
  uint32_t total = 0;
  for (uint64_t first = 0; first < count; first += kWarp) {
    const uint64_t i = first + Lane();
    const uint32_t own = i < count ? values[i] : 0;
    const uint32_t through_own = total + InclusiveWarpSum(own);
    if (i < count) write(i, through_own - own);
    total = __shfl_sync(kAllLanes, through_own, kWarp - 1);
  }
  return total;
}

static __global__ void ScanCountsKernel(SortPass pass) {
  ForEachByWarp(kDigits, [&](uint64_t digit) {
    uint32_t* const counts = pass.counts + digit * pass.runs();
    const uint32_t total =
        ScanByWarp(counts, pass.runs(), [&](uint64_t run, uint32_t sum) { counts[run] = sum; });
    if (Lane() == 0) pass.totals[digit] = total;
  });
}

static __global__ void PlaceKeysKernel(SortPass pass) {
  uint32_t* const cursors = SharedMemory<SortStorage>().cursors[Warp()];
  ForEachByWarp(pass.runs(), [&](uint64_t run) {
    ScanByWarp(pass.totals, kDigits, [&](uint64_t digit, uint32_t sum) {
      cursors[digit] = sum + pass.counts[digit * pass.runs() + run];
    });
    WalkRun(pass, run, cursors, [&](uint64_t i, uint32_t place) {
      pass.sorted_keys[place] = pass.keys[i];
      pass.sorted_items[place] = pass.items != nullptr ? pass.items[i] : static_cast<uint32_t>(i);
    });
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
