// Which arcs a traversal may follow, and which vertices it may pass through. The rule is written
// here alone, for host threads and every back end, and only the walks ask it about an arc.
#pragma once

#include <cstdint>

#include "base/prefetch.h"
#include "kernels/walk/edges.h"

namespace hopwave {

inline constexpr uint64_t kNoLimit = UINT64_MAX;

// `bounds` has the least and the greatest cell of each of `ranges`, ascending.
HOPWAVE_HOST_DEVICE inline bool InRanges(Cell cell, const Cell* bounds, uint32_t ranges) {
  for (; ranges > 1; ranges -= ranges / 2) {
    if (bounds[ranges / 2 * size_t{2}] <= cell) bounds += ranges / 2 * size_t{2};
  }
  return (bounds[0] <= cell) & (cell <= bounds[1]);
}

inline constexpr Cell kNoMoreConditions = -1;

// Avoided vertices are no part of it: a traversal marks those before it starts.
struct EdgeFilter {
  const Word* types = nullptr;  // A bit for each type that is allowed. Null allows all.
  uint64_t max_degree = kNoLimit;

  // Each condition is its column, its number of ranges and their bounds. kNoMoreConditions follows
  // the last. Null if there is none.
  // Or its number of ranges is minus its number of words, and it has a first cell, and then a bit
  // for each cell from that one on. Any cell before passes.
  const Cell* conditions = nullptr;

  HOPWAVE_HOST_DEVICE bool tests_arcs() const { return types != nullptr || conditions != nullptr; }
  HOPWAVE_HOST_DEVICE bool tests_vertices() const { return max_degree != kNoLimit; }
  HOPWAVE_HOST_DEVICE bool active() const { return tests_arcs() || tests_vertices(); }

  // A bit for each of 1 to 64 arcs from `first` on that may be followed. No branch depends on one.
  HOPWAVE_HOST_DEVICE Word Followed(const ArcArrays& side, uint64_t first, uint32_t count) const {
    Word followed = LowBits(count);
    if (types != nullptr) {
      followed = BitsWhere(count, [&](Word i) { return TestBit(types, side.types[first + i]); });
    }
    if (conditions == nullptr) return followed;
    for (const Cell* next = conditions; followed != 0 && next[0] != kNoMoreConditions;
         next += next[1] > 0 ? 2 + 2 * next[1] : 3 - next[1]) {
      const Cell* const cells = side.columns[next[0]] + first;
      const Cell only[] = {next[2], next[3]};
      const auto passes = [&](Word i) {
        if (next[1] > 0) return InRanges(cells[i], next + 2, static_cast<uint32_t>(next[1]));
        return cells[i] < next[2] || TestBit(reinterpret_cast<const Word*>(next + 3),
                                             static_cast<uint32_t>(cells[i] - next[2]));
      };
      followed &= next[1] == 1
                      ? BitsWhere(count, [&](Word i) { return InRanges(cells[i], only, 1); })
                      : BitsWhere(count, passes);
    }
    return followed;
  }
  HOPWAVE_HOST_DEVICE bool Follows(const ArcArrays& side, uint64_t arc) const {
    return Followed(side, arc, 1) != 0;
  }

  // Prefetches what that will read of an arc.
  void Fetch(const ArcArrays& side, uint64_t arc) const {
    if (types != nullptr) PrefetchAt(side.types, arc);
    if (conditions != nullptr) PrefetchAt(side.columns[conditions[0]], arc);
  }

  // Whether the vertex that `edges` know as `index` may be reached, but not passed through.
  template <typename Rows>
  HOPWAVE_HOST_DEVICE bool StopsAt(const Rows& edges, uint32_t index) const {
    return tests_vertices() && edges.Degree(index) > max_degree;
  }

  // A traversal always passes through the vertices that it starts from.
  HOPWAVE_HOST_DEVICE EdgeFilter ForSources() const { return {types, kNoLimit, conditions}; }
};

// In a template, it stands for a filter that tests no arc, so that the test is compiled away.
struct AllArcs {
  HOPWAVE_HOST_DEVICE static constexpr bool tests_arcs() { return false; }
  static void Fetch(const ArcArrays& /*side*/, uint64_t /*arc*/) {}
  static constexpr Word Followed(const ArcArrays& /*side*/, uint64_t /*first*/, uint32_t count) {
    return LowBits(count);
  }
  HOPWAVE_HOST_DEVICE static constexpr bool Follows(const ArcArrays& /*side*/, uint64_t /*arc*/) {
    return true;
  }
};

// Returns work(filter), or work(AllArcs) where that comes to the same for an arc.
template <typename Work>
decltype(auto) WithArcTest(const EdgeFilter& filter, Work work) {
  return filter.tests_arcs() ? work(filter) : work(AllArcs{});
}

}  // namespace hopwave
