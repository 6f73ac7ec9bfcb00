// All the ranks' edges, as a host thread reads them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sharding/direction.h"

namespace hopwave {

// The edges that lead one way.
class HostRows {
 public:
  struct Row {
    const Edges& edges;
    uint32_t index;
  };

  HostRows(std::span<const ShardEdges> shards, uint32_t rows, Direction direction) : rows_(rows) {
    for (const ShardEdges& shard : shards) by_rank_.push_back(shard.Along(direction));
  }

  Row operator[](Vertex vertex) const {
    if (vertex < rows_) return {by_rank_.front(), vertex};  // A lone rank never divides.
    return {by_rank_[vertex / rows_], vertex % rows_};
  }

  uint64_t Degree(Vertex vertex) const {
    const Row row = (*this)[vertex];
    return row.edges.Degree(row.index);
  }

 private:
  uint32_t rows_;
  std::vector<Edges> by_rank_;
};

class HostGraph {
 public:
  HostGraph(std::span<const ShardEdges> shards, uint32_t rows)
      : by_direction_{HostRows(shards, rows, Direction::kOut),
                      HostRows(shards, rows, Direction::kIn),
                      HostRows(shards, rows, Direction::kBoth)} {}

  const HostRows& Along(Direction direction) const {
    return by_direction_[static_cast<size_t>(direction)];
  }

 private:
  std::array<HostRows, 3> by_direction_;
};

}  // namespace hopwave
