// A neighbourhood's edges, as an aggregation is to read them.
#pragma once

#include "engine/neighborhood/in_edge_index.h"
#include "engine/neighborhood/neighborhood.h"

namespace hopwave {

struct ScaledEdges : HostEdges {
  // `weighted` needs a neighbourhood that lists weights.
  ScaledEdges(const Neighborhood& around, Scaling scaling, bool weighted, Checkpoint checkpoint);

  Array<uint32_t> source_nodes;  // As far as the neighbourhood has them.
};

}  // namespace hopwave
