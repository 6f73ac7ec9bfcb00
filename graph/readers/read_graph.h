// Reading a graph from a file's bytes. docs/formats.md says what is accepted.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/checkpoint.h"
#include "graph/edge_list.h"

namespace hopwave {

enum class FileFormat { kEdgeList, kMatrixMarket, kMetis, kDimacs };

// An edge list's columns. Each is a name in its header, a position from 1, or empty to be found.
struct ColumnChoice {
  std::string source;
  std::string target;
  std::string weight;

  bool has_ends() const { return !source.empty() || !target.empty(); }
};

struct ReadOptions {
  std::string file_name;             // For messages, and to choose the format. May be empty.
  std::optional<FileFormat> format;  // Unset: from the name and the first lines.
  std::optional<bool> header;        // Edge lists: whether the first row names the columns.
  bool ignore_weights = false;
  ColumnChoice columns;
};

// Returns the next piece of a file, of any size and valid until the next call. An empty piece is
// the end, after which it is not called again.
using ByteSource = absl::FunctionRef<std::string_view()>;

// Reads a plain or gzipped file to its end. The outcome does not depend on how it is cut into
// pieces. A refusal names the file, the line, the cause and the remedy. What `bytes` or
// `checkpoint` throws passes through unchanged.
EdgeList ReadGraph(ByteSource bytes, const ReadOptions& options, Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
