// Vertex lists in text: one id a line, as in LDBC's .v files, or a table with a column of ids.
#pragma once

#include <optional>
#include <string>

#include "graph/edge_list.h"
#include "graph/readers/input.h"
#include "graph/vertex_collector.h"

namespace hopwave {

struct VertexList {
  IdMap ids;

  // Set where the first row was read as a vertex, but looks like a header.
  std::optional<Location> doubtful_place;
  std::string doubtful_row;

  bool has_columns = false;
  bool has_header = false;
};

VertexList ReadVertexList(Input& input, Repeats repeats,
                          std::optional<char> delimiter = std::nullopt);

// Raises if the list's first row is in doubt, and no edge of `graph` shows it to be a vertex.
void CheckFirstVertex(Input& input, const VertexList& list, const EdgeList& graph);

}  // namespace hopwave
