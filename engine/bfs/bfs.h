// What callers ask of the engine, and what they get back.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/memory.h"
#include "engine/result_memory.h"
#include "graph/edge_list.h"
#include "graph/id_map.h"
#include "sharding/direction.h"

namespace hopwave {

struct LoadOptions {
  bool undirected = false;   // Have each edge run both ways. Without weights, drop repeats.
  bool deduplicate = false;  // Drop repeats.
  bool staged = false;       // Leave the active version serving until this one is activated.
  bool fresh = false;        // Keep none of the name's features and vertex sets.
};

enum class BfsOutput { kLevelSizes, kDistances, kParents };  // Each includes those before it.

enum class Subgraph {
  kNone,
  kTraversed,  // The edges from each vertex that the search passed through to a reached one.
  kInduced,    // The edges between any two reached vertices.
};

// What a traversal may not use. The rules on vertices do not apply to a source.
struct Filter {
  std::vector<std::string> edge_types;  // Empty allows all.
  IdColumn avoid;                       // Never entered. Those that the graph lacks are ignored.
  std::vector<std::string> avoid_sets;
  // A vertex with more edges in the search's direction is reached, but not passed through.
  std::optional<uint64_t> max_degree;
};

struct BfsQuery {
  IdColumn sources;  // With `source_sets`, at least one. They share one frontier.
  Direction direction = Direction::kOut;
  BfsOutput output = BfsOutput::kLevelSizes;
  std::optional<uint32_t> max_depth;
  // The search ends with the level that holds this vertex.
  std::optional<VertexId> target;
  // The search ends, truncated, rather than let the degree sums of the levels that it expands add
  // up to more than this. An induced subgraph is cut short by the same sum over all its vertices.
  std::optional<uint64_t> max_edges;
  Filter filter;
  std::vector<std::string> source_sets;
  // The result is cut to this many vertices, nearest first, and to this many edges.
  std::optional<uint64_t> max_results;
  Subgraph subgraph = Subgraph::kNone;  // Any other implies BfsOutput::kDistances at least.
};

// How the levels of one search were run.
struct SearchWork {
  uint64_t edges = 0;  // The degree sum of the expanded levels.
  uint32_t push_levels = 0;
  uint32_t pull_levels = 0;
  bool on_host = false;
  uint32_t shared_by = 0;  // The searches of a batch that all this is about, if they shared passes.
};

// The memory behind an IdColumn of a result.
struct ColumnStorage {
  Array<Label> labels;
  IdStorage ids;

  IdColumn Resolve(const IdMap& map) { return map.Resolve(labels, ids); }
};

// A result that is used again keeps its memory, so a warm search allocates nothing.
struct BfsResult {
  std::vector<uint64_t> level_sizes;
  std::optional<uint32_t> target_distance;  // Set if the target was reached.
  bool truncated = false;
  SearchWork work;
  std::chrono::nanoseconds elapsed{};  // From the start of the search until this was ready.

  // The reached vertices, nearest first and in any order within a level, as far as BfsOutput asks
  // for them. The columns borrow from this result and from the graph.
  IdColumn vertices;
  std::span<const uint32_t> distances;
  IdColumn parents;

  // The subgraph's edges, in any order. Each comes once, and points as it was loaded.
  IdColumn edge_sources;
  IdColumn edge_targets;
  Array<EdgeType> edge_types;  // Empty if the graph has none.

  ResultMemory memory;
  IdStorage vertex_ids;
  IdStorage parent_ids;
  ColumnStorage edge_source_storage;
  ColumnStorage edge_target_storage;
};

// Takes the result of the search from sources[item], which lasts until it returns. It is null if
// the graph has no such vertex.
using BatchSink = absl::FunctionRef<void(size_t item, const BfsResult* result)>;

// Some vertices: the union of these ids and stored sets. An id that the graph lacks matches
// nothing.
struct Selection {
  IdColumn ids;
  std::vector<std::string> sets;
};

struct SetPair {
  Selection sources;
  Selection targets;
};

// Independent items: the pairs (sources[i], targets[i]), and after them the pairs of sets.
struct ReachQuery {
  IdColumn sources;
  IdColumn targets;
  std::vector<SetPair> set_pairs;
  Direction direction = Direction::kOut;
  Filter filter;
  std::optional<uint32_t> max_depth;
  std::optional<uint64_t> max_edges;  // For each item, over the levels of both its ends.
  bool paths = false;

  // A stored set that every pair has on that side, in place of `sources` or of `targets`.
  std::string source_set;
  std::string target_set;

  size_t pairs() const { return SizeOf(source_set.empty() ? sources : targets); }
};

// The numbers are those of the API.
enum class ReachStatus : uint8_t {
  kReachable = 1,
  kUnreachable,
  kNotWithinDepth,  // Any miss when a depth is set.
  kTruncated,
  kUnknownVertex,
};

struct ReachResult {
  Array<ReachStatus> statuses;
  Array<int32_t> hops;  // Or -1.

  // The paths of the reachable items, end to end: hops + 1 vertices each and, if the graph has
  // them, `hops` types. The column borrows from this result and from the graph.
  IdColumn path_vertices;
  Array<EdgeType> path_types;

  uint64_t unknown_ids = 0;  // In the pairs of sets.
  uint64_t items_on_devices = 0;
  uint64_t items_sharing_launches = 0;  // Those of them that did not need every rank.
  std::chrono::nanoseconds elapsed{};
  ColumnStorage path_storage;
};

}  // namespace hopwave
