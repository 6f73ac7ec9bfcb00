// The columns that a query can name: those that were kept, and the weights and the types.
#pragma once

#include <string>

#include "base/checkpoint.h"
#include "engine/resident/graph.h"

namespace hopwave {

// It lasts as long as the graph.
struct EdgeColumn {
  const ColumnType* type;
  uint32_t index;  // Into Adjacency::columns, unless it is the types.

  // Of the types, which are no cells on the ranks: the cell of each. Otherwise empty.
  std::span<const Cell> by_type;
};

// Raises kNotFound. The first call for a graph's weights gives them to the ranks as cells, so a
// graph whose weights are only aggregated never pays for that.
EdgeColumn FindEdgeColumn(const Graph& graph, const std::string& name, Checkpoint checkpoint);
EdgeColumn FindWeightColumn(const Graph& graph, Checkpoint checkpoint);  // It must have weights.

}  // namespace hopwave
