// Breadth-first searches: what callers ask, and what they get back. A small search runs on the
// caller's thread, and does not wait for the devices.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/checkpoint.h"
#include "engine/bfs/result_columns.h"
#include "engine/traversal/spec.h"

namespace hopwave {

using BfsQuery = BasicBfsQuery<IdColumn, VertexId>;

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

  ResultColumns columns;
  IdStorage vertex_ids;
  IdStorage parent_ids;
  ColumnStorage edge_source_storage;
  ColumnStorage edge_target_storage;
};

// Takes the result of the search from sources[item], which lasts until it returns. It is null if
// the graph has no such vertex.
using BatchSink = absl::FunctionRef<void(size_t item, const BfsResult* result)>;

// Raises kNotFound for an unknown source, target, edge type or vertex set.
void Bfs(const Graph& graph, const BfsQuery& query, BfsResult& result,
         Checkpoint checkpoint = NeverStop);

// One independent search for each of query.sources, answered in any order.
void BfsBatch(const Graph& graph, const BfsQuery& query, BatchSink sink,
              Checkpoint checkpoint = NeverStop);

// One step along out-edges, with no visited set. Both bitsets are in public order, with
// ceil(vertices / 32) words. Returns the degree sum of `frontier`.
uint64_t ExpandFrontier(const Graph& graph, std::span<const uint32_t> frontier,
                        Array<uint32_t>& neighbors, Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
