// Copying chosen rows.

#include <algorithm>
#include <cstring>

#include "base/prefetch.h"
#include "kernels/cpu/reduce/cpu_tensor.h"

namespace hopwave::cpu {
namespace {

constexpr uint64_t kBytesPerTask = 1 << 17;

// kBytes is the size of a row, or 0 if that is not known until now.
template <size_t kBytes>
void CopyRange(const RowCopy copy, IndexRange range) {
  constexpr size_t kAhead = 8;
  const size_t bytes = kBytes > 0 ? kBytes : copy.row_bytes;
  const size_t step = copy.FromStep();
  auto* const to = static_cast<std::byte*>(copy.to);
  const auto* const from = static_cast<const std::byte*>(copy.from);
  for (size_t i = range.begin; i < range.end; ++i) {
    const std::byte* const soon = from + copy.FromRow(std::min(i + kAhead, range.end - 1)) * step;
    for (size_t at = 0; at < std::min(bytes, 8 * kCacheLine); at += kCacheLine) {
      Prefetch(soon + at);
    }
    std::memcpy(to + copy.ToRow(i) * bytes, from + copy.FromRow(i) * step, bytes);
  }
}

}  // namespace

void CopyRows(ThreadTeam& team, const RowCopy& copy) {
  const auto copy_range = copy.row_bytes == 2   ? CopyRange<2>
                          : copy.row_bytes == 4 ? CopyRange<4>
                          : copy.row_bytes == 8 ? CopyRange<8>
                                                : CopyRange<0>;
  team.ForEachRange(copy.count, CeilDiv(kBytesPerTask, copy.row_bytes),
                    [&](int /*member*/, IndexRange range) { copy_range(copy, range); });
}

}  // namespace hopwave::cpu

std::unique_ptr<hopwave::TensorKernels> hopwave::TensorKernels::Load(const cpu::Threads& threads) {
  return std::make_unique<cpu::CpuTensor>(threads.team);
}
