#include "server/rpc/shared_numbers.h"

#include <algorithm>
#include <numeric>

#include "engine/runtime/host_work.h"
#include "kernels/cpu/reduce/streaming.h"

namespace hopwave::server {

template <typename Write>
std::optional<v1::SharedBytes> SharedNumbers::Lend(size_t count, Write write) const {
  Array<std::byte> result = memory_.NewResult(count * sizeof(int64_t));
  if (result.empty()) return std::nullopt;
  ShareOut(scheduler_, count, [&](IndexRange range) {
    write(reinterpret_cast<int64_t*>(result.data()), range);
    cpu::FinishStreaming();
  });
  v1::SharedBytes range;
  return memory_.Lend(result, range) ? std::optional(range) : std::nullopt;
}

std::optional<v1::SharedBytes> SharedNumbers::Of(const IdColumn& numbers,
                                                 const Array<std::byte>& wide) const {
  if (v1::SharedBytes range; !wide.empty())
    return memory_.Lend(wide, range) ? std::optional(range) : std::nullopt;
  const auto lend = [&]<typename T>(std::span<const T> column) -> std::optional<v1::SharedBytes> {
    if constexpr (std::is_integral_v<T>) {
      return Lend(column.size(), [from = column.data()](int64_t* out, IndexRange range) {
        for (size_t i = range.begin; i < range.end; ++i) cpu::StreamOut(out + i, from[i]);
      });
    }
    return std::nullopt;
  };
  return std::visit(lend, numbers);
}

std::optional<v1::SharedBytes> SharedNumbers::DistancesOf(
    std::span<const uint64_t> level_sizes) const {
  Array<uint64_t> ends(level_sizes.size());
  std::inclusive_scan(level_sizes.begin(), level_sizes.end(), ends.begin());
  return Lend(ends.empty() ? 0 : ends.back(), [&](int64_t* out, IndexRange range) {
    for (auto level = std::ranges::upper_bound(ends, range.begin); range.size() > 0; ++level) {
      const size_t end = std::min<size_t>(*level, range.end);
      const int64_t distance = level - ends.begin();
      for (; range.begin < end; ++range.begin) cpu::StreamOut(out + range.begin, distance);
    }
  });
}

}  // namespace hopwave::server
