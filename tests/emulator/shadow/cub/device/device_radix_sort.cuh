// Stands in for CUB's header, which only nvcc can compile. One thread of one launch does the sort.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

#include "kernels/cuda/launch.cuh"

namespace cub {

struct DeviceRadixSort {
  // With no `room`, it only sets `bytes`. That need not be aligned.
  static cudaError_t SortPairs(void* room, size_t& bytes, const uint32_t* keys,
                               uint32_t* sorted_keys, const uint32_t* values,
                               uint32_t* sorted_values, uint32_t count, int begin_bit, int end_bit,
                               cudaStream_t stream) {
    const size_t needed = (size_t{count} + 1) * sizeof(uint64_t);
    if (room == nullptr) bytes = needed;
    if (room == nullptr || bytes < needed)
      return room == nullptr ? cudaSuccess : cudaErrorInvalidValue;
    const uint64_t mask = (uint64_t{1} << end_bit) - (uint64_t{1} << begin_bit);
    auto* const order = static_cast<uint64_t*>(std::align(8, needed - 8, room, bytes));
    return hopwave::Launch(Sort, {1, 1, 0, stream}, order, mask, keys, sorted_keys, values,
                           sorted_values, count);
  }

 private:
  static void Sort(uint64_t* order, uint64_t mask, const uint32_t* keys, uint32_t* sorted_keys,
                   const uint32_t* values, uint32_t* sorted_values, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) order[i] = (keys[i] & mask) << 32 | i;
    std::qsort(order, count, sizeof(*order), Compare);
    for (uint32_t i = 0; i < count; ++i) {
      sorted_keys[i] = keys[static_cast<uint32_t>(order[i])];
      sorted_values[i] = values[static_cast<uint32_t>(order[i])];
    }
  }

  // One thread races with no other, and watching each comparison would take most of the time.
  [[gnu::no_sanitize_thread]] static int Compare(const void* left, const void* right) {
    return *static_cast<const uint64_t*>(left) < *static_cast<const uint64_t*>(right) ? -1 : 1;
  }
};

}  // namespace cub
