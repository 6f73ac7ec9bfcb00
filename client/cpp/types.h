// What the client library takes and returns. hopwave.proto gives each field's full meaning.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace hopwave::client {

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

enum class FileFormat { kDetect, kEdgeList, kMatrixMarket };

struct FileOptions {
  FileFormat format = FileFormat::kDetect;
  std::optional<bool> has_header;  // Whether an edge list's first row holds column names.
};

struct LoadOptions {
  bool undirected = false;   // Add each edge's reverse, then drop repeats.
  bool deduplicate = false;  // Drop repeats.
  // Called on the caller's thread after each chunk. If it throws, nothing is loaded.
  std::function<void(const LoadProgress&)> progress;
};

struct Edges {
  IdSpan sources;
  IdSpan targets;
  // Declares the vertices 0 to vertex_count - 1. Unset, they are the ids that appear.
  std::optional<uint64_t> vertex_count;
};

// Vertex v, from 0, has edges to neighbors[offsets[v]] up to neighbors[offsets[v + 1] - 1].
struct Csr {
  std::span<const uint64_t> offsets;
  std::variant<std::span<const uint32_t>, std::span<const int64_t>> neighbors;
};

struct ShardInfo {
  uint64_t vertices = 0;
  uint64_t arcs = 0;
  uint64_t bytes = 0;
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
};

struct DeviceInfo {
  std::string backend;  // "cpu" or "cuda".
  uint32_t ordinal = 0;
  std::string name;
  uint32_t threads = 0;
  uint64_t memory_bytes = 0;
};

struct ServerInfo {
  std::string version;
  std::vector<DeviceInfo> devices;  // One a rank.
  uint64_t memory_used_bytes = 0;
  uint64_t memory_limit_bytes = 0;
};

enum class Direction { kOut, kIn, kBoth };

enum class BfsOutput { kLevelSizes, kDistances, kParents };  // Each includes those before it.

struct BfsQuery {
  VertexIds sources;  // At least one. They share one frontier.
  std::optional<uint32_t> max_depth;
  Direction direction = Direction::kOut;
  BfsOutput output = BfsOutput::kLevelSizes;
  std::optional<VertexId> target;     // The search ends with the level that holds it.
  std::optional<uint64_t> max_edges;  // A budget for the degree sums of the expanded levels.
};

struct SearchWork {
  uint64_t edges = 0;
  uint32_t push_levels = 0;
  uint32_t pull_levels = 0;
};

struct BfsResult {
  uint64_t reached = 0;
  std::vector<uint64_t> level_sizes;
  std::optional<uint32_t> target_distance;  // Set if the target was reached.
  bool truncated = false;                   // `max_edges` ended the search.
  double elapsed_ms = 0;                    // In the engine, without the transfer.
  SearchWork work;

  // The reached vertices, nearest first, as far as BfsOutput asks. A source is its own parent.
  VertexIds vertices;
  std::vector<uint32_t> distances;
  VertexIds parents;
};

struct Expansion {
  std::vector<uint32_t> neighbors;  // A bitset like the frontier.
  uint64_t degree_sum = 0;          // Of the frontier.
};

}  // namespace hopwave::client
