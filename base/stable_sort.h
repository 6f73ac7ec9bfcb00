// Sorting records by an integer.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

#include "base/memory.h"

namespace hopwave {

// A radix sort by 64-bit key(item), with a pass for each digit in which any two differ. Items with
// equal keys keep their order. `spare` is scratch.
template <int kDigitBits = 8, typename T>
void StableSortBy(Array<T>& items, Array<T>& spare, auto key) {
  constexpr uint64_t kDigitMask = (uint64_t{1} << kDigitBits) - 1;
  uint64_t differing = 0;
  for (const T& one : items) differing |= key(one) ^ key(items.front());
  ResizeForOverwrite(spare, items.size());
  while (differing != 0) {
    const int shift = std::countr_zero(differing);
    std::array<size_t, kDigitMask + 1> starts{};
    for (const T& one : items) ++starts[key(one) >> shift & kDigitMask];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), size_t{0});
    for (const T& one : items) spare[starts[key(one) >> shift & kDigitMask]++] = one;
    items.swap(spare);
    differing &= ~(kDigitMask << shift);
  }
}

}  // namespace hopwave
