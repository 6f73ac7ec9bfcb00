// A rank's edges, where any host thread can read them.
#pragma once

#include <array>

#include "sharding/shard.h"

namespace hopwave {

// A CPU's shard is its own copy, and must outlive this. A GPU's is copied, but for what only pulls
// and aggregations read.
class HostShard {
 public:
  HostShard(Device& device, const Shard& shard);
  HostShard(const HostShard&) = delete;
  HostShard& operator=(const HostShard&) = delete;

  const ShardEdges& edges() const { return edges_; }

  // Follows DeviceCsr::SetWeightColumn(), for the same cells.
  void SetWeightColumn(size_t csr, std::span<const Cell> cells);

 private:
  struct Copy {
    Adjacency Fetch(Device& device, const DeviceCsr& csr, uint32_t rows);

    Array<uint64_t> offsets;
    Array<Vertex> neighbors;
    Array<EdgeType> types;
    std::vector<Array<Cell>> columns;
    std::vector<const Cell*> table;  // Empty unless this copy is in use.
  };

  std::array<Copy, 2> copies_;
  ShardEdges edges_;
};

}  // namespace hopwave
