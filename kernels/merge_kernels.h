// The bitset arithmetic on either side of a collective.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/bits.h"
#include "kernels/kernels.h"

namespace hopwave {

enum class FoldOp {
  kOr,
  kSum,
  kMinOfHalves,  // A word is two unsigned numbers of 32 bits.
};

HOPWAVE_HOST_DEVICE constexpr Word Apply(FoldOp op, Word a, Word b) {
  if (op != FoldOp::kMinOfHalves) return op == FoldOp::kOr ? a | b : a + b;
  constexpr Word kLow = UINT32_MAX;
  return ((a < b ? a : b) & ~kLow) | (((a & kLow) < (b & kLow) ? a : b) & kLow);
}

// A sum can stand in for OR if every bit has a lane to itself that is too wide to carry out of.
// One word widens to `width` words: lane word i holds bits i, i + width, i + 2 * width and so on,
// which makes widening a shift and a mask.
struct Lanes {
  uint32_t width;  // A power of two, at most 32.

  // The narrowest lanes that can count to `ranks`.
  static constexpr Lanes For(uint32_t ranks) {
    uint32_t width = 1;
    while ((uint64_t{1} << width) <= ranks) width *= 2;
    return {width};
  }

  HOPWAVE_HOST_DEVICE constexpr Word low_bits() const {
    return ~Word{0} / ((Word{1} << width) - 1);
  }

  HOPWAVE_HOST_DEVICE constexpr Word Widen(Word bits, uint32_t i) const {
    return (bits >> i) & low_bits();
  }

  // The word whose bits are set where the lanes of sums[0, width) are not zero.
  HOPWAVE_HOST_DEVICE constexpr Word Narrow(const Word* sums) const {
    const Word low = low_bits();
    Word bits = 0;
    for (uint32_t i = 0; i < width; ++i) {
      Word any = sums[i];
      for (uint32_t shift = 1; shift < width; shift *= 2) any |= any >> shift;
      bits |= (any & low) << i;
    }
    return bits;
  }
};

class MergeKernels {
 public:
  static std::unique_ptr<MergeKernels> Load(const cpu::Threads& threads);
  static std::unique_ptr<MergeKernels> Load(const gpu::LaunchTarget& target);
  virtual ~MergeKernels() = default;

  // Combines `parts` consecutive arrays of `words` words at `from` into `to`.
  virtual void Fold(FoldOp op, Word* to, const Word* from, size_t words, uint32_t parts) = 0;

  // Spreads the union of two bitsets over words * lanes.width words.
  virtual void Widen(Lanes lanes, Word* wide, const Word* a, const Word* b, size_t words) = 0;
  virtual void Narrow(Lanes lanes, Word* bits, const Word* wide, size_t words) = 0;
};

}  // namespace hopwave
