// A named set of vertices that is stored with a graph.
#pragma once

#include <span>
#include <string_view>

#include "base/memory.h"
#include "kernels/search_view.h"

namespace hopwave {

// Immutable.
class VertexSet {
 public:
  // In any order, and with any repeats.
  explicit VertexSet(Array<Vertex> vertices);

  // Ascending and distinct.
  std::span<const Vertex> vertices() const { return vertices_; }

  [[noreturn]] static void FailUnknown(std::string_view name);

 private:
  Array<Vertex> vertices_;
};

// Makes `vertices` ascending and distinct.
void SortDistinct(Array<Vertex>& vertices);

}  // namespace hopwave
