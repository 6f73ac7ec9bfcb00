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

// Not atomic.
HOPWAVE_HOST_DEVICE constexpr void SetBit(Word* bits, uint32_t index) {
  bits[index / kWordBits] |= BitOf(index);
}

HOPWAVE_HOST_DEVICE constexpr uint64_t CeilDiv(uint64_t n, uint64_t d) { return (n + d - 1) / d; }

HOPWAVE_HOST_DEVICE constexpr uint64_t RoundUp(uint64_t n, uint64_t d) { return CeilDiv(n, d) * d; }

}  // namespace hopwave
