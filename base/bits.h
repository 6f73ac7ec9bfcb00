// Bitset and integer arithmetic, for host and device code alike.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define HOPWAVE_HOST_DEVICE __host__ __device__
#else
#define HOPWAVE_HOST_DEVICE
#endif

namespace hopwave {

// Bit i of a bitset is bit i % 64 of word i / 64.
using Word = uint64_t;
inline constexpr uint32_t kWordBits = 64;
inline constexpr size_t kCacheLine = 64;

HOPWAVE_HOST_DEVICE constexpr Word BitOf(uint32_t index) { return Word{1} << (index % kWordBits); }

HOPWAVE_HOST_DEVICE constexpr bool TestBit(const Word* bits, uint32_t index) {
  return ((bits[index / kWordBits] >> (index % kWordBits)) & 1) != 0;
}

HOPWAVE_HOST_DEVICE inline uint32_t CountBits(Word bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

// `count` is from 1 to 64.
HOPWAVE_HOST_DEVICE constexpr Word LowBits(uint32_t count) {
  return ~Word{0} >> (kWordBits - count);
}

// Bit i is test(i), for up to 64 of them.
template <typename Test>
HOPWAVE_HOST_DEVICE Word BitsWhere(uint32_t count, Test test) {
  Word bits = 0;
  if (count == kWordBits) {  // Only a loop of known length is vectorised.
    for (Word i = 0; i < kWordBits; ++i) bits |= Word{test(i)} << i;
    return bits;
  }
  for (Word i = 0; i < count; ++i) bits |= Word{test(i)} << i;
  return bits;
}

// Calls visit(i) for each set bit i, from the lowest.
template <typename Visit>
void ForEachBit(Word bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<uint32_t>(__builtin_ctzll(bits)));
}

// Likewise, for a whole bitset.
template <typename Bits, typename Visit>
void ForEachBitIn(const Bits& words, Visit visit) {
  for (uint32_t first = 0; const auto word : words) {
    ForEachBit(word, [&](uint32_t i) { visit(first + i); });
    first += 8 * sizeof(word);
  }
}

// Not atomic.
HOPWAVE_HOST_DEVICE constexpr void SetBit(Word* bits, uint32_t index) {
  bits[index / kWordBits] |= BitOf(index);
}

HOPWAVE_HOST_DEVICE constexpr uint64_t CeilDiv(uint64_t n, uint64_t d) { return (n + d - 1) / d; }

HOPWAVE_HOST_DEVICE constexpr uint64_t RoundUp(uint64_t n, uint64_t d) { return CeilDiv(n, d) * d; }

}  // namespace hopwave
