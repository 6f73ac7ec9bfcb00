// Reading a graph from a file's bytes. docs/formats.md says what is accepted.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/checkpoint.h"
#include "graph/edge_list.h"
#include "graph/readers/read_report.h"

namespace hopwave {

// An edge list's columns. Each is a name in its header, a position from 1, or empty to be found.
struct ColumnChoice {
  std::string source;
  std::string target;
  std::string weight;
  std::string type;

  bool has_ends() const { return !source.empty() || !target.empty(); }
};

struct ReadOptions {
  std::string file_name;             // Of the one file that a ByteSource gives. May be empty.
  std::optional<FileFormat> format;  // Unset: from the name and the first lines.
  std::optional<bool> header;        // Edge lists: whether the first row names the columns.
  bool ignore_weights = false;
  ColumnChoice columns;
  bool ignore_types = false;
  bool allow_empty = false;  // Whether files with no edges and no vertices are a graph.
};

struct FileStart {
  std::string name;             // For messages, and to choose the format. May be empty.
  bool lists_vertices = false;  // Only the first file may.
};

// The files of one graph: perhaps a vertex list, and then one or more parts.
class FileSequence {
 public:
  virtual ~FileSequence() = default;

  // Moves on to the next file, or returns nothing after the last. It is called first, and then only
  // when a file has ended. After the last it is not called again.
  virtual std::optional<FileStart> NextFile() = 0;

  // The next piece of that file, of any size and valid until the next call. An empty piece is its
  // end.
  virtual std::string_view NextBytes() = 0;
};

struct ReadResult {
  EdgeList edges;
  ReadReport report;
};

// Reads every file, plain or gzipped, to its end. The outcome does not depend on how they are cut
// into pieces. A refusal names the file, the line, the cause and the remedy. What `files` or
// `checkpoint` throws passes through unchanged.
ReadResult ReadGraph(FileSequence& files, const ReadOptions& options,
                     Checkpoint checkpoint = NeverStop);

// Returns the next piece of a file, of any size and valid until the next call. An empty piece is
// the end, after which it is not called again.
using ByteSource = absl::FunctionRef<std::string_view()>;

// The same for a graph in one file.
EdgeList ReadGraph(ByteSource bytes, const ReadOptions& options, Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
