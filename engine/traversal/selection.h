// From the ids and names in a query to internal numbers. Used again, these allocate only to grow.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/traversal.h"
#include "engine/vertex_set.h"

namespace hopwave {

class Graph;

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

// The memory behind some Rules.
class RuleStorage {
 public:
  // For a BfsQuery or a ReachQuery. Raises kNotFound for a type of edge or a set. The result has
  // nothing to avoid: that is avoided().
  template <typename Query>
  Rules Assign(const Graph& graph, const Query& query) {
    AssignFilter(graph, query.filter);
    return {.direction = query.direction,
            .types = types_,
            .max_degree = query.filter.max_degree.value_or(kNoLimit),
            .max_depth = query.max_depth,
            .max_edges = query.max_edges.value_or(kNoLimit)};
  }

  Selected& avoided() { return avoided_; }

 private:
  void AssignFilter(const Graph& graph, const Filter& filter);

  Array<Word> types_;
  Selected avoided_;
};

// `vertices` but for those in `others`. The result borrows from `vertices` or from `storage`.
SortedVertices Without(SortedVertices vertices, VertexUnion others, Array<Vertex>& storage);

}  // namespace hopwave
