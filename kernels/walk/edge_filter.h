// Which arcs a traversal may follow, and which vertices it may pass through. The rule is written
// here alone, for host threads and every back end, and only the walks ask it about an arc.
#pragma once

#include <cstdint>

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
  const Cell* conditions = nullptr;

  HOPWAVE_HOST_DEVICE bool tests_arcs() const { return types != nullptr || conditions != nullptr; }
  HOPWAVE_HOST_DEVICE bool tests_vertices() const { return max_degree != kNoLimit; }
  HOPWAVE_HOST_DEVICE bool active() const { return tests_arcs() || tests_vertices(); }

  HOPWAVE_HOST_DEVICE bool Follows(const Adjacency& side, uint64_t arc) const {
    if (types != nullptr && !TestBit(types, side.types[arc])) return false;
    if (conditions == nullptr) return true;
    for (const Cell* next = conditions; next[0] != kNoMoreConditions; next += 2 + 2 * next[1]) {
      if (!InRanges(side.columns[next[0]][arc], next + 2, static_cast<uint32_t>(next[1])))
        return false;
    }
    return true;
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
  HOPWAVE_HOST_DEVICE static constexpr bool Follows(const Adjacency& /*side*/, uint64_t /*arc*/) {
    return true;
  }
};

// Returns work(filter), or work(AllArcs) where that comes to the same for an arc.
template <typename Work>
decltype(auto) WithArcTest(const EdgeFilter& filter, Work work) {
  return filter.tests_arcs() ? work(filter) : work(AllArcs{});
}

}  // namespace hopwave
