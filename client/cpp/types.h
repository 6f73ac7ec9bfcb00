// What the client library takes and returns. The .proto files give each field's full meaning.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/columns.h"
#include "client/cpp/tensor.h"

namespace hopwave::client {

using Column = hopwave::ColumnReport;
using hopwave::ColumnInfo;
using hopwave::ColumnKind;
using hopwave::ColumnRole;
using hopwave::ColumnValues;
using hopwave::DeviceInfo;
using hopwave::Estimate;
using hopwave::FileFormat;
using hopwave::GraphSize;
using hopwave::IndexInfo;
using hopwave::IndexState;
using hopwave::ReadReport;
using hopwave::Reduce;
using hopwave::ShardInfo;

// A user's id. The integer 7 and the text "7" are one id; "007" is another.
using VertexId = std::variant<int64_t, std::string>;

// A run of ids that the caller keeps. A std::vector converts to it.
using IdSpan =
    std::variant<std::span<const uint32_t>, std::span<const int64_t>, std::span<const std::string>>;

// A list of ids: all integers, as in {30, 31}, or all strings, as in {"ada", "bob"}.
struct VertexIds {
  VertexIds() = default;
  VertexIds(std::initializer_list<int64_t> ids) : integers(ids) {}
  VertexIds(std::initializer_list<std::string> ids) : strings(ids) {}
  VertexIds(std::vector<int64_t> ids) : integers(std::move(ids)) {}
  VertexIds(std::vector<std::string> ids) : strings(std::move(ids)) {}

  size_t size() const { return integers.size() + strings.size(); }
  std::string Text(size_t i) const {
    return strings.empty() ? std::to_string(integers[i]) : strings[i];
  }
  bool operator==(const VertexIds&) const = default;

  // At most one is not empty.
  std::vector<int64_t> integers;
  std::vector<std::string> strings;
};

// An answer, with the version of the graph that gave it.
template <typename Answer>
struct Versioned : Answer {
  uint64_t version = 0;
};

struct CallOptions {
  // For the whole call. Past it, the call raises kDeadlineExceeded.
  std::optional<std::chrono::milliseconds> timeout;
  // A stop request, from any thread, makes the call raise kCancelled.
  std::stop_token stop;
};

struct LoadProgress {
  uint64_t sent_bytes = 0;
  uint64_t total_bytes = 0;  // 0 where it is not known, as for a pipe.
  bool building = false;     // Everything is sent, and the server is building the graph.
};

using Paths = std::vector<std::filesystem::path>;

struct FileOptions {
  FileFormat format = FileFormat::kDetect;
  std::optional<bool> has_header;  // Whether an edge list's first row holds column names.

  // Each is a name in an edge list's header, a position from 1, or empty to be found.
  std::string source_column;
  std::string target_column;
  std::string weight_column;
  std::string type_column;

  // A file with a vertex on each row. It declares them all, and the order of feature rows.
  std::optional<std::filesystem::path> vertex_list;
  bool on_server = false;  // The paths are under the server's --data-dir, and nothing is sent.

  std::string delimiter;         // One character, "tab", or empty to be found.
  bool skip_incomplete = false;  // Leave out the rows that lack an end, a weight or a type.

  std::vector<std::string> edge_columns;  // Further ones to keep. A batch keeps its graph's.
  bool all_edge_columns = false;
  std::string time_format;  // As for strptime, where times are not in ISO 8601.
};

struct LoadOptions {
  bool undirected = false;   // Have each edge run both ways. Without weights, drop repeats.
  bool deduplicate = false;  // Drop repeats.
  // Called on the caller's thread after each chunk. If it throws, nothing is loaded.
  std::function<void(const LoadProgress&)> progress;
  bool ignore_weights = false;  // Keep none, which saves memory.
  bool ignore_types = false;
  bool stage = false;  // Leave the older version serving until this one is activated.
  bool fresh = false;  // Drop the name's features and vertex sets, which are otherwise kept by id.
  HOPWAVE_FIELDS(undirected, deduplicate, ignore_weights, ignore_types, stage, fresh)
};

struct Edges {
  IdSpan sources;
  IdSpan targets;
  // Declares the vertices 0 to vertex_count - 1. Unset, they are the ids that appear.
  std::optional<uint64_t> vertex_count;
  std::span<const double> weights;     // One an edge, or none.
  std::span<const std::string> types;  // Likewise.
  // In place of `vertex_count`: declares these vertices, and the order of feature rows.
  std::optional<IdSpan> vertices;

