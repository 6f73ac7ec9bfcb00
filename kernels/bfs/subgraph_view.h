// Which edges belong to the subgraph of a search, for every back end and for the host.
#pragma once

#include <cstdint>

#include "kernels/bfs/vertex_table.h"

namespace hopwave {

struct SubgraphEdge {
  Vertex from;
  Vertex to;
  EdgeType type;
};

// The subgraph has the allowed edges between a `scanned` vertex and a `reached` one, and is listed
// from the rows of the scanned.
struct SubgraphView {
  EdgeFilter filter;
  VertexTable reached;
  VertexTable scanned;
  bool undirected;
  bool incoming;  // The first side of the rows is in-edges. A second side always is.

  // Whether an entry of the row of `vertex` is listed. An edge that is in two scanned rows is
  // listed from its source's, or if undirected from the lower vertex's.
  HOPWAVE_HOST_DEVICE bool Lists(const ArcArrays& row, uint32_t side, Vertex vertex,
                                 uint64_t edge) const {
    const Vertex other = Cross(row, edge, filter);
    if (other == kNoVertex || !reached.Contains(other)) return false;
    const bool second_choice = undirected ? other < vertex : side == 1;
    return !second_choice || !scanned.Contains(other);
  }

  HOPWAVE_HOST_DEVICE SubgraphEdge EdgeAt(const ArcArrays& row, uint32_t side, Vertex vertex,
                                          uint64_t edge) const {
    const EdgeType type = row.TypeOf(edge);
    if (incoming || side == 1) return {row.neighbors[edge], vertex, type};
    return {vertex, row.neighbors[edge], type};
  }

  // Calls list(edge) for those that are listed from one row.
  template <typename List>
  void ForEachEdge(const Edges& edges, uint32_t row, Vertex vertex, List list) const {
    for (uint32_t side = 0; side < edges.sides; ++side) {
      const auto list_run = [&](const ArcArrays& arrays, ArcRange arcs) {
        for (uint64_t edge = arcs.begin; edge < arcs.end; ++edge) {
          if (Lists(arrays, side, vertex, edge)) list(EdgeAt(arrays, side, vertex, edge));
        }
        return false;
      };
      AnyRun(edges.side[side], edges.side[side].ArcsOf(row), list_run);
    }
  }
};

// Some of a rank's vertices, and their edges.
struct ChosenRows {
  Edges edges;
  Vertex base;
  const Vertex* vertices;
  uint32_t count;
};

}  // namespace hopwave
