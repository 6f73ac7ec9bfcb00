// A graph as it was read, before it is sharded.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "graph/chunks.h"
#include "graph/columns/column.h"
#include "graph/edge.h"
#include "graph/id_map.h"

namespace hopwave {

inline constexpr size_t kMaxTypeNameBytes = 256;

// A table's columns, by role. Each is empty where there is none.
struct ColumnNames {
  std::string source;
  std::string target;
  std::string weight;
  std::string type;

  // Of a table that was read: where its source and its target stood, from 0.
  std::array<uint32_t, 2> end_positions = {0, 1};

  bool has_ends() const { return !source.empty() || !target.empty(); }
};

template <typename Names>
auto FieldsOf(Names& names) {
  return std::array{&names.source, &names.target, &names.weight, &names.type};
}

// The values that a file gives some of its vertices.
struct VertexValues {
  Array<Position> positions;
  std::vector<TypedColumn> columns;  // Each has a cell for every one of those.
};

struct EdgeList {
  IdMap ids;
  Chunks<Edge> chunks;      // In input order. The ends are positions in `ids`.
  Chunks<double> weights;   // One for each edge, or none at all.
  bool undirected = false;  // The input says so itself, as a symmetric matrix does.
  bool skew = false;        // And the reverse of an edge has the opposite weight.

  Chunks<EdgeType> types;               // One for each edge, or none at all.
  std::vector<std::string> type_names;  // Distinct, and empty if there are no types.

  ColumnNames columns;  // If it was read from a table with a header.

  std::vector<TypedColumn> edge_columns;  // Each has a cell for every edge.
  VertexValues vertex_values;
};

}  // namespace hopwave
