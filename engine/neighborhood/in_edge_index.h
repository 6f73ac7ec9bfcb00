// What the host knows of a graph's in-edges: enough to size and plan any aggregation or sample.
#pragma once

#include <cstdint>

#include "engine/resident/graph.h"

namespace hopwave {

// Which edges a vertex reduces over, and how they are scaled.
enum class Scaling { kPlain, kGcn, kGcnUnweighted };

// Both are by vertex, padding included.
struct InEdgeIndex {
  Array<uint64_t> offsets;  // Of the edges as scaled, through one rank after another.
  Array<GcnTerm> gcn;       // Empty for Scaling::kPlain.

  uint64_t Degree(Vertex vertex) const { return offsets[vertex + 1] - offsets[vertex]; }
};

// Raises kInvalidArgument for a negative degree, and names the vertex by id().
GcnTerm GcnTermOf(const InDegree& in, const Graph& graph, absl::FunctionRef<VertexId()> id);

// It is made on first use, and kept with the topology. Raises kInvalidArgument if normalising meets
// a negative degree.
const InEdgeIndex& InEdgesOf(const Graph& graph, Scaling scaling);

}  // namespace hopwave
