// What a sample comes with, laid out in one block, as SamplePart describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/neighborhood/neighborhood.h"

namespace hopwave {

struct PartsQuery {
  struct Wanted {
    std::string name;
    uint32_t group = 0;
  };

  std::vector<Wanted> columns;
  std::vector<Wanted> features;
  std::optional<uint32_t> group_shift;
  ResultRoom room;
};

// The numbers are those of the API.
enum class PartKind {
  kTypes,
  kBatch,
  kFeatures,
  kColumn,
  kNodes,
  kEdgeIndex,
  kNodeCounts,
  kEdgeCounts
};

struct SamplePart {
  PartKind kind;
  std::string name;
  uint32_t group;
  DType dtype;
  Shape shape;
  uint64_t offset = 0;
  ColumnKind column_kind = ColumnKind::kInt64;
};

struct SampleParts {
  std::vector<SamplePart> parts;
  std::optional<Tensor> block;  // If there are any.
  std::vector<ColumnValues> texts;
};

// Raises what PartsOf() would before it reads any node.
void CheckParts(const Graph& graph, const PartsQuery& query, Checkpoint checkpoint);

// The neighbourhood names its arcs if the graph has types or the query columns.
SampleParts PartsOf(const Neighborhood& around, size_t hops, const PartsQuery& query,
                    Checkpoint checkpoint);

// Calls visit(entry, from, to) with each edge's nodes, the way round that the graph has it.
void ForEachSampledEdge(const Neighborhood& around, auto visit) {
  const HostEdges& edges = around.edges();
  const std::span<const uint32_t> others = around.source_nodes();
  const Direction direction = around.rules().direction;
  const bool undirected = around.guests().graph().info().undirected;
  for (uint32_t node = 0; node < edges.lists(); ++node) {
    for (uint64_t entry = edges.offsets[node]; entry < edges.offsets[node + 1]; ++entry) {
      const bool leaves =
          direction == Direction::kOut ||
          (direction == Direction::kBoth && !undirected && edges.arcs[entry].side == Side::kOut);
      visit(entry, leaves ? node : others[entry], leaves ? others[entry] : node);
    }
  }
}

}  // namespace hopwave
