// Whether some vertices reach others, in how many hops, and by which path.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/checkpoint.h"
#include "engine/traversal/spec.h"

namespace hopwave {

using Selection = BasicSelection<IdColumn>;
using ReachQuery = BasicReachQuery<IdColumn>;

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

// Raises kNotFound for an unknown edge type or vertex set. Small searches run on host threads.
void Reach(const Graph& graph, const ReachQuery& query, ReachResult& result,
           Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
