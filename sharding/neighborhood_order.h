// Lining up a sparse graph so that neighbours lie close in memory.
#pragma once

#include <cstdint>

#include "base/checkpoint.h"
#include "base/memory.h"
#include "graph/edge_list.h"

namespace hopwave {

// The positions, in small breadth-first balls, each grown from the rim of an earlier one. A road
// network's wavefront then touches a page for each ball that it crosses, and not one for each
// vertex. The order of the edges does not matter.
//
// `degrees` counts, by position, the edges at either end. This holds two entries for every edge
// while it runs, and so is for graphs with a few edges a vertex.
Array<uint32_t> OrderByNeighborhood(const EdgeList& edges, const Array<uint64_t>& degrees,
                                    Checkpoint checkpoint);

}  // namespace hopwave
