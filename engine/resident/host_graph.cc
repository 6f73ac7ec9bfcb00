#include "engine/resident/host_graph.h"

#include <algorithm>

namespace hopwave {

HostRows::HostRows(std::span<const ShardEdges> shards, uint32_t rows, Direction direction)
    : rows_(rows) {
  const auto degrees = std::make_shared<Array<uint8_t>>(shards.size() * rows);
  built_degrees_ = degrees;
  degrees_ = degrees->data();
  uint8_t* degree = degrees->data();
  for (const ShardEdges& shard : shards) {
    const Edges edges = by_rank_.emplace_back(shard.Along(direction));
    for (uint32_t row = 0; row < rows; ++row) {
      *degree++ = static_cast<uint8_t>(std::min<uint64_t>(edges.Degree(row), UINT8_MAX));
    }
  }
}

HostRows::HostRows(const HostRows& built, std::span<const ShardEdges> shards, Direction direction)
    : rows_(built.rows_),
      built_degrees_(built.built_degrees_),
      degrees_(built.degrees_),
      changed_(true) {
  for (const ShardEdges& shard : shards) by_rank_.push_back(shard.Along(direction));
}

uint64_t HostRows::ReadDegree(Vertex vertex) const {
  const auto [edges, row] = (*this)[vertex];
  const Word changed =
      edges.side[0].changes.Among(row) | edges.side[edges.sides - 1].changes.Among(row);
  const bool known = degrees_[vertex] < UINT8_MAX && (changed & BitOf(row)) == 0;
  return known ? degrees_[vertex] : edges.Degree(row);
}

HostGraph::HostGraph(const HostGraph& built, std::span<const std::array<RowChanges, 2>> changes)
    : shards_(built.shards_) {
  for (size_t rank = 0; rank < shards_.size(); ++rank) {
    shards_[rank].out.changes = changes[rank][0];
    shards_[rank].in.changes = changes[rank][1];
  }
  for (const HostRows& rows : built.by_direction_) {
    by_direction_.emplace_back(rows, shards_, static_cast<Direction>(by_direction_.size()));
  }
}

HostGraph::HostGraph(std::span<const ShardEdges> shards, uint32_t rows)
    : shards_(shards.begin(), shards.end()) {
  for (const Direction direction : {Direction::kOut, Direction::kIn, Direction::kBoth}) {
    by_direction_.emplace_back(shards, rows, direction);
    if (shards.front().undirected) break;
  }
}

}  // namespace hopwave
