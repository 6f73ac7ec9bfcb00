// From the ids and names in a query to internal numbers. Used again, these allocate only to grow.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/resident/vertex_set.h"

namespace hopwave {

class Graph;

// Ascending and distinct.
using SortedVertices = std::span<const Vertex>;

inline bool Holds(SortedVertices vertices, Vertex vertex) {
  return std::ranges::binary_search(vertices, vertex);
}

// The part of `vertices` in [base, base + rows).
inline SortedVertices Within(SortedVertices vertices, Vertex base, uint32_t rows) {
  return {std::ranges::lower_bound(vertices, base),
          std::ranges::lower_bound(vertices, base + rows)};
}

// The union of a few lists. Asking it about a vertex costs next to nothing, unlike merging them.
struct VertexUnion {
  std::span<const SortedVertices> parts;

  bool Holds(Vertex vertex) const {
    return std::ranges::any_of(parts,
                               [=](SortedVertices part) { return hopwave::Holds(part, vertex); });
  }
};

// The union of some ids and stored sets. A large set is neither copied nor read until Merged() is.
class Selected {
 public:
  struct Unknown {
    uint64_t count = 0;
    std::optional<VertexId> first;
  };

  // Leaves out ids that the graph lacks. Raises kInvalidArgument for one that names a set or
  // misspells a vertex, and kNotFound for a set.
  Unknown Assign(const Graph& graph, const IdColumn& ids, std::span<const std::string> sets);
  void Assign(SortedVertices borrowed);

  VertexUnion view() const { return {parts_}; }
  size_t most_size() const;
  SortedVertices Merged();

  // Lets go of the stored sets.
  void Release() { sets_.clear(); }

 private:
  Array<Vertex> listed_;
  std::vector<std::shared_ptr<const VertexSet>> sets_;
  std::vector<SortedVertices> parts_;  // None is empty.
  Array<Vertex> merged_;
};

// `vertices` but for those in `others`. The result borrows from `vertices` or from `storage`.
SortedVertices Without(SortedVertices vertices, VertexUnion others, Array<Vertex>& storage);

}  // namespace hopwave
