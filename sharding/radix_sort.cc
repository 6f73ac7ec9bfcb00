#include "sharding/radix_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "base/bits.h"

namespace hopwave {
namespace {

// Fewer keys do not pay for the tables.
constexpr size_t kFewestKeys = 48;
constexpr uint32_t kWidestDigit = 11;

// Calls write(key, read(key)) for each key, with several reads before their writes. Where
// speculative store bypass is off, a load waits until every earlier store knows its address.
template <typename Read, typename Write>
void ForEachKey(std::span<const uint32_t> keys, Read read, Write write) {
  size_t i = 0;
  for (; i + 4 <= keys.size(); i += 4) {
    const uint32_t a = keys[i], b = keys[i + 1], c = keys[i + 2], d = keys[i + 3];
    const uint32_t at_a = read(a), at_b = read(b), at_c = read(c), at_d = read(d);
    write(a, at_a), write(b, at_b), write(c, at_c), write(d, at_d);
  }
  for (; i < keys.size(); ++i) write(keys[i], read(keys[i]));
}

}  // namespace

void RadixSort(std::span<uint32_t> keys, uint32_t bits, uint32_t* scratch) {
  if (keys.size() < kFewestKeys || keys.size() > UINT32_MAX) {
    std::ranges::sort(keys);
    return;
  }
  const uint32_t widest = std::min<uint32_t>(std::bit_width(keys.size()), kWidestDigit);
  const uint32_t width = CeilDiv(bits, CeilDiv(bits, widest));
  const uint32_t mask = (1U << width) - 1;
  std::array<uint32_t, size_t{1} << kWidestDigit> next;
  std::span from = keys;
  std::span to(scratch, keys.size());
  for (uint32_t shift = 0; shift < bits; shift += width, std::swap(from, to)) {
    const auto take_slot = [&](uint32_t key) { return next[key >> shift & mask]++; };
    std::fill_n(next.begin(), mask + 1, 0);
    ForEachKey(from, take_slot, [](uint32_t /*key*/, uint32_t /*slot*/) {});
    std::exclusive_scan(next.begin(), next.begin() + mask + 1, next.begin(), uint32_t{0});
    ForEachKey(from, take_slot, [&](uint32_t key, uint32_t slot) { to[slot] = key; });
  }
  if (from.data() != keys.data()) std::ranges::copy(from, keys.begin());
}

}  // namespace hopwave
