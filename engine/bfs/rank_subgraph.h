// The job that lists the subgraph of a search. Each rank does its own vertices.
#pragma once

#include <cstdint>
#include <span>

#include "engine/resident/rank_shard.h"
#include "engine/runtime/job.h"
#include "engine/traversal/filter.h"

namespace hopwave {

// Lists the edges of some of the scanned vertices.
struct ListEdges {
  ShardRef shards;
  Direction direction;
  CompiledFilter filter;
  SubgraphView subgraph;  // Its pointers are to the host.

  SortedVertices vertices;
  std::span<const uint64_t> offsets;  // The sums of their degrees, from 0 to the total.
  std::span<SubgraphEdge> edges;      // A rank writes from the offset of its first vertex on,
  std::span<IndexRange> written;      // and says where, by rank.

  void Run(RankWorker& worker) const;
  void List(Routes& routes);
};

}  // namespace hopwave
