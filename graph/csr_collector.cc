#include "graph/csr_collector.h"

#include <utility>

#include "base/fail.h"

namespace hopwave {

CsrCollector::CsrCollector(uint64_t vertex_count)
    : graph_{.ids = IdMap::Declared(0, vertex_count)} {
  offsets_.reserve(vertex_count + 1);
}

void CsrCollector::AddOffsets(std::span<const uint64_t> offsets) {
  const uint64_t count = offsets_.size() + offsets.size();
  if (count > graph_.ids.size()) CheckOffsetCount(count);
  for (const uint64_t offset : offsets) {
    if (offsets_.empty() && offset != 0) {
      Fail(ErrorCode::kInvalidArgument, "offsets[0] is {}; offsets must start at 0", offset);
    }
    if (!offsets_.empty() && offset < offsets_.back()) {
      Fail(ErrorCode::kInvalidArgument,
           "offsets[{}] is {}, below the {} before it; offsets must never fall", offsets_.size(),
           offset, offsets_.back());
    }
    offsets_.push_back(offset);
  }
}

template <typename Id>
void CsrCollector::AddEdges(std::span<const Id> neighbors) {
  if (neighbors.empty()) return;
  CheckOffsetCount(offsets_.size());
  const uint64_t count = neighbor_count_ + neighbors.size();
  if (count > offsets_.back()) CheckNeighborCount(count);
  for (const Id neighbor : neighbors) {
    if (static_cast<uint64_t>(neighbor) >= graph_.ids.size()) {
      Fail(ErrorCode::kInvalidArgument,
           "neighbors[{}] is {}, which is out of range: {} vertices are declared, with ids from 0; "
           "correct the id or the vertex count",
           neighbor_count_, neighbor, graph_.ids.size());
    }
    while (offsets_[row_ + 1] == neighbor_count_) ++row_;
    graph_.chunks.Append(Edge{row_, static_cast<uint32_t>(neighbor)});
    ++neighbor_count_;
  }
}

void CsrCollector::AddNeighbors(std::span<const uint32_t> neighbors) { AddEdges(neighbors); }

void CsrCollector::AddNeighbors(std::span<const int64_t> neighbors) { AddEdges(neighbors); }

EdgeList CsrCollector::Finish() && {
  CheckOffsetCount(offsets_.size());
  CheckNeighborCount(neighbor_count_);
  offsets_ = Array<uint64_t>();
  return std::move(graph_);
}

void CsrCollector::CheckOffsetCount(uint64_t count) const {
  const uint64_t needed = uint64_t{graph_.ids.size()} + 1;
  if (count == needed) return;
  Fail(ErrorCode::kInvalidArgument,
       "{} vertices need {} offsets, but {} came; send exactly that many, before any neighbour",
       graph_.ids.size(), needed, count);
}

void CsrCollector::CheckNeighborCount(uint64_t count) const {
  if (count == offsets_.back()) return;
  Fail(ErrorCode::kInvalidArgument,
       "offsets[{}] is {}, but {} neighbours came; the last offset must be their number",
       offsets_.size() - 1, offsets_.back(), count);
}

}  // namespace hopwave
