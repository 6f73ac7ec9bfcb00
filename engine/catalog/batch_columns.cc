#include "engine/catalog/batch_columns.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

size_t IndexOfColumn(const Graph& graph, std::span<const ColumnType> types,
                     const TypedColumn& column, const char* verb) {
  const auto found = std::ranges::find(types, column.type.name, &ColumnType::name);
  if (found != types.end()) return found - types.begin();
  Fail(ErrorCode::kInvalidArgument,
       "graph {} has no column {}, but the edges to {} have; leave it out, or load the graph with "
       "it",
       Quote(graph.name()), Quote(column.type.name), verb);
}

}  // namespace

BatchColumns::BatchColumns(const Graph& graph, const EdgeList& added, const EdgeList& removed)
    : types_(graph.traits().edge_columns) {
  if (added.chunks.entries() > 0) TakeAdded(graph, added);
  if (removed.chunks.entries() > 0 && graph.info().arcs > 0) TakeRemoved(graph, removed);
}

void BatchColumns::TakeAdded(const Graph& graph, const EdgeList& added) {
  if (graph.info().arcs == 0 && (types_.empty() || !added.edge_columns.empty())) {
    types_.clear();
    for (const TypedColumn& column : added.edge_columns) types_.push_back(column.type);
  }
  for (const TypedColumn& column : added.edge_columns) IndexOfColumn(graph, types_, column, "add");
  added_.resize(added.chunks.entries() * types_.size());
  for (size_t index = 0; index < types_.size(); ++index) {
    const auto given = std::ranges::find(added.edge_columns, types_[index].name,
                                         [](const TypedColumn& one) { return one.type.name; });
    if (given == added.edge_columns.end()) {
      Fail(ErrorCode::kInvalidArgument,
           "graph {} has the column {}, but the edges to add do not; give it, with missing values "
           "if need be",
           Quote(graph.name()), Quote(types_[index].name));
    }
    const ColumnUnion& both = unions_.emplace_back(types_[index], given->type);
    types_[index] = both.type();
    for (uint64_t edge = 0; const ChunkView<Cell>& chunk : given->cells.views()) {
      for (const Cell cell : chunk) added_[edge++ * types_.size() + index] = both.FromAdded(cell);
    }
  }
}

void BatchColumns::TakeRemoved(const Graph& graph, const EdgeList& removed) {
  constexpr Cell kNoText = -1;
  const size_t width = removed.edge_columns.size();
  removed_.resize(removed.chunks.entries() * width);
  for (size_t index = 0; index < width; ++index) {
    const TypedColumn& given = removed.edge_columns[index];
    const ColumnType& own =
        types_[matched_.emplace_back(IndexOfColumn(graph, types_, given, "remove"))];
    const ColumnUnion both(own, given.type);
    const auto as_own = [&](Cell cell) {
      cell = both.FromAdded(cell);
      if (own.kind != ColumnKind::kText || cell == kMissingCell) return cell;
      const std::optional<Position> known = own.texts->Find(both.type().TextOf(cell));
      return known ? Cell{IndexOf(*known)} : kNoText;
    };
    for (uint64_t edge = 0; const ChunkView<Cell>& chunk : given.cells.views()) {
      for (const Cell cell : chunk) removed_[edge++ * width + index] = as_own(cell);
    }
  }
}

void BatchColumns::Renumber(std::span<Cell> cells) const {
  for (size_t index = 0; index < unions_.size(); ++index) {
    if (types_[index].kind != ColumnKind::kText) continue;
    for (size_t i = index; i < cells.size(); i += unions_.size()) {
      cells[i] = unions_[index].FromOld(cells[i]);
    }
  }
}

}  // namespace hopwave
