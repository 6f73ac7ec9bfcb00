// A rank's edges, as plain views of device memory that every back end shares.
#pragma once

#include <cstdint>

#include "base/bits.h"
#include "graph/columns/cell.h"
#include "graph/ids.h"

namespace hopwave {

// An internal vertex number. A rank owns one contiguous run of them, and calls a vertex's offset in
// that run its row.
using Vertex = uint32_t;
inline constexpr Vertex kNoVertex = UINT32_MAX;

// A rank's rows come in multiples of this, so that its slice of a bitset is whole cache lines.
inline constexpr uint32_t kRowMultiple = 512;

// Kernels may read this many entries past the last neighbour. They hold valid vertices.
inline constexpr uint32_t kNeighborPadding = 16;

// A degree that is kept in a byte stops at this.
inline constexpr uint32_t kLongRow = UINT8_MAX;

// An arc is an entry of a row: a directed edge is one on each side, and an undirected edge two.
struct ArcRange {
  uint64_t begin;
  uint64_t end;

  HOPWAVE_HOST_DEVICE uint64_t size() const { return end - begin; }
};

// The out-edges or the in-edges of a rank's rows, in CSR form.
struct Adjacency {
  const uint64_t* offsets;
  const Vertex* neighbors;  // Within a row, hubs come first.
  const EdgeType* types;    // One for each neighbour, or null.

  // Most pulls end at one of a row's first neighbours, so those are also kept by column, where a
  // sweep reads nothing else: a row's neighbour c is heads[c * rows + row]. Past a row's end that
  // is any valid vertex.
  const Vertex* heads;
  uint32_t head_columns;
  const uint8_t* degrees;  // Up to kLongRow.

  // By column, a cell for each neighbour. After the graph's own come its weights, once a query has
  // asked for them.
  const Cell* const* columns;

  HOPWAVE_HOST_DEVICE uint64_t Degree(uint32_t row) const {
    return offsets[row + 1] - offsets[row];
  }
  HOPWAVE_HOST_DEVICE ArcRange ArcsOf(uint32_t row) const {
    return {offsets[row], offsets[row + 1]};
  }
  HOPWAVE_HOST_DEVICE EdgeType TypeOf(uint64_t arc) const {
    return types != nullptr ? types[arc] : EdgeType{0};
  }
};

// The edges that lead one way. There are two sides when a directed graph is searched both ways.
struct Edges {
  Adjacency side[2];
  uint32_t sides;

  HOPWAVE_HOST_DEVICE uint64_t Degree(uint32_t row) const {
    return side[0].Degree(row) + (sides == 2 ? side[1].Degree(row) : 0);
  }
};

// One vertex's edges on one side.
struct VertexRow {
  const Adjacency& edges;
  uint32_t index;

  HOPWAVE_HOST_DEVICE uint64_t first_edge() const { return edges.offsets[index]; }
  HOPWAVE_HOST_DEVICE uint64_t end_edge() const { return edges.offsets[index + 1]; }
  HOPWAVE_HOST_DEVICE uint64_t degree() const { return edges.Degree(index); }
};

// One side's rows, by vertex, of the vertices that a rank owns.
struct LocalRows {
  Adjacency edges;
  Vertex base;

  HOPWAVE_HOST_DEVICE VertexRow operator[](Vertex vertex) const { return {edges, vertex - base}; }
};

}  // namespace hopwave
