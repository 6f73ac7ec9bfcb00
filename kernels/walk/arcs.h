// One thread's walk over a run of arcs. Each back end's walk/ shares rows out among its threads,
// and comes down to these.
#pragma once

#include <cstdint>

#include "kernels/walk/edge_filter.h"

namespace hopwave {

// The vertex that an arc leads to, or kNoVertex if it may not be followed.
template <typename Filter>
HOPWAVE_HOST_DEVICE Vertex Cross(const Adjacency& side, uint64_t arc, const Filter& filter) {
  return filter.Follows(side, arc) ? side.neighbors[arc] : kNoVertex;
}

// Calls found(to, arc) for every `stride`th arc that may be followed, until it returns true.
// Returns whether it did.
template <typename Filter, typename Found>
HOPWAVE_HOST_DEVICE bool AnyArc(const Adjacency& side, ArcRange arcs, const Filter& filter,
                                Found found, uint32_t stride = 1) {
  for (uint64_t arc = arcs.begin; arc < arcs.end; arc += stride) {
    if (filter.Follows(side, arc) && found(side.neighbors[arc], arc)) return true;
  }
  return false;
}

// Calls visit(to, arc) for them all.
template <typename Filter, typename Visit>
HOPWAVE_HOST_DEVICE void ForEachArc(const Adjacency& side, ArcRange arcs, const Filter& filter,
                                    Visit visit, uint32_t stride = 1) {
  for (uint64_t arc = arcs.begin; arc < arcs.end; arc += stride) {
    if (filter.Follows(side, arc)) visit(side.neighbors[arc], arc);
  }
}

// As Cross() for a row's arc of that number, or kNoVertex if the row is too short. It reads the
// head columns where it can, and so suits a pass over all the rows, of which there are `rows`.
template <typename Filter>
HOPWAVE_HOST_DEVICE Vertex CrossEarlyArc(const Adjacency& side, uint32_t rows, uint32_t row,
                                         uint32_t number, const Filter& filter) {
  if (side.degrees[row] <= number) return kNoVertex;
  if (filter.tests_arcs() || number >= side.head_columns) {
    return Cross(side, side.offsets[row] + number, filter);
  }
  return side.heads[size_t{number} * rows + row];
}

}  // namespace hopwave
