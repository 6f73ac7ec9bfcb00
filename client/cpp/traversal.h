// What the client's searches take and return. The .proto files give each field's full meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/types.h"

namespace hopwave::client {

using hopwave::BfsOutput;
using hopwave::Direction;
using hopwave::ReachStatus;
using hopwave::SearchWork;
using hopwave::Subgraph;

// What a traversal may not use. The rules on vertices do not apply to a source.
struct Filter {
  std::vector<std::string> edge_types;  // Empty allows all.
  VertexIds avoid;                      // Never entered. Those that the graph lacks are ignored.
  std::vector<std::string> avoid_sets;  // Stored sets, likewise.
  // A vertex with more edges in the search's direction is reached, but not passed through.
  std::optional<uint64_t> max_degree;
};

struct BfsQuery {
  VertexIds sources;  // With `source_sets`, at least one. They share one frontier.
  std::optional<uint32_t> max_depth;
  Direction direction = Direction::kOut;
  BfsOutput output = BfsOutput::kLevelSizes;
  std::optional<VertexId> target;     // The search ends with the level that holds it.
  std::optional<uint64_t> max_edges;  // A budget for the degree sums of the expanded levels.
  Filter filter;
  std::vector<std::string> source_sets;  // Stored sets. A batch takes none.
  std::optional<uint64_t> max_results;   // The most vertices, nearest first, and the most edges.
  Subgraph subgraph = Subgraph::kNone;   // Any other implies BfsOutput::kDistances at least.
};

struct BfsResult {
  uint64_t reached = 0;
  std::vector<uint64_t> level_sizes;
  std::optional<uint32_t> target_distance;  // Set if the target was reached.
  bool truncated = false;                   // `max_edges` or `max_results` cut the answer short.
  double elapsed_ms = 0;                    // In the engine, without the transfer.
  SearchWork work;

  // The reached vertices, nearest first, as far as BfsOutput asks. A source is its own parent.
  VertexIds vertices;
  std::vector<uint32_t> distances;
  VertexIds parents;

  // The subgraph's edges, in any order. Each comes once, a directed one as it was loaded.
  VertexIds edge_sources;
  VertexIds edge_targets;
  std::vector<uint16_t> edge_types;  // Indexes into `type_names`. Empty if the graph has none.
  std::vector<std::string> type_names;

  uint64_t version = 0;  // Of the graph that answered.
};

// Some vertices: the union of these ids and stored sets.
struct Selection {
  VertexIds ids;
  std::vector<std::string> sets;
};

// Asks for the shortest way from any of the sources to any of the targets.
struct SetPair {
  Selection sources;
  Selection targets;
};

// Independent items: the pairs (sources[i], targets[i]), and after them the pairs of sets.
struct ReachQuery {
  VertexIds sources;
  VertexIds targets;
  std::vector<SetPair> set_pairs;
  Direction direction = Direction::kOut;
  Filter filter;
  std::optional<uint32_t> max_depth;
  std::optional<uint64_t> max_edges;  // A budget for each item, over the levels of both its ends.
  bool paths = false;

  // A stored set that every pair has on that side, in place of `sources` or of `targets`.
  std::string source_set;
  std::string target_set;

  size_t pairs() const { return (source_set.empty() ? sources : targets).size(); }
};

// A shortest path, or nothing at all where there is none.
struct ReachPath {
  VertexIds vertices;              // From source to target: one more than the hops.
  std::vector<std::string> types;  // One a hop. Empty if the graph's edges have no types.
};

// Entry i of each vector is about item i.
struct ReachResult {
  std::vector<ReachStatus> statuses;
  std::vector<int32_t> hops;     // Or -1.
  std::vector<ReachPath> paths;  // Empty unless they were asked for.
  double elapsed_ms = 0;         // In the engine, without the transfer.
  uint64_t items_on_devices = 0;
  uint64_t version = 0;
  uint64_t unknown_ids = 0;  // In the pairs of sets, where they match nothing.
};

struct Expansion {
  std::vector<uint32_t> neighbors;  // A bitset like the frontier.
  uint64_t degree_sum = 0;          // Of the frontier.
  uint64_t version = 0;
};

struct ComponentsQuery {
  Filter filter;  // A vertex that it avoids, or does not pass through, is a component by itself.
  bool omit_labels = false;
};

struct ComponentsResult {
  std::vector<uint32_t>
      labels;  // In public order. They count from 0, by each component's first vertex.
  std::vector<uint32_t> sizes;  // By label.
  double elapsed_ms = 0;
  uint64_t version = 0;
};

}  // namespace hopwave::client
