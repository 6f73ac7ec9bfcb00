// A rank's edges, as plain views of device memory that every back end shares.
#pragma once

#include <cstdint>

#include "base/bits.h"
#include "graph/columns/cell.h"
#include "graph/ids.h"
#include "kernels/walk/overlay.h"

namespace hopwave {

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

// An index with this bit is of an arc that was added.
inline constexpr uint64_t kAddedArc = uint64_t{1} << 63;

// One row's arcs, in order. An arc has a number in its row, and an index into its arrays.
struct RowArcs {
  // `built` is the row as it was.
  HOPWAVE_HOST_DEVICE static RowArcs Of(ArcRange built, RowChanges changes, uint32_t row) {
    const RowState state = changes.StateOf(row);
    if (!state) return {built.begin, built.size(), nullptr};
    return {built.begin, state.degree(),
            changes.overlay->records + state.record() + RowState::kHeaderWords};
  }

  HOPWAVE_HOST_DEVICE uint32_t runs() const {
    return stretches != nullptr ? static_cast<uint32_t>(stretches[-1]) : 1;
  }
  // The number of a run's first arc.
  HOPWAVE_HOST_DEVICE uint32_t StartOf(uint32_t run) const {
    return run > 0 ? Stretch{stretches[run - 1]}.end() : 0;
  }
  // Their indexes.
  HOPWAVE_HOST_DEVICE ArcRange Run(uint32_t run) const {
    if (stretches == nullptr) return {begin, begin + degree};
    const Stretch stretch{stretches[run]};
    const uint64_t first = (stretch.first() & Stretch::kAdded) != 0
                               ? kAddedArc | (stretch.first() ^ Stretch::kAdded)
                               : begin + stretch.first();
    return {first, first + (stretch.end() - StartOf(run))};
  }
  HOPWAVE_HOST_DEVICE uint32_t RunOf(uint64_t number) const {
    uint32_t run = 0;
    for (uint32_t span = runs(); span > 1; span -= span / 2) {
      run += Stretch{stretches[run + span / 2 - 1]}.end() <= number ? span / 2 : 0;
    }
    return run;
  }
  HOPWAVE_HOST_DEVICE uint64_t IndexOf(uint64_t number) const {
    if (stretches == nullptr) return begin + number;
    const uint32_t run = RunOf(number);
    return Run(run).begin + (number - StartOf(run));
  }

  uint64_t begin;
  uint64_t degree;
  const Word* stretches;  // Null unless it has changed.
};

// The out-edges or the in-edges of a rank's rows, in CSR form. Within a row, hubs come first.
struct Adjacency : ArcArrays {
  const uint64_t* offsets;
  // Most pulls end at one of a row's first arcs, so those are also kept by column, where a sweep
  // reads nothing else: a row's arc c is number c * rows + row here. Past a row's end that is any
  // valid arc. A GPU keeps only their neighbours.
  ArcArrays heads;
  uint32_t head_columns;
  const uint8_t* degrees;  // Up to kLongRow.
  RowChanges changes;      // All the above are of the rows as they were built.

  HOPWAVE_HOST_DEVICE bool HeadsSuit(const auto& filter) const {
    return !filter.tests_arcs() || heads.columns != nullptr;
  }
  HOPWAVE_HOST_DEVICE ArcRange AsBuilt(uint32_t row) const {
    return {offsets[row], offsets[row + 1]};
  }
  HOPWAVE_HOST_DEVICE RowArcs ArcsOf(uint32_t row) const {
    return RowArcs::Of(AsBuilt(row), changes, row);
  }
  HOPWAVE_HOST_DEVICE uint64_t Degree(uint32_t row) const {
    const RowState state = changes.StateOf(row);
    return state ? state.degree() : AsBuilt(row).size();
  }

  // Takes kAddedArc off an index, and returns the arrays that it is into.
  HOPWAVE_HOST_DEVICE ArcArrays Locate(uint64_t& index) const {
    if ((index & kAddedArc) == 0) return *this;
    index ^= kAddedArc;
    return changes.overlay->added;
  }
};

// The edges that lead one way. There are two sides when a directed graph is searched both ways.
struct Edges {
  Adjacency side[2];
  uint32_t sides;
  bool changed;  // Whether any row may have.

  HOPWAVE_HOST_DEVICE uint64_t Degree(uint32_t row) const {
    return side[0].Degree(row) + (sides == 2 ? side[1].Degree(row) : 0);
  }
};

// One vertex's edges on one side.
struct VertexRow {
  const Adjacency& edges;
  uint32_t index;

  HOPWAVE_HOST_DEVICE RowArcs arcs() const { return edges.ArcsOf(index); }
  HOPWAVE_HOST_DEVICE uint64_t degree() const { return edges.Degree(index); }
};

// One side's rows, by vertex, of the vertices that a rank owns.
struct LocalRows {
  Adjacency edges;
  Vertex base;

  HOPWAVE_HOST_DEVICE VertexRow operator[](Vertex vertex) const { return {edges, vertex - base}; }
};

}  // namespace hopwave
