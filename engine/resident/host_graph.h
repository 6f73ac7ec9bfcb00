// All the ranks' edges, as a host thread reads them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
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
  // The same rows, with other changes.
  HostRows(const HostRows& built, std::span<const ShardEdges> shards, Direction direction);

  Row operator[](Vertex vertex) const {
    if (vertex < rows_) return {by_rank_.front(), vertex};  // A lone rank never divides.
    return {by_rank_[vertex / rows_], vertex % rows_};
  }

  uint64_t Degree(Vertex vertex) const {
    return degrees_[vertex] < UINT8_MAX && !changed_ ? degrees_[vertex] : ReadDegree(vertex);
  }

  void PrefetchDegree(Vertex vertex) const { Prefetch(&degrees_[vertex]); }

 private:
  uint64_t ReadDegree(Vertex vertex) const;

  uint32_t rows_;
  std::vector<Edges> by_rank_;

  // By vertex, up to UINT8_MAX. A search wants the degrees of far more vertices than it expands,
  // and these miss the cache less often than the offsets, which are eight times the size.
  std::shared_ptr<const Array<uint8_t>> built_degrees_;
  const uint8_t* degrees_;
  bool changed_ = false;
};

class HostGraph {
 public:
  HostGraph(std::span<const ShardEdges> shards, uint32_t rows);
  // `changes` are by rank, and then by side.
  HostGraph(const HostGraph& built, std::span<const std::array<RowChanges, 2>> changes);

  const HostRows& Along(Direction direction) const {
    return by_direction_[static_cast<size_t>(direction) % by_direction_.size()];
  }

 private:
  std::vector<ShardEdges> shards_;
  std::vector<HostRows> by_direction_;  // An undirected graph has one for all.
};

}  // namespace hopwave
