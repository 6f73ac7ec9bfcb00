// Which rank owns which vertex.
#pragma once

#include <cstdint>

#include "base/bits.h"
#include "base/random.h"
#include "kernels/walk/edges.h"

namespace hopwave {

// Vertices are put in a storage order that depends on the graph alone (see Numbering), and a
// vertex's index there is its Place. They are then dealt like cards: each round of `ranks` places
// gives every rank one row. Rounds start at a pseudo-random rank, so that no pattern in the degrees
// favours one. Rank r's rows are the vertices [r * rows, (r + 1) * rows); its last few are padding.
class Ownership {
 public:
  Ownership(uint32_t vertices, uint32_t ranks)
      : vertices_(vertices),
        ranks_(ranks),
        rows_(static_cast<uint32_t>(
            RoundUp(vertices == 0 ? 1 : CeilDiv(vertices, ranks), kRowMultiple))) {}

  uint32_t vertices() const { return vertices_; }  // That there is room for.
  uint32_t ranks() const { return ranks_; }
  uint32_t rows() const { return rows_; }
  uint32_t padded_vertices() const { return rows_ * ranks_; }
  uint32_t words() const { return padded_vertices() / kWordBits; }

  Vertex BaseOf(uint32_t rank) const { return rank * rows_; }

  // A division costs more than all else that a build does to an edge, so one rank skips it.
  uint32_t RowAt(Place place) const {
    return ranks_ == 1 ? IndexOf(place) : IndexOf(place) / ranks_;
  }
  uint32_t RankAt(Place place) const {
    if (ranks_ == 1) return 0;
    const uint32_t rank = IndexOf(place) % ranks_ + FirstRankOf(RowAt(place));
    return rank < ranks_ ? rank : rank - ranks_;
  }
  Vertex VertexAt(Place place) const { return BaseOf(RankAt(place)) + RowAt(place); }

  // How many of the first `places` are a rank's.
  uint32_t RowsAmong(uint32_t places, uint32_t rank) const {
    const uint32_t row = RowAt(Place{places});
    return row + (IndexOf(PlaceOf(rank, row)) < places ? 1 : 0);
  }

  // At least vertices() for a row of padding.
  HOPWAVE_HOST_DEVICE Place PlaceOf(uint32_t rank, uint32_t row) const {
    return Place{ranks_ == 1 ? row : row * ranks_ + (rank + ranks_ - FirstRankOf(row)) % ranks_};
  }
  HOPWAVE_HOST_DEVICE Place PlaceOf(Vertex vertex) const {
    return ranks_ == 1 ? Place{vertex} : PlaceOf(vertex / rows_, vertex % rows_);
  }

 private:
  HOPWAVE_HOST_DEVICE uint32_t FirstRankOf(uint32_t row) const {
    return static_cast<uint32_t>((Mix(row) >> 32) * ranks_ >> 32);
  }

  uint32_t vertices_;
  uint32_t ranks_;
  uint32_t rows_;
};

}  // namespace hopwave
