// Files of pairs and of vertices, read by the rules for edge lists and vertex lists.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "client/cpp/types.h"

namespace hopwave::cli {

struct PairsFile {
  std::optional<std::string> path;
  std::optional<bool> header;
  std::string source_column;
  std::string target_column;
};

struct Pairs {
  client::VertexIds sources;
  client::VertexIds targets;

  // Set if the file can be read only by taking its first row for a pair, which the file alone does
  // not show it to be. This is the refusal to raise unless the graph shows it.
  std::optional<Error> doubt;
};

// In the file's order, with its repeats. It may have none.
Pairs ReadPairs(const PairsFile& file);

struct Vertices {
  std::vector<std::string> ids;  // In the file's order. A repeated id counts once.
  bool has_columns = false;      // They are from one of several.
  bool has_header = false;
};

Vertices ReadVertices(const std::string& path);

}  // namespace hopwave::cli
