// A graph as it was read, before it is sharded.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/chunks.h"
#include "graph/id_map.h"

namespace hopwave {

struct Edge {
  uint32_t from;
  uint32_t to;

  bool operator==(const Edge&) const = default;
};

inline constexpr size_t kMaxTypeNameBytes = 256;

struct EdgeList {
  IdMap ids;
  Chunks<Edge> chunks;      // In input order. The ends are positions in `ids`.
  Chunks<double> weights;   // One for each edge, or none at all.
  bool undirected = false;  // The input says so itself, as a symmetric matrix does.
  bool skew = false;        // And the reverse of an edge has the opposite weight.

  Chunks<EdgeType> types;               // One for each edge, or none at all.
  std::vector<std::string> type_names;  // Distinct, and empty if there are no types.
};

}  // namespace hopwave
