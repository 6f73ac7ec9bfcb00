// Reading a graph from a file's bytes. docs/formats.md says what is accepted.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/checkpoint.h"
#include "base/terms.h"
#include "graph/edge_list.h"

namespace hopwave {

// What users call the formats. Of two names, reports give the first.
inline const std::vector<std::pair<std::string, FileFormat>> kFormatNames = {
    {"edgelist", FileFormat::kEdgeList}, {"csv", FileFormat::kEdgeList},
    {"mtx", FileFormat::kMatrixMarket},  {"metis", FileFormat::kMetis},
    {"dimacs", FileFormat::kDimacs},     {"npy", FileFormat::kNpy},
    {"npz", FileFormat::kNpz},           {"graphml", FileFormat::kGraphml}};

struct ReadOptions {
  std::string file_name;  // Of the one file that a ByteSource gives. May be empty.
  FileFormat format = FileFormat::kDetect;  // That goes by the name and the first lines.
  std::optional<bool> header;               // Edge lists: whether the first row names the columns.
  bool ignore_weights = false;
  ColumnNames columns;  // Each is a name in the header, a position from 1, or empty to be found.
  bool ignore_types = false;
  std::vector<std::string> edge_columns;  // Further ones to keep, by name or position.
  bool all_edge_columns = false;
  std::string time_format;  // As strptime's, for those of times that are not in ISO 8601.
  std::optional<char> delimiter;
  bool skip_incomplete = false;  // Leave out rows that lack an end, a weight or a type.

  // The rows are questions, and no graph: there may be none, and any may be unlike the rest.
  bool lists_pairs = false;

  // For a batch: the columns that its graph was loaded from, and what it removes.
  ColumnNames usual_columns;
  std::vector<ColumnInfo> usual_edge_columns;
  bool removes = false;
  bool removes_typed_edges = false;

  ChunkStore* store = nullptr;  // Where other processes hold their share of what is read.
};

// One character, or "tab". Nothing for no text. Raises kInvalidArgument.
std::optional<char> ParseDelimiter(std::string_view text);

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

class OneFile final : public FileSequence {
 public:
  OneFile(FileStart start, ByteSource bytes) : start_(std::move(start)), bytes_(bytes) {}

  std::optional<FileStart> NextFile() override { return std::exchange(start_, std::nullopt); }
  std::string_view NextBytes() override { return bytes_(); }

 private:
  std::optional<FileStart> start_;
  ByteSource bytes_;
};

// As above, for a graph in one file.
EdgeList ReadGraph(ByteSource bytes, const ReadOptions& options, Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
