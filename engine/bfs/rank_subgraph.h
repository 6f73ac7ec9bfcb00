// One rank's part in listing the subgraph of a search.
#pragma once

#include <cstdint>
#include <span>

#include "engine/traversal.h"
#include "kernels/subgraph_view.h"
#include "sharding/shard.h"

namespace hopwave {

// Lists the edges of some of the scanned vertices.
struct SubgraphTask {
  Direction direction;
  std::span<const Word> types;
  SubgraphView subgraph;  // Its pointers are to the host.

  SortedVertices vertices;
  std::span<const uint64_t> offsets;  // The sums of their degrees, from 0 to the total.
  std::span<SubgraphEdge> edges;      // A rank writes from the offset of its first vertex on,
  std::span<IndexRange> written;      // and says where, by rank.
};

// Each does the rank's own vertices.
void CountEdgesOnRank(Rank& rank, const Shard& shard, Direction direction, SortedVertices vertices,
                      std::span<uint64_t> degrees);
void ListSubgraphOnRank(Rank& rank, const Shard& shard, const SubgraphTask& task);

}  // namespace hopwave
