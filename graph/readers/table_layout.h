// Working out from an edge list's first rows how its rows are laid out.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "graph/readers/read_graph.h"

namespace hopwave {

struct TableLayout {
  char separator = ' ';       // As Row::Split() takes it.
  size_t heading_rows = 0;    // The header and the titles above it.
  std::string header;         // The last of those, as written.
  bool known_header = false;  // Whether it chose the columns.
  size_t source_column = 0;   // From 0.
  size_t target_column = 1;
  std::optional<size_t> weight_column;
  size_t width = 0;         // The fields of the header, or else of the first edge.
  size_t filled_width = 0;  // The most non-empty fields in one of the first rows.
};

// Whether `line` has a well-known pair of column names, such as source and target.
bool IsKnownHeader(std::string_view line);

// `rows` are the first lines that are neither blank nor comments, and there is at least one.
// Raises kInvalidArgument, about the first row, where the layout
// is ambiguous. A first row that is not a well-known header is left to the caller to judge.
TableLayout FindLayout(std::span<const std::string_view> rows, const ReadOptions& options);

}  // namespace hopwave
