// All the ranks' edges, as a host thread reads them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/memory.h"
#include "base/prefetch.h"
#include "sharding/direction.h"

namespace hopwave {

// The edges that lead one way.
class HostRows {
 public:
  struct Row {
    const Edges& edges;
    uint32_t index;
  };

  HostRows(std::span<const ShardEdges> shards, uint32_t rows, Direction direction);

  Row operator[](Vertex vertex) const {
    if (vertex < rows_) return {by_rank_.front(), vertex};  // A lone rank never divides.
    return {by_rank_[vertex / rows_], vertex % rows_};
  }

  uint64_t Degree(Vertex vertex) const {
    if (degrees_[vertex] < UINT8_MAX) return degrees_[vertex];
    const Row row = (*this)[vertex];
    return row.edges.Degree(row.index);
  }

  void PrefetchDegree(Vertex vertex) const { Prefetch(&degrees_[vertex]); }

 private:
  uint32_t rows_;
  std::vector<Edges> by_rank_;

  // By vertex, up to UINT8_MAX. A search wants the degrees of far more vertices than it expands,
  // and these miss the cache less often than the offsets, which are eight times the size.
  Array<uint8_t> degrees_;
};

class HostGraph {
 public:
  HostGraph(std::span<const ShardEdges> shards, uint32_t rows);

  const HostRows& Along(Direction direction) const {
    return by_direction_[static_cast<size_t>(direction) % by_direction_.size()];
  }

 private:
  std::vector<HostRows> by_direction_;  // An undirected graph has one for all.
};

}  // namespace hopwave
