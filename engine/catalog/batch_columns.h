// The columns of a graph that takes a batch of edges.
#pragma once

#include <compare>
#include <span>
#include <vector>

#include "engine/resident/graph.h"

namespace hopwave {

class BatchColumns {
 public:
  // Raises kInvalidArgument unless the edges to add have the graph's columns, and those to remove
  // some of them, with values that those can hold. A graph with no edges takes the additions'.
  BatchColumns(const Graph& graph, const EdgeList& added, const EdgeList& removed);

  const std::vector<ColumnType>& types() const { return types_; }

  // Of the edge at that index of the list.
  std::span<const Cell> CellsOf(uint64_t added) const {
    return std::span(added_).subspan(added * types_.size(), types_.size());
  }

  // Which columns the removals have, as indexes of types(), and one removal's cells for those.
  std::span<const size_t> matched() const { return matched_; }
  std::span<const Cell> CellsToMatch(uint64_t removed) const {
    return std::span(removed_).subspan(removed * matched_.size(), matched_.size());
  }

  // A new text moves those after it. `cells` are a RowBlock's.
  void Renumber(std::span<Cell> cells) const;

 private:
  void TakeAdded(const Graph& graph, const EdgeList& added);
  void TakeRemoved(const Graph& graph, const EdgeList& removed);

  std::vector<ColumnType> types_;
  std::vector<ColumnUnion> unions_;
  Array<Cell> added_;
  std::vector<size_t> matched_;
  Array<Cell> removed_;
};

}  // namespace hopwave
