// What the host knows of a graph's in-edges: enough to size and plan any aggregation or sample.
#pragma once

#include <cstdint>

#include "engine/scheduler.h"

namespace hopwave {

class Graph;

// Both are by vertex, padding included.
struct InEdgeIndex {
  Array<uint64_t> offsets;  // Of the edges as scaled, through one rank after another.
  Array<GcnTerm> gcn;       // Empty for Scaling::kPlain.

  uint64_t Degree(Vertex vertex) const { return offsets[vertex + 1] - offsets[vertex]; }
};

// Raises kInvalidArgument if normalising meets a negative degree.
InEdgeIndex IndexInEdges(Scheduler& scheduler, const Graph& graph, Scaling scaling);

}  // namespace hopwave
