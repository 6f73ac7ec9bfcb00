// One thread's walk over a run of arcs. Each back end's walk/ shares rows out among its threads,
// and comes down to these.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/walk/edge_filter.h"

namespace hopwave {

// The vertex that an arc leads to, or kNoVertex if it may not be followed.
template <typename Filter>
HOPWAVE_HOST_DEVICE Vertex Cross(const ArcArrays& side, uint64_t arc, const Filter& filter) {
  return filter.Follows(side, arc) ? side.neighbors[arc] : kNoVertex;
}

// Calls found(to, arc) for every arc that may be followed, until it returns true.
// Returns whether it did.
template <typename Filter, typename Found>
HOPWAVE_HOST_DEVICE bool AnyArc(const ArcArrays& side, ArcRange arcs, const Filter& filter,
                                Found found) {
  for (uint64_t arc = arcs.begin; arc < arcs.end; ++arc) {
    if (filter.Follows(side, arc) && found(side.neighbors[arc], arc)) return true;
  }
  return false;
}

// Calls visit(to, arc) for them all.
template <typename Filter, typename Visit>
HOPWAVE_HOST_DEVICE void ForEachArc(const ArcArrays& side, ArcRange arcs, const Filter& filter,
                                    Visit visit) {
  for (uint64_t arc = arcs.begin; arc < arcs.end; ++arc) {
    if (filter.Follows(side, arc)) visit(side.neighbors[arc], arc);
  }
}

// Writes make(to, arc) for those that may be followed and that keep() takes, and returns the end.
// It has no branch, and so needs room for them all.
template <typename Filter, typename Item, typename Make, typename Keep>
Item* GatherArcs(const ArcArrays& side, ArcRange arcs, const Filter& filter, Item* out, Make make,
                 Keep keep) {
  for (uint64_t arc = arcs.begin; arc != arcs.end; ++arc) {
    const Item item = make(side.neighbors[arc], arc);
    *out = item;
    out += static_cast<bool>(keep(item) & filter.Follows(side, arc));
  }
  return out;
}

// Calls visit(arrays, arcs) for each run of a row, until it returns true. Returns whether it did.
template <typename Visit>
HOPWAVE_HOST_DEVICE bool AnyRun(const Adjacency& side, const RowArcs& row, Visit visit) {
  for (uint32_t run = 0; run < row.runs(); ++run) {
    ArcRange arcs = row.Run(run);
    const uint64_t count = arcs.size();
    const ArcArrays arrays = side.Locate(arcs.begin);
    if (visit(arrays, ArcRange{arcs.begin, arcs.begin + count})) return true;
  }
  return false;
}

// Calls visit(arrays, arcs) for the runs that make up those `numbers` of a row.
template <typename Visit>
void ForEachRun(const Adjacency& side, const RowArcs& row, ArcRange numbers, Visit visit) {
  for (uint32_t run = row.RunOf(numbers.begin); numbers.begin < numbers.end; ++run) {
    ArcRange arcs = row.Run(run);
    arcs.begin += numbers.begin - row.StartOf(run);
    const uint64_t count = std::min(arcs.size(), numbers.size());
    const ArcArrays arrays = side.Locate(arcs.begin);
    visit(arrays, ArcRange{arcs.begin, arcs.begin + count});
    numbers.begin += count;
  }
}

// One arc of a row, by its number.
struct RowArc {
  HOPWAVE_HOST_DEVICE RowArc(const Adjacency& side, const RowArcs& row, uint64_t number)
      : index(row.IndexOf(number)), arrays(side.Locate(index)) {}

  HOPWAVE_HOST_DEVICE Vertex neighbor() const { return arrays.neighbors[index]; }
  HOPWAVE_HOST_DEVICE EdgeType type() const { return arrays.TypeOf(index); }
  template <typename Filter>
  HOPWAVE_HOST_DEVICE Vertex Cross(const Filter& filter) const {
    return hopwave::Cross(arrays, index, filter);
  }

  uint64_t index;
  ArcArrays arrays;
};

// As Cross() for a row's arc of that number, or kNoVertex if the row is too short. It reads the
// head columns where it can, and so suits a pass over all the rows, of which there are `rows`.
template <typename Filter>
HOPWAVE_HOST_DEVICE Vertex CrossEarlyArc(const Adjacency& side, uint32_t rows, uint32_t row,
                                         uint32_t number, const Filter& filter) {
  if (side.changes.StateOf(row)) {
    const RowArcs arcs = side.ArcsOf(row);
    return number < arcs.degree ? RowArc(side, arcs, number).Cross(filter) : kNoVertex;
  }
  if (side.degrees[row] <= number) return kNoVertex;
  if (number >= side.head_columns || !side.HeadsSuit(filter)) {
    return Cross(side, side.offsets[row] + number, filter);
  }
  return Cross(side.heads, size_t{number} * rows + row, filter);
}

}  // namespace hopwave
