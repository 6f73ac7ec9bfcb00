// Steps that sweep a rank's own vertices, a block at a time. SearchKernels says what each does.
#pragma once

#include "kernels/cpu/crew.h"

namespace hopwave::cpu {

// A block is at most this many of the rank's own words. One thread has all of it, so its bits need
// no atomics.
inline constexpr uint32_t kBlockWords = kBatch / kWordBits;

void SweepBlock(Sweep sweep, const SearchView& search, Frontier frontier, IndexRange block,
                Desk& desk, Tally& tally);

}  // namespace hopwave::cpu
