// Cutting a reduction into parts that each take a moment. None changes a bit of the result.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/thread_team.h"
#include "engine/runtime/tuning.h"
#include "tensor/dtype.h"

namespace hopwave {

// Some whole rows, or some columns of one long row.
struct Slice {
  IndexRange rows;
  IndexRange columns;
};

// In the order of the result. Row r has the entries [offsets[r], offsets[r + 1]).
std::vector<Slice> CutIntoSlices(std::span<const uint64_t> offsets, uint32_t width, DType dtype,
                                 const Tuning& tuning, bool on_gpu);

}  // namespace hopwave
