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

#include <array>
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

  // If the caller gave room and it was used: the bytes of `vertices` and of `parents`. There are
  // then no `distances`, which follow from the sizes of the levels.
  std::array<Array<std::byte>, 2> wide;

  void Release() { wide = {}; }

  ResultColumns columns;
  IdStorage vertex_ids;
  IdStorage parent_ids;
  ColumnStorage edge_source_storage;
  ColumnStorage edge_target_storage;
  ColumnStorage walked;  // The vertices of a search that ran under a rule on walks.
};

// Writes the distances of levels of these `sizes`, unless the column is empty. If it holds those of
// levels of `old_sizes`, the entries that are the same in both are left.
void FillDistances(std::span<const uint64_t> sizes, std::span<uint32_t> distances,
                   std::span<const uint64_t> old_sizes = {});

// Takes the result of the search from sources[item], which lasts until it returns. It is null if
// the graph has no such vertex.
using BatchSink = absl::FunctionRef<void(size_t item, const BfsResult* result)>;

// Raises kNotFound for an unknown source, target, edge type or vertex set. With `wide_room`, the
// ranks write integer ids straight into it as int64, where they can. It may decline, with no bytes.
void Bfs(const Graph& graph, const BfsQuery& query, BfsResult& result,
         Checkpoint checkpoint = NeverStop, const ResultRoom& wide_room = {});

// One independent search for each of query.sources, answered in any order.
void BfsBatch(const Graph& graph, const BfsQuery& query, BatchSink sink,
              Checkpoint checkpoint = NeverStop);

// One step along out-edges, with no visited set. Both bitsets are in public order, with
// ceil(vertices / 32) words. Returns the degree sum of `frontier`.
uint64_t ExpandFrontier(const Graph& graph, std::span<const uint32_t> frontier,
                        Array<uint32_t>& neighbors, Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
