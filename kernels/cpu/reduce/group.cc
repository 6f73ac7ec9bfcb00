// Grouping items by key on CPU threads, with two stable counting sorts. The first deals the keys
// into bands of adjacent rows. The second orders each band, which by then fits in one core's cache.
// A single sort would miss the cache twice for every key, and its threads would write to the same
// lines.

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "kernels/cpu/reduce/cpu_tensor.h"

namespace hopwave::cpu {
namespace {

constexpr uint32_t kBandBits = 7;
constexpr size_t kKeysPerShare = 1 << 15;
constexpr size_t kKeysPerPart = 5 << 19;

// A step makes one pass over one part of the keys and rows.
uint32_t PartsOf(const Grouping& grouping) {
  return CeilDiv(size_t{grouping.count} + grouping.rows, kKeysPerPart);
}

// Calls visit(i, bucket_of(i)) in order. A few buckets are found before any is used: where loads do
// not pass stores (see ForEachPassing), each would otherwise wait for the last one's counter.
template <typename BucketOf, typename Visit>
void ForEachBucket(IndexRange range, BucketOf bucket_of, Visit visit) {
  constexpr size_t kFew = 8;
  size_t i = range.begin;
  for (; i + kFew <= range.end; i += kFew) {
    std::array<uint32_t, kFew> buckets;
#pragma GCC unroll 8
    for (size_t k = 0; k < kFew; ++k) buckets[k] = bucket_of(i + k);
#pragma GCC unroll 8
    for (size_t k = 0; k < kFew; ++k) visit(i + k, buckets[k]);
  }
  for (; i < range.end; ++i) visit(i, bucket_of(i));
}

// Calls write(i, cursors[bucket_of(i)]++), a batch at a time for the same reason.
template <typename Cursor, typename BucketOf, typename Write>
void Deal(IndexRange range, Cursor* cursors, BucketOf bucket_of, Write write) {
  std::array<uint32_t, 256> places;
  for (size_t first = range.begin; first < range.end; first += places.size()) {
    const IndexRange batch{first, std::min(first + places.size(), range.end)};
    ForEachBucket(batch, bucket_of, [&](size_t i, uint32_t bucket) {
      places[i - first] = static_cast<uint32_t>(cursors[bucket]++);
    });
    ForEachBucket(batch, [&](size_t i) { return places[i - first]; }, write);
  }
}

struct Entry {
  uint32_t row;
  uint32_t item;
};

class Sort {
 public:
  Sort(const Grouping& grouping, ThreadTeam& team)
      : grouping_(grouping),
        team_(team),
        shift_(std::max<uint32_t>(std::bit_width(grouping.rows), kBandBits) - kBandBits),
        bands_(((grouping.rows - 1) >> shift_) + 1),
        shares_(CeilDiv(grouping.count, kKeysPerShare)),
        parts_(PartsOf(grouping)) {}

  // The entries, a table of cursors for each share of the keys, and one of where the bands start.
  size_t scratch() const { return size_t{2} * grouping_.count + (shares_ + 1) * kTable; }

  uint32_t steps() const { return 3 * parts_; }

  void Run(uint32_t step) const {
    if (step < parts_) return Count(step);
    if (step == parts_) PlaceBands();
    if (step < 2 * parts_) return DealToBands(step - parts_);
    team_.ForEachInPart(bands_, shares_ > 1 ? 1 : bands_, step - 2 * parts_, parts_,
                        [&](IndexRange bands) {
                          for (size_t band = bands.begin; band < bands.end; ++band) SortBand(band);
                        });
  }

 private:
  static constexpr size_t kTable = (1 << kBandBits) + kCacheLine / sizeof(uint32_t);

  Entry* entries() const { return reinterpret_cast<Entry*>(grouping_.scratch); }

  uint32_t* CursorsOf(size_t share) const {
    return grouping_.scratch + size_t{2} * grouping_.count + share * kTable;
  }

