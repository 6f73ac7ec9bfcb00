#include "engine/resident/host_graph.h"

#include <algorithm>

namespace hopwave {

HostRows::HostRows(std::span<const ShardEdges> shards, uint32_t rows, Direction direction)
    : rows_(rows), degrees_(shards.size() * rows) {
  uint8_t* degree = degrees_.data();
  for (const ShardEdges& shard : shards) {
    const Edges edges = by_rank_.emplace_back(shard.Along(direction));
    for (uint32_t row = 0; row < rows; ++row) {
      *degree++ = static_cast<uint8_t>(std::min<uint64_t>(edges.Degree(row), UINT8_MAX));
    }
  }
}

HostGraph::HostGraph(std::span<const ShardEdges> shards, uint32_t rows) {
  for (const Direction direction : {Direction::kOut, Direction::kIn, Direction::kBoth}) {
    by_direction_.emplace_back(shards, rows, direction);
    if (shards.front().undirected) break;
  }
}

}  // namespace hopwave
