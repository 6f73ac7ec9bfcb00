// A search in which one rank reads the rows of all, so that small levels need no collective.
#pragma once

#include <cstdint>

#include "kernels/bfs/search_view.h"

namespace hopwave {

// Finds a vertex's owner by a multiplication. A division would be the longest step of a small
// level.
class OwnerFinder {
 public:
  OwnerFinder() = default;
  explicit OwnerFinder(uint32_t rows_each)
      : rows_each_(rows_each),
        reciprocal_(CeilDiv(uint64_t{1} << kShift, rows_each / kRowMultiple)) {}

  HOPWAVE_HOST_DEVICE uint32_t RankOf(Vertex vertex) const {
    return static_cast<uint32_t>(vertex / kRowMultiple * reciprocal_ >> kShift);
  }
  HOPWAVE_HOST_DEVICE Vertex BaseOf(uint32_t rank) const { return rank * rows_each_; }

 private:
  // Enough to be exact for numbers of 23 bits, with room above it for 256 ranks.
  static constexpr int kShift = 55;

  uint32_t rows_each_;
  uint64_t reciprocal_;
};

// One side's rows, by vertex, of all vertices.
struct AllRows {
  const Adjacency* by_rank;
  OwnerFinder owners;

  HOPWAVE_HOST_DEVICE VertexRow operator[](Vertex vertex) const {
    const uint32_t rank = owners.RankOf(vertex);
    return {by_rank[rank], vertex - owners.BaseOf(rank)};
  }
};

// As a SearchView it owns every vertex, and has only the count of its sides. The kernels that push
// are templates on their view, and so find each row where it is. No other kernel takes one.
struct PeerView : SearchView {
  const Adjacency* ahead[2];    // By side, and then by rank: the edges along which a push goes.
  const Adjacency* limited[2];  // Likewise, those whose number the filter limits.
  OwnerFinder owners;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): templates choose between them.
  HOPWAVE_HOST_DEVICE AllRows RowsOf(uint32_t side) const { return {ahead[side], owners}; }

  HOPWAVE_HOST_DEVICE bool IsCutOff(Vertex vertex) const { return filter.StopsAt(*this, vertex); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  // Along the edges that the filter limits.
  HOPWAVE_HOST_DEVICE uint64_t Degree(Vertex vertex) const {
    uint64_t degree = 0;
    for (uint32_t side = 0; side < forward.sides; ++side) {
      degree += AllRows{limited[side], owners}[vertex].degree();
    }
    return degree;
  }
};

}  // namespace hopwave
