#include "engine/vertex_set.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {

VertexSet::VertexSet(Array<Vertex> vertices) : vertices_(std::move(vertices)) {
  SortDistinct(vertices_);
  vertices_.shrink_to_fit();
}

void VertexSet::FailUnknown(std::string_view name) {
  Fail(ErrorCode::kNotFound, "the graph has no vertex set {}; store it first", Quote(name));
}

void SortDistinct(Array<Vertex>& vertices) {
  std::ranges::sort(vertices);
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
}

}  // namespace hopwave
