// From the ids and names in a query to internal numbers. Used again, these allocate only to grow.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "engine/traversal.h"
#include "engine/vertex_set.h"

namespace hopwave {

class Graph;

// The union of some ids and stored sets. A lone set is not copied.
class Selected {
 public:
  // Leaves out ids that the graph lacks, and returns the first. Raises kNotFound for a set.
  std::optional<VertexId> Assign(const Graph& graph, const IdColumn& ids,
                                 std::span<const std::string> sets);

  SortedVertices vertices() const { return lone_set_ ? lone_set_->vertices() : listed_; }

  // Lets go of a stored set.
  void Release() { lone_set_.reset(); }

 private:
  Array<Vertex> listed_;
  std::shared_ptr<const VertexSet> lone_set_;
};

// The memory behind some Rules.
class RuleStorage {
 public:
  // For a BfsQuery or a ReachQuery. Raises kNotFound for a type of edge or a set.
  template <typename Query>
  Rules Assign(const Graph& graph, const Query& query) {
    AssignFilter(graph, query.filter);
    return {.direction = query.direction,
            .types = types_,
            .avoid = avoid_.vertices(),
            .max_degree = query.filter.max_degree.value_or(kNoLimit),
            .max_depth = query.max_depth,
            .max_edges = query.max_edges.value_or(kNoLimit)};
  }

  void Release() { avoid_.Release(); }

 private:
  void AssignFilter(const Graph& graph, const Filter& filter);

  Array<Word> types_;
  Selected avoid_;
};

// `vertices` but for those in `others`. The result borrows from `vertices` or from `storage`.
SortedVertices Without(SortedVertices vertices, SortedVertices others, Array<Vertex>& storage);

}  // namespace hopwave
