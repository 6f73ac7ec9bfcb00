// The terms that mean the same to the engine and to the C++ client, which installs this header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>
#include "base/fields.h"

namespace hopwave {

enum class Direction { kOut, kIn, kBoth };

enum class BfsOutput { kLevelSizes, kDistances, kParents };  // Each includes those before it.

enum class Subgraph {
  kNone,
  kTraversed,  // The edges from each vertex that the search passed through to a reached one.
  kInduced,    // The edges between any two reached vertices.
};

// How the levels of one search were run.
struct SearchWork {
  uint64_t edges = 0;  // The degree sum of the expanded levels.
  uint32_t push_levels = 0;
  uint32_t pull_levels = 0;
  bool on_host = false;    // A host thread ran it, and not the devices.
  uint32_t shared_by = 0;  // The searches of a batch that all this is about, if they shared passes.
  HOPWAVE_FIELDS(edges, push_levels, pull_levels, on_host, shared_by)
};

// The numbers are those of the API.
enum class ReachStatus : uint8_t {
  kReachable = 1,
  kUnreachable,
  kNotWithinDepth,  // Any miss when a depth is set.
  kTruncated,       // `max_edges` ran out, so the answer is not known.
  kUnknownVertex,
};

constexpr std::string_view NameOf(ReachStatus status) {
  constexpr std::string_view kNames[] = {"unknown",          "reachable", "unreachable",
                                         "not_within_depth", "truncated", "unknown_vertex"};
  return kNames[status <= ReachStatus::kUnknownVertex ? static_cast<size_t>(status) : 0];
}

// Likewise.
enum class IndexState {
  kNone,
  kBuilding,
  kReady,
  kStale,  // Changes have left it unable to prove a yes, a no, or either.
};

// A graph's reachability index.
struct IndexInfo {
  IndexState state = IndexState::kNone;
  uint64_t bytes = 0;
  uint64_t builds = 0;   // Since the graph was loaded or restored, and so are the next two.
  uint64_t pairs = 0;    // That were put to an index.
  uint64_t settled = 0;  // Those of them that needed no search.
  HOPWAVE_FIELDS(state, bytes, builds, pairs, settled)
};

// Likewise.
enum class ColumnRole { kIgnored, kSource, kTarget, kType, kWeight, kDirection, kColumn };

struct ColumnReport {
  std::string name;  // Valid UTF-8, from the header. Empty where there is none.
  ColumnRole role = ColumnRole::kIgnored;

  bool operator==(const ColumnReport&) const = default;
  HOPWAVE_FIELDS(name, role)
};

enum class FileFormat { kDetect, kEdgeList, kMatrixMarket, kMetis, kDimacs, kNpy, kNpz, kGraphml };

// What a reader understood of its files.
struct ReadReport {
  FileFormat format = FileFormat::kDetect;
  uint64_t parts = 0;
  bool vertex_list = false;
  uint64_t edges_read = 0;  // Before any were reversed, or dropped as repeats.

  // Of an edge list's first part that has rows.
  std::string delimiter;  // A space stands for any run of spaces and tabs.
  bool has_header = false;
  std::vector<ColumnReport> columns;  // From the left. An (E, 2) array has them too.

  // What was skipped, in all the files.
  uint64_t title_rows = 0;
  uint64_t comment_lines = 0;
  uint64_t empty_lines = 0;
  uint64_t incomplete_rows = 0;

  bool operator==(const ReadReport&) const = default;
  HOPWAVE_FIELDS(format, parts, vertex_list, edges_read, delimiter, has_header, columns, title_rows,
                 comment_lines, empty_lines, incomplete_rows)
};

struct ShardInfo {
  uint64_t vertices = 0;
  uint64_t arcs = 0;   // The out-edges that it holds.
  uint64_t bytes = 0;  // On its device, without the workspaces of searches.
  HOPWAVE_FIELDS(vertices, arcs, bytes)
};

// The memory that a load would take, on top of what is in use. No repeat is assumed dropped.
struct Estimate {
  uint64_t peak_bytes = 0;      // On the host, while it loads.
  uint64_t resident_bytes = 0;  // On the host, afterwards. CPU ranks' shards are part of both.
  uint64_t device_bytes = 0;    // On each device, with room for one search.
  uint64_t available_bytes = 0;
  bool fits = false;
  std::string refusal;  // Why not, with the numbers.
  HOPWAVE_FIELDS(peak_bytes, resident_bytes, device_bytes, available_bytes, fits, refusal)
};

struct GraphSize {
  uint64_t vertices = 0;
  uint64_t edges = 0;  // As the input lists them.
  bool undirected = false;
  bool weighted = false;
  bool typed = false;
  uint64_t id_bytes = 0;       // The mean length of string ids. 0 for integers.
  uint64_t feature_bytes = 0;  // Of one vertex's rows, in all its matrices.
  uint64_t edge_columns = 0;
  HOPWAVE_FIELDS(vertices, edges, undirected, weighted, typed, id_bytes, feature_bytes,
                 edge_columns)
};

enum class Reduce { kSum, kMean, kMul, kMin, kMax, kAssign };

struct DeviceInfo {
  std::string backend;   // "cpu" or "cuda".
  uint32_t ordinal = 0;  // The GPU's number, or the rank's among CPU ranks.
  std::string name;
  uint32_t threads = 0;  // The host threads of its rank.
  uint64_t memory_bytes = 0;
  HOPWAVE_FIELDS(backend, ordinal, name, threads, memory_bytes)
};

enum class DType { kFloat32, kFloat64, kFloat16, kBFloat16, kInt32, kInt64 };

constexpr size_t BytesOf(DType dtype) {
  constexpr size_t kBytes[] = {4, 8, 2, 2, 4, 8};
  return kBytes[static_cast<size_t>(dtype)];
}

// As NumPy and PyTorch have it.
constexpr std::string_view NameOf(DType dtype) {
  constexpr std::string_view kNames[] = {"float32",  "float64", "float16",
                                         "bfloat16", "int32",   "int64"};
  return kNames[static_cast<size_t>(dtype)];
}

}  // namespace hopwave
