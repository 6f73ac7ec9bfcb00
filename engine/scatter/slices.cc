#include "engine/scatter/slices.h"

#include <algorithm>
#include <ranges>

#include "base/bits.h"

namespace hopwave {

std::vector<Slice> CutIntoSlices(std::span<const uint64_t> offsets, uint32_t width, DType dtype,
                                 const Tuning& tuning, bool on_gpu) {
  // A row of the result costs a GPU as much as this many entries, since it must cross to the host.
  constexpr uint64_t kGpuRowCost = 128;
  const uint64_t row_cost = on_gpu ? kGpuRowCost : 1;
  const auto cost_before = [&](size_t row) { return offsets[row] + row * row_cost; };
  const uint64_t most = tuning.RowsPerJob(width, on_gpu);
  const uint64_t line = kCacheLine / BytesOf(dtype);

  std::vector<Slice> slices;
  for (size_t begin = 0, end = 0; begin + 1 < offsets.size(); begin = end) {
    const auto ends = std::views::iota(begin + 2, offsets.size());
    end =
        begin + 1 +
        (std::ranges::upper_bound(ends, cost_before(begin) + most, {}, cost_before) - ends.begin());
    const uint64_t parts = CeilDiv(cost_before(end) - cost_before(begin), most);
    const uint64_t step = RoundUp(CeilDiv(width, parts), line);
    for (uint64_t column = 0; column < width; column += step) {
      slices.push_back({{begin, end}, {column, std::min<uint64_t>(column + step, width)}});
    }
  }
  return slices;
}

}  // namespace hopwave