  std::span<const ColumnValues> columns;  // Each has one value an edge.
};

// Vertex v, from 0, has edges to neighbors[offsets[v]] up to neighbors[offsets[v + 1] - 1].
struct Csr {
  std::span<const uint64_t> offsets;
  std::variant<std::span<const uint32_t>, std::span<const int64_t>> neighbors;
  std::span<const double> weights;  // One for each of `neighbors`, or none.
};

// The removals come first. Each takes every edge with its ends, and its type and columns if any.
// The additions have types, weights and columns if the graph has, and a new id makes a vertex.
struct EdgeBatch {
  Edges add;
  Edges remove;
  std::vector<Condition> remove_where;  // Also removes the edges that meet them all.
};

// The same in files, which all have one layout.
struct FileBatch {
  Paths add;
  Paths remove;
  FileOptions file_options;
  bool ignore_weights = false;
  bool ignore_types = false;
  std::vector<Condition> remove_where;
};

struct FeatureInfo {
  std::string name;
  DType dtype = DType::kFloat32;
  Shape shape;                // The number of vertices, and then the shape of one vertex's row.
  uint64_t missing_rows = 0;  // Of vertices that a reload brought. They cannot be read.
  HOPWAVE_FIELDS(name, dtype, shape, missing_rows)
};

struct VertexSetInfo {
  std::string name;
  uint64_t size = 0;
  uint64_t unknown_ids = 0;  // Only from PutVertexSet(): those that the graph lacks.
  HOPWAVE_FIELDS(name, size)
};

struct GraphInfo {
  std::string name;
  uint64_t vertices = 0;
  uint64_t edges = 0;  // An undirected edge counts once.
  uint64_t arcs = 0;   // Out-edges as stored: an undirected edge counts twice, and a loop once.
  uint64_t loops = 0;
  bool undirected = false;
  bool string_ids = false;
  std::vector<ShardInfo> shards;
  bool weighted = false;
  std::vector<FeatureInfo> features;  // By name.
  uint64_t version = 0;
  bool staged = false;
  std::vector<std::string> edge_types;
  std::optional<ReadReport> report;        // Only from a load of files.
  std::vector<VertexSetInfo> vertex_sets;  // By name.
  std::vector<ColumnInfo> edge_columns;
  std::vector<ColumnInfo> vertex_columns;  // By name.
  uint64_t pending_changes = 0;  // Edges and vertices that have come or gone since a compaction.
  uint64_t log_bytes = 0;
  uint64_t compactions = 0;
  double last_compaction_time = 0;  // When it ended, in seconds since 1970.
  double last_compaction_seconds = 0;
  std::string compaction_error;  // If the last attempt failed.
  IndexInfo index;
  HOPWAVE_FIELDS(name, version, staged, vertices, edges, arcs, loops, undirected, string_ids,
                 weighted, edge_types, shards, features, vertex_sets, edge_columns, vertex_columns,
                 pending_changes, log_bytes, compactions, last_compaction_time,
                 last_compaction_seconds, compaction_error, index)
};

struct EdgeChange {
  GraphInfo graph;  // The new version.
  uint64_t added = 0;
  uint64_t removed = 0;
  uint64_t repeats = 0;  // Additions that were skipped, since they repeat an edge.
  uint64_t missing = 0;  // Removals that matched no edge.
  uint64_t new_vertices = 0;
  uint64_t incomplete_rows = 0;  // Of its files, which were left out.
  HOPWAVE_FIELDS(graph, added, removed, repeats, missing, new_vertices, incomplete_rows)
};

struct VertexRemoval {
  GraphInfo graph;  // The new version.
  uint64_t vertices = 0;
  uint64_t edges = 0;
  uint64_t missing = 0;  // Ids that the graph lacked.
  HOPWAVE_FIELDS(graph, vertices, edges, missing)
};

// A stored graph that the server could not restore.
struct SetAside {
  std::string graph;
  std::string path;
  std::string cause;
  HOPWAVE_FIELDS(graph, path, cause)
};

struct ServerInfo {
  std::string version;
  std::vector<DeviceInfo> devices;  // One a rank.
  uint64_t memory_used_bytes = 0;
  uint64_t memory_limit_bytes = 0;
  bool durable = false;  // It keeps its graphs across restarts.
  std::vector<SetAside> set_aside;
  HOPWAVE_FIELDS(version, memory_used_bytes, memory_limit_bytes, devices, durable, set_aside)
};

struct ScatterOptions {
  int64_t dim = -1;
  std::optional<int64_t> dim_size;   // Unset, the greatest index plus one.
  Reduce reduce = Reduce::kSum;      // Any but kAssign.
  std::optional<TensorView> weight;  // Multiplies `src`. The two broadcast from the right.
  bool return_arg = false;           // For kMin and kMax.
};

struct ScatterReduceOptions {
  Reduce reduce = Reduce::kSum;
  bool include_self = true;  // Whether an element's own value counts among those that it gets.
};

struct Timing {
  double elapsed_ms = 0;  // In the engine, without the transfer.
  double kernel_ms = 0;   // The part of it that the slowest rank spent in kernels and collectives.
};

struct TensorResult {
  Tensor out;
  Tensor arg;  // If asked for: where along `dim` each element's value came from.
  Timing timing;
};

}  // namespace hopwave::client
