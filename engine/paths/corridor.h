// The arcs that can lie on a short path between two vertices, as a small graph on the host.
// They are those of two balls, which grow from the two ends until they span the depth.
#pragma once

#include "engine/paths/path_limits.h"
#include "engine/paths/walk_rules.h"

namespace hopwave {

// A path leaves the node kSource and ends at the node kTarget, which are two even for a cycle.
struct Corridor {
  static constexpr uint32_t kSource = 0;
  static constexpr uint32_t kTarget = 1;
  static constexpr uint32_t kFar = UINT32_MAX;

  struct Arc {
    uint32_t from;  // A node, once the corridor is whole.
    uint32_t to;
    ArcName edge;
    Cell value;
    uint32_t ordinal;  // Among its parallel arcs, which are in one order at both of their ends.
    Sides sides;       // From the row of `from`. A loop is on every side that is read.
  };

  // Two balls grow from the ends, until their radii add up to the depth limit or the budget is
  // spent. `sides` are those in which a path may leave a vertex.
  Corridor(const Graph& graph, const PathLimits& limits, Vertex target, Sides sides,
           ArcReader& reader);

  std::span<const Arc> ArcsOf(uint32_t node) const {
    return std::span(arcs).subspan(starts[node], starts[node + 1] - starts[node]);
  }

  Array<Vertex> vertices;     // By node.
  Array<uint32_t> distances;  // By node, to kTarget.
  Array<uint64_t> starts;
  Array<Arc> arcs;      // Each node's, by the distance of their far ends.
  uint32_t length = 0;  // It has every path up to this.
  uint64_t edges = 0;   // The degree sum that was read.
};

}  // namespace hopwave
