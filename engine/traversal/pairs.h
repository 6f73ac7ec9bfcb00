// Questions about pairs of vertices, and their answers, whichever query finds them.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "base/fail.h"
#include "engine/traversal/spec.h"

namespace hopwave {

using Selection = BasicSelection<IdColumn>;
using ReachQuery = BasicReachQuery<IdColumn>;

// One column's values for the edges of some paths. Its type lasts as long as the graph.
struct PathColumn {
  std::string name;
  const ColumnType* type;
  Array<Cell> cells;
};

// A result that is used again keeps its memory.
struct ReachResult {
  void Clear() {
    statuses.clear();
    hops.clear();
    costs.clear();
    path_storage.labels.clear();
    path_types.clear();
    path_columns.clear();
    unknown_ids = items_on_devices = items_sharing_launches = 0;
    truncated = false;
  }

  Array<ReachStatus> statuses;
  Array<int32_t> hops;  // Or -1. Empty if they were not asked for.
  Array<double> costs;  // If the query has one. Infinite where there is no path.

  // The paths of the reachable items, end to end: hops + 1 vertices each and, if the graph has
  // them, `hops` types. The column borrows from this result and from the graph.
  IdColumn path_vertices;
  Array<EdgeType> path_types;
  std::vector<PathColumn> path_columns;

  bool truncated = false;    // Of a list of all paths, which has an item for each.
  uint64_t unknown_ids = 0;  // In the pairs of sets.
  uint64_t items_on_devices = 0;
  uint64_t items_sharing_launches = 0;  // Those of them that did not need every rank.
  std::chrono::nanoseconds elapsed{};

  ColumnStorage path_storage;
};

// Raises kInvalidArgument unless each pair has one source and one target, and paths have hops.
inline void CheckPairs(const ReachQuery& query) {
  if (!query.hops && query.lists_paths()) {
    Fail(ErrorCode::kInvalidArgument,
         "paths and their columns come with hops; ask for both or neither");
  }
  const bool from_set = !query.source_set.empty();
  const bool to_set = !query.target_set.empty();
  if ((from_set && (to_set || SizeOf(query.sources) > 0)) ||
      (to_set && SizeOf(query.targets) > 0)) {
    Fail(ErrorCode::kInvalidArgument,
         "a set takes the place of the ids on one side of the pairs; give ids for the other alone");
  }
  if (!from_set && !to_set && SizeOf(query.sources) != SizeOf(query.targets)) {
    Fail(ErrorCode::kInvalidArgument,
         "there are {} sources but {} targets; give one of each a pair", SizeOf(query.sources),
         SizeOf(query.targets));
  }
}

}  // namespace hopwave
