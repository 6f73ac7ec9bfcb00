#include "sharding/sort_places.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/bits.h"
#include "kernels/cpu/dispatch.h"

namespace hopwave {
namespace {

constexpr size_t kLanes = 8;
using Lanes = uint32_t __attribute__((vector_size(kLanes * sizeof(uint32_t))));

// Up to here, comparing every pair costs less than a radix sort's tables.
constexpr size_t kLongestRanked = 96;
constexpr uint32_t kWidestDigit = 11;

// Each place goes to the slot that is the count of those below it. Equal ones share a slot, and
// leave gaps after it for a running maximum to fill.
void SortByRank(std::span<uint32_t> places) {
  std::array<uint32_t, kLongestRanked> keys;
  std::array<uint32_t, kLongestRanked> slots;
  std::fill_n(keys.begin() + (places.size() - 1) / kLanes * kLanes, kLanes, 0);
  std::ranges::copy(places, keys.begin());
  for (size_t first = 0; first < places.size(); first += kLanes) {
    Lanes own;
    Lanes below{};
    std::memcpy(&own, &keys[first], sizeof(own));
    for (const uint32_t other : places) below -= other < own;
    std::memcpy(&slots[first], &below, sizeof(below));
  }
  std::ranges::fill(places, 0);
  for (size_t i = 0; i < places.size(); ++i) places[slots[i]] = keys[i];
  uint32_t most = 0;
  for (uint32_t& place : places) place = most = std::max(most, place);
}

void SortByDigits(std::span<uint32_t> places, uint32_t limit, uint32_t* scratch) {
  const uint32_t bits = std::bit_width(limit);
  const uint32_t widest = std::clamp<uint32_t>(std::bit_width(places.size()), 8, kWidestDigit);
  const uint32_t width = CeilDiv(bits, CeilDiv(bits, widest));
  const uint32_t mask = (1U << width) - 1;
  std::array<uint32_t, size_t{1} << kWidestDigit> next;
  std::span from = places;
  std::span to(scratch, places.size());
  for (uint32_t shift = 0; shift < bits; shift += width, std::swap(from, to)) {
    std::fill_n(next.begin(), mask + 1, 0);
    for (const uint32_t place : from) ++next[place >> shift & mask];
    std::exclusive_scan(next.begin(), next.begin() + mask + 1, next.begin(), uint32_t{0});
    for (const uint32_t place : from) to[next[place >> shift & mask]++] = place;
  }
  if (from.data() != places.data()) std::ranges::copy(from, places.begin());
}

}  // namespace

HOPWAVE_HOT void SortPlaces(std::span<uint32_t> places, uint32_t limit, uint32_t* scratch) {
  if (places.size() < 2) return;
  if (places.size() <= kLongestRanked) return SortByRank(places);
  if (places.size() <= UINT32_MAX) return SortByDigits(places, limit, scratch);
  std::ranges::sort(places);
}

}  // namespace hopwave
