// A Reduction on a GPU. A thread takes a strip of 16 bytes, and adjacent threads adjacent strips,
// so a row is read in wide, coalesced loads. Rows of other sizes are taken a column at a time.
#pragma once

#include "kernels/cuda/grid.cuh"
#include "kernels/reduce/reducers.h"

namespace hopwave::gpu {

// The rows that a thread has on their way at once.
inline constexpr uint32_t kDepth = 4;

// A block stays until its longest row is done, so small ones waste less.
inline constexpr uint32_t kReduceThreads = 128;

template <typename R, uint32_t kColumns>
struct Strip {
  using T = typename R::Element;
  using Value = typename R::Value;

  HOPWAVE_HOST_DEVICE static constexpr uint32_t size() { return kColumns; }

  HOPWAVE_HOST_DEVICE void Add(const Reduction& reduction, Entries entries) {
    if (kColumns == 1 && reduction.values.columns != nullptr) {
      for (uint64_t entry = entries.begin; entry < entries.end; ++entry) {
        const uint32_t item = reduction.segments.ItemAt(entry);
        states[0] = R::Merge(states[0], R::Of(ProductAt<T>(reduction, item, first), item));
      }
      return;
    }
    const auto count = static_cast<uint32_t>(entries.end - entries.begin);
    for (uint32_t done = 0; done < count; done += kDepth) {
      AddSeveral(reduction, entries.begin + done, count - done);
    }
  }

  // The loads all start before the first is needed.
  HOPWAVE_HOST_DEVICE void AddSeveral(const Reduction& reduction, uint64_t entry, uint32_t left) {
    const T* const values = static_cast<const T*>(reduction.values.data) + first;
    const RowWeights<T> weights{reduction};
    uint32_t items[kDepth];
    Vector<T, kColumns> rows[kDepth] = {};
#pragma unroll
    for (uint32_t i = 0; i < kDepth; ++i) {
      items[i] = i < left ? reduction.segments.ItemAt(entry + i) : reduction.items;
    }
#pragma unroll
    for (uint32_t i = 0; i < kDepth; ++i) {
      if (items[i] >= reduction.items) continue;
      const T* const row = values + items[i] * reduction.values.step;
      rows[i] = *reinterpret_cast<const Vector<T, kColumns>*>(row);
    }
#pragma unroll
    for (uint32_t i = 0; i < kDepth; ++i) {
      if (items[i] >= reduction.items) continue;
      const Value weight = weights.is_weighted() ? weights.Of(entry + i, items[i]) : Value{1};
#pragma unroll
      for (uint32_t c = 0; c < kColumns; ++c) {
        const Value value = Times(static_cast<Value>(rows[i].at[c]), weight);
        states[c] = R::Merge(states[c], R::Of(value, items[i]));
      }
    }
  }

  template <typename ElementAt>
  HOPWAVE_HOST_DEVICE void Write(T* out, ElementAt element_at) const {
    Vector<T, kColumns> elements;
#pragma unroll
    for (uint32_t c = 0; c < kColumns; ++c) elements.at[c] = element_at(c);
    *reinterpret_cast<Vector<T, kColumns>*>(out) = elements;
  }

  uint32_t first;
  typename R::State states[kColumns];
};

// Left to choose, which is 0, the compiler spills registers to fit more blocks, except for sm_90.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 900
inline constexpr uint32_t kMinReduceBlocks = 6;
#else
inline constexpr uint32_t kMinReduceBlocks = 0;
#endif

template <typename R, uint32_t kColumns>
__global__ void __launch_bounds__(kReduceThreads, kMinReduceBlocks)
    ReduceKernel(Reduction reduction, Stage stage, uint64_t units) {
  const uint32_t strips = reduction.width / kColumns;
  ForEachIndex(units * strips, [&](uint64_t i) {
    Strip<R, kColumns> strip;
    strip.first = static_cast<uint32_t>(i % strips) * kColumns;
    ReduceStrip<R>(reduction, stage, i / strips, strip);
  });
}

}  // namespace hopwave::gpu
