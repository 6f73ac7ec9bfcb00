// What the client's searches take and return. The .proto files give each field's full meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/queries.h"
#include "client/cpp/types.h"

namespace hopwave::client {

using hopwave::BfsOutput;
using hopwave::Comparison;
using hopwave::Condition;
using hopwave::Direction;
using hopwave::ReachStatus;
using hopwave::SearchWork;
using hopwave::Subgraph;

using Filter = BasicFilter<VertexIds>;
using BfsQuery = BasicBfsQuery<VertexIds, VertexId>;
using Selection = BasicSelection<VertexIds>;
using SetPair = BasicSetPair<VertexIds>;
using ReachQuery = BasicReachQuery<VertexIds>;
using PathsQuery = BasicPathsQuery<VertexIds, VertexId>;
using CheapestQuery = BasicCheapestQuery<VertexIds>;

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

// A path, or nothing at all where there is none.
struct ReachPath {
  VertexIds vertices;                 // From source to target: one more than the hops.
  std::vector<std::string> types;     // One a hop. Empty if the graph's edges have no types.
  std::vector<ColumnValues> columns;  // Those that were asked for, each with one value a hop.
};

// Entry i of each vector is about item i.
struct ReachResult {
  std::vector<ReachStatus> statuses;
  std::vector<int32_t> hops;     // Or -1. Empty if they were not asked for.
  std::vector<ReachPath> paths;  // Empty unless they were asked for.
  double elapsed_ms = 0;         // In the engine, without the transfer.
  uint64_t items_on_devices = 0;
  uint64_t version = 0;
  uint64_t unknown_ids = 0;   // In the pairs of sets, where they match nothing.
  std::vector<double> costs;  // If the query has one. Infinite where there is no path.
};

struct PathsResult {
  std::vector<ReachPath> paths;  // Shortest first.
  bool truncated = false;        // A budget may have left some out.
  bool on_host = false;
  double elapsed_ms = 0;
  uint64_t version = 0;
};

// By rising cost.
struct CheapestResult {
  VertexIds vertices;
  std::vector<double> costs;
  VertexIds parents;  // If they were asked for. A source is its own.
  bool truncated = false;
  bool on_host = false;
  double elapsed_ms = 0;
  uint64_t version = 0;
};

struct Expansion {
  std::vector<uint32_t> neighbors;  // A bitset like the frontier.
  uint64_t degree_sum = 0;          // Of the frontier.
  uint64_t version = 0;
};

struct ComponentsQuery {
  Filter filter;  // A vertex that it avoids, or does not pass through, is a component by itself.
  bool omit_labels = false;
  bool strong = false;  // Which vertices reach each other, and not only which are joined.
};

struct ComponentsResult {
  std::vector<uint32_t>
      labels;  // In public order. They count from 0, by each component's first vertex.
  std::vector<uint32_t> sizes;  // By label.
  bool strong = false;
  double elapsed_ms = 0;
  uint64_t version = 0;
};

}  // namespace hopwave::client