  uint32_t* band_starts() const { return CursorsOf(shares_); }

  // Other ranks' keys go to one more band, which is never sorted.
  template <typename Work>
  void ForEachShare(uint32_t part, Work work) const {
    const auto band_of = [grouping = grouping_, shift = shift_, others = bands_](size_t i) {
      const uint32_t row = grouping.keys[i] - grouping.first_row;
      return row < grouping.rows ? row >> shift : others;
    };
    team_.ForEachInPart(grouping_.count, kKeysPerShare, part, parts_, [&](IndexRange share) {
      work(share, CursorsOf(share.begin / kKeysPerShare), band_of);
    });
  }

  void Count(uint32_t part) const {
    ForEachShare(part, [&](IndexRange share, uint32_t* counts, auto band_of) {
      std::fill_n(counts, kTable, 0);
      ForEachBucket(share, band_of, [&](size_t /*i*/, uint32_t band) { ++counts[band]; });
    });
  }

  void PlaceBands() const {
    uint32_t total = 0;
    for (uint32_t band = 0; band <= bands_; ++band) {
      band_starts()[band] = total;
      for (size_t share = 0; share < shares_; ++share) {
        total += std::exchange(CursorsOf(share)[band], total);
      }
    }
    grouping_.offsets[0] = 0;
  }

  void DealToBands(uint32_t part) const {
    ForEachShare(part, [&](IndexRange share, uint32_t* cursors, auto band_of) {
      Deal(share, cursors, band_of,
           [to = entries(), keys = grouping_.keys, base = grouping_.first_row](
               size_t i, uint32_t at) { to[at] = {keys[i] - base, static_cast<uint32_t>(i)}; });
    });
  }

  // Each row's cursor is the offset after its own, and so ends up where that belongs.
  void SortBand(size_t band) const {
    const IndexRange range{band_starts()[band], band_starts()[band + 1]};
    const auto row_of = [from = entries()](size_t i) { return from[i].row; };
    uint64_t* const cursors = grouping_.offsets + 1;
    uint64_t* const first = cursors + (band << shift_);
    uint64_t* const last = cursors + std::min<size_t>((band + 1) << shift_, grouping_.rows);
    std::fill(first, last, 0);
    ForEachBucket(range, row_of, [&](size_t /*i*/, uint32_t row) { ++cursors[row]; });
    std::exclusive_scan(first, last, first, uint64_t{range.begin});
    Deal(range, cursors, row_of, [from = entries(), to = grouping_.items](size_t i, uint32_t at) {
      to[at] = from[i].item;
    });
  }

  const Grouping& grouping_;
  ThreadTeam& team_;
  const uint32_t shift_;
  const uint32_t bands_;
  const size_t shares_;
  const uint32_t parts_;
};

void FindRows(const Grouping& grouping, IndexRange rows) {
  const uint32_t* const end = grouping.keys + grouping.count;
  const uint32_t* key = std::lower_bound(grouping.keys, end, grouping.first_row + rows.begin);
  for (size_t row = rows.begin; row < rows.end; ++row) {
    while (key != end && *key < grouping.first_row + row) ++key;
    grouping.offsets[row] = key - grouping.keys;
  }
}

}  // namespace

size_t CpuTensor::ScratchFor(const Grouping& grouping) const {
  return grouping.items != nullptr ? Sort(grouping, team_).scratch() : 0;
}

uint32_t CpuTensor::StepsFor(const Grouping& grouping) const {
  return grouping.items != nullptr ? Sort(grouping, team_).steps() : PartsOf(grouping);
}

void CpuTensor::Group(const Grouping& grouping, uint32_t step) {
  if (grouping.items != nullptr) return Sort(grouping, team_).Run(step);
  team_.ForEachInPart(size_t{grouping.rows} + 1, kKeysPerShare, step, PartsOf(grouping),
                      [&](IndexRange rows) { FindRows(grouping, rows); });
}

}  // namespace hopwave::cpu
