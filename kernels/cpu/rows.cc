// Grouping rows by a counting sort, and copying them.

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "kernels/cpu/cpu_tensor.h"

namespace hopwave::cpu {
namespace {

constexpr uint32_t kKeysPerMember = 1 << 14;
constexpr uint64_t kBytesPerTask = 1 << 17;

// The first bucket takes the keys below the rank's rows, and the last those above.
struct Buckets {
  int64_t before_first;
  int64_t last;

  explicit Buckets(const Grouping& grouping)
      : before_first(int64_t{grouping.first_row} - 1), last(int64_t{grouping.rows} + 1) {}

  size_t size() const { return last + 1; }
  size_t Of(uint32_t key) const { return std::clamp<int64_t>(key - before_first, 0, last); }
};

// Each counts a share of the keys in a table of its own. The tables should not dwarf the keys.
size_t SortersFor(const Grouping& grouping, const ThreadTeam& team) {
  const size_t worthwhile = grouping.count / std::max(kKeysPerMember, grouping.rows / 2);
  return std::clamp<size_t>(worthwhile, 1, team.size());
}

// The places of a batch are found first, so that its scattered writes overlap their cache misses.
void Place(const Grouping& grouping, IndexRange share, uint32_t* cursors) {
  const Buckets buckets(grouping);
  std::array<uint32_t, 256> places;
  for (size_t first = share.begin; first < share.end; first += places.size()) {
    const size_t count = std::min(places.size(), share.end - first);
    for (size_t i = 0; i < count; ++i) {
      places[i] = cursors[buckets.Of(grouping.keys[first + i])]++;
      __builtin_prefetch(grouping.items + places[i], 1);
    }
    for (size_t i = 0; i < count; ++i) grouping.items[places[i]] = static_cast<uint32_t>(first + i);
  }
}

// kBytes is the size of a row, or 0 if that is not known until now.
template <size_t kBytes>
void CopyRange(const RowCopy copy, IndexRange range) {
  constexpr size_t kAhead = 8;
  const size_t bytes = kBytes > 0 ? kBytes : copy.row_bytes;
  auto* const to = static_cast<std::byte*>(copy.to);
  const auto* const from = static_cast<const std::byte*>(copy.from);
  for (size_t i = range.begin; i < range.end; ++i) {
    const std::byte* const soon = from + copy.FromRow(std::min(i + kAhead, range.end - 1)) * bytes;
    for (size_t at = 0; at < std::min(bytes, 8 * kCacheLine); at += kCacheLine) {
      __builtin_prefetch(soon + at);
    }
    std::memcpy(to + copy.ToRow(i) * bytes, from + copy.FromRow(i) * bytes, bytes);
  }
}

}  // namespace

size_t CpuTensor::ScratchFor(const Grouping& grouping) const {
  return SortersFor(grouping, team_) * Buckets(grouping).size();
}

void CpuTensor::Group(const Grouping& grouping) {
  const Buckets buckets(grouping);
  const size_t sorters = SortersFor(grouping, team_);
  const auto for_each_sorter = [&](auto work) {
    team_.ForEachRange(sorters, 1, [&](int /*member*/, IndexRange one) {
      work(ShareOf(grouping.count, one.begin, sorters),
           grouping.scratch + one.begin * buckets.size());
    });
  };

  for_each_sorter([&](IndexRange share, uint32_t* counts) {
    std::fill_n(counts, buckets.size(), 0);
    for (size_t i = share.begin; i < share.end; ++i) ++counts[buckets.Of(grouping.keys[i])];
  });
  uint32_t total = 0;
  for (size_t bucket = 0; bucket < buckets.size(); ++bucket) {
    if (bucket > 0) grouping.offsets[bucket - 1] = total;
    for (size_t sorter = 0; sorter < sorters; ++sorter) {
      total += std::exchange(grouping.scratch[sorter * buckets.size() + bucket], total);
    }
  }
  if (grouping.items == nullptr) return;
  for_each_sorter([&](IndexRange share, uint32_t* cursors) { Place(grouping, share, cursors); });
}

void CopyRows(ThreadTeam& team, const RowCopy& copy) {
  const auto copy_range = copy.row_bytes == 2   ? CopyRange<2>
                          : copy.row_bytes == 4 ? CopyRange<4>
                          : copy.row_bytes == 8 ? CopyRange<8>
                                                : CopyRange<0>;
  team.ForEachRange(copy.count, CeilDiv(kBytesPerTask, copy.row_bytes),
                    [&](int /*member*/, IndexRange range) { copy_range(copy, range); });
}

}  // namespace hopwave::cpu
