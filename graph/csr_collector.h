// Building an EdgeList from compressed sparse rows.
#pragma once

#include <cstdint>
#include <span>

#include "base/memory.h"
#include "graph/edge_list.h"

namespace hopwave {

// Vertex v, from 0, has the out-neighbours neighbors[offsets[v]] to neighbors[offsets[v + 1] - 1].
// Both arrays arrive in order, in pieces of any size, with all the offsets first. A fault raises
// kInvalidArgument, naming its position and value, as soon as it shows. After an Error the
// collector can only be destroyed.
class CsrCollector {
 public:
  // Raises at once for more vertices than kMaxVertices, or than HostBudget() has room for.
  explicit CsrCollector(uint64_t vertex_count);

  void HoldIn(ChunkStore* store) { graph_.chunks = Chunks<Edge>(store); }  // Before the first edge.
  void AddOffsets(std::span<const uint64_t> offsets);
  void AddNeighbors(std::span<const uint32_t> neighbors);
  void AddNeighbors(std::span<const int64_t> neighbors);

  EdgeList Finish() &&;

 private:
  template <typename Id>
  void AddEdges(std::span<const Id> neighbors);
  void CheckOffsetCount(uint64_t count) const;
  void CheckNeighborCount(uint64_t count) const;

  EdgeList graph_;
  Array<uint64_t> offsets_;
  uint32_t row_ = 0;
  uint64_t neighbor_count_ = 0;
};

}  // namespace hopwave
