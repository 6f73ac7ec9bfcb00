// From the ids and names in a query to internal numbers. Used again, these allocate only to grow.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/resident/vertex_column.h"
#include "engine/resident/vertex_set.h"
#include "kernels/walk/edge_filter.h"
#include "kernels/walk/ownership.h"

namespace hopwave {

class Graph;
class Topology;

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

// A condition on a vertex column.
struct VertexTest {
  std::shared_ptr<const VertexColumn> column;
  std::vector<Cell> bounds;  // As InRanges() takes them.

  bool Fails(Vertex vertex) const {
    return !InRanges((*column)[vertex], bounds.data(), static_cast<uint32_t>(bounds.size() / 2));
  }
};

// The union of a few lists, and of the vertices that fail a test. Asking it about a vertex costs
// next to nothing, unlike merging them.
struct VertexUnion {
  std::span<const SortedVertices> parts;
  std::span<const VertexTest> tests;

  bool empty() const { return parts.empty() && tests.empty(); }

  bool Holds(Vertex vertex) const {
    return std::ranges::any_of(parts,
                               [=](SortedVertices part) { return hopwave::Holds(part, vertex); }) ||
           std::ranges::any_of(tests, [=](const VertexTest& test) { return test.Fails(vertex); });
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

  // After an Assign(): adds the vertices that fail a condition. Raises as RangesOf() does, and
  // kNotFound for a column.
  void AddFailing(const Graph& graph, std::span<const Condition> conditions);

  VertexUnion view() const { return {parts_, tests_}; }
  size_t most_size() const;
  SortedVertices Merged();

  // Lets go of the stored sets and columns.
  void Release() {
    sets_.clear();
    tests_.clear();
  }

 private:
  Array<Vertex> listed_;
  std::vector<std::shared_ptr<const VertexSet>> sets_;
  std::vector<SortedVertices> parts_;  // None is empty.
  std::vector<VertexTest> tests_;
  const Topology* tested_ = nullptr;  // Whose vertices those are about.
  Array<Vertex> merged_;
};

// `vertices` but for those in `others`. The result borrows from `vertices` or from `storage`.
SortedVertices Without(SortedVertices vertices, VertexUnion others, Array<Vertex>& storage);

}  // namespace hopwave
