#include "graph/vertex_collector.h"

#include <utility>

#include "base/fail.h"
#include "graph/names.h"

namespace hopwave {

void VertexCollector::Add(const IdColumn& ids) {
  const auto add_all = [this](auto column) {
    for (const auto id : column) AddVertex(id);
  };
  InContext([&] { std::visit(add_all, ids); }, "vertex {}", size_);
}

uint32_t VertexCollector::AddVertex(const VertexId& id, Repeats repeats) {
  const uint32_t index = interner_.Number(id);
  if (index == size_) return size_++;
  if (repeats == Repeats::kSkip) return index;
  Fail(ErrorCode::kInvalidArgument, "the id {} is listed twice; list each vertex once",
       QuoteId(CheckedId(id)));
}

IdMap VertexCollector::Finish() && {
  const SortedIds sorted = std::move(interner_).Sort();
  return sorted.ids.Reordered(sorted.positions);
}

}  // namespace hopwave
