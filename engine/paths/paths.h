// Paths by the values and the types of their edges: in time order, by a pattern, at least cost, and
// all of them. docs/paths.md gives their meaning.
//
// Each search keeps its state on its caller's thread, and gets its arcs from an ArcReader. All
// raise kNotFound for an unknown vertex, set, type or column, and kInvalidArgument for an unsound
// query.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <optional>
#include <vector>

#include "base/checkpoint.h"
#include "engine/traversal/pairs.h"

namespace hopwave {

using PathsQuery = BasicPathsQuery<IdColumn, VertexId>;
using CheapestQuery = BasicCheapestQuery<IdColumn>;

// The vertices at which a walk may end, nearest first. Under a pattern, a level may have none.
struct WalkEnds {
  Array<Label> vertices;
  std::vector<uint64_t> level_sizes;
  std::optional<uint32_t> target_distance;
  bool truncated = false;
  SearchWork work;
};

// For a query whose filter rules walks. With `each`, there is a search for each source, and `ends`
// are null for one that the graph lacks.
void FindWalkEnds(const Graph& graph, const BasicBfsQuery<IdColumn, VertexId>& query, bool each,
                  absl::FunctionRef<void(size_t item, WalkEnds* ends)> sink, Checkpoint checkpoint);

// For a query that has a cost, or whose filter rules walks.
void ReachByValues(const Graph& graph, const ReachQuery& query, ReachResult& result,
                   Checkpoint checkpoint);

// For any other, once `result` has its paths: picks an edge for each hop, and adds their columns.
void AddPathColumns(const Graph& graph, const ReachQuery& query, ReachResult& result,
                    Checkpoint checkpoint);

// Each path is an item of `result`, shortest first.
void ListPaths(const Graph& graph, const PathsQuery& query, ReachResult& result,
               Checkpoint checkpoint = NeverStop);

// By rising cost, and then in one order on every back end.
struct CheapestResult {
  Array<Label> vertices;
  Array<double> costs;
  Array<Label> parents;  // If they were asked for. A source is its own.
  bool truncated = false;
  bool on_host = false;
  std::chrono::nanoseconds elapsed{};
};

CheapestResult Cheapest(const Graph& graph, const CheapestQuery& query,
                        Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
