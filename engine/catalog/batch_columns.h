// The columns of a graph that takes a batch of edges.
#pragma once

#include <compare>
#include <span>
#include <vector>
#include "graph/edge_list.h"
#include "storage/column_file.h"

namespace hopwave {

class BatchColumns {
 public:
  // `types` are the graph's. Raises kInvalidArgument unless the edges to add have those columns,
  // and those to remove some of them, with values that they can hold.
  BatchColumns(const std::string& graph, std::vector<ColumnType> types, const EdgeList& added,
               const EdgeList& removed);

  const std::vector<ColumnType>& types() const { return types_; }  // With the new texts.

  // Of the edge at that index of the list.
  std::span<const Cell> CellsOf(uint64_t added) const {
    return std::span(added_).subspan(added * types_.size(), types_.size());
  }

  // Which columns the removals have, as indexes of types(), and one removal's cells for those.
  std::span<const size_t> matched() const { return matched_; }
  std::span<const Cell> CellsToMatch(uint64_t removed) const {
    return std::span(removed_).subspan(removed * matched_.size(), matched_.size());
  }

  // Those edges' columns, each with only the batch's texts.
  std::vector<StoredColumn> Take(std::span<const uint64_t> added) const;

 private:
  size_t IndexOf(const TypedColumn& column, const char* verb) const;
  void TakeAdded(const EdgeList& added);
  void TakeRemoved(const EdgeList& removed);

  const std::string& graph_;
  std::vector<ColumnType> types_;
  Array<Cell> added_;
  std::vector<size_t> matched_;
  Array<Cell> removed_;
};

}  // namespace hopwave
