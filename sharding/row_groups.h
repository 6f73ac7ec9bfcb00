// Runs of rows that are filled and sorted as one.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace hopwave {

// Writing each edge straight into its row misses the cache twice. But a place seldom needs all of
// an entry's 32 bits, and the rest can say which row of a group the entry is for. The groups are
// few enough to keep their ends in the cache, and sorting a group's entries also parts its rows.
//
// Hubs come first, so the first groups are single rows, and their size doubles after every 64.
class RowGroups {
 public:
  // A group has at most 2^most_bits rows.
  explicit RowGroups(uint32_t most_bits) : most_bits_(most_bits) {}

  // How many low bits of `row` tell it from the others of its group.
  uint32_t BitsOf(uint32_t row) const {
    return std::min<uint32_t>(std::bit_width(row / (2 * kOfEachSize)), most_bits_);
  }

  uint32_t GroupOf(uint32_t row) const { return (row >> BitsOf(row)) + kOfEachSize * BitsOf(row); }

  uint32_t FirstRowOf(uint32_t group) const {
    const uint32_t bits = std::min(std::max(group / kOfEachSize, 1U) - 1, most_bits_);
    return (group - kOfEachSize * bits) << bits;
  }

 private:
  static constexpr uint32_t kOfEachSize = 64;

  uint32_t most_bits_;
};

}  // namespace hopwave
