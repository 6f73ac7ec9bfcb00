#include "engine/resident/vertex_set.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/resident/topology.h"

namespace hopwave {

VertexSet::VertexSet(Array<Vertex> vertices, const IdMap& absent)
    : vertices_(std::move(vertices)), absent_(absent) {
  SortDistinct(vertices_);
  vertices_.shrink_to_fit();
}

void VertexSet::FailUnknown(std::string_view name) {
  Fail(ErrorCode::kNotFound, "the graph has no vertex set {}; store it first", Quote(name));
}

bool SetBuilder::Add(const VertexId& id) {
  const Vertex vertex = topology_.TryFind(id);
  if (vertex == kNoVertex) {
    absent_.Number(id);
    return false;
  }
  vertices_.push_back(vertex);
  return true;
}

void SetBuilder::AddAll(const IdMap& ids) {
  for (uint32_t i = 0; i < ids.size(); ++i) Add(ids.IdAt(Position{i}));
}

VertexSet SetBuilder::Finish() && {
  return VertexSet(std::move(vertices_), std::move(absent_).Sort().ids);
}

void SortDistinct(Array<Vertex>& vertices) {
  std::ranges::sort(vertices);
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
}

}  // namespace hopwave
