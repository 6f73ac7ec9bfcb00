#include "engine/catalog/batch_columns.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {

BatchColumns::BatchColumns(const std::string& graph, std::vector<ColumnType> types,
                           const EdgeList& added, const EdgeList& removed)
    : graph_(graph), types_(std::move(types)) {
  if (added.chunks.entries() > 0) TakeAdded(added);
  if (removed.chunks.entries() > 0) TakeRemoved(removed);
}

size_t BatchColumns::IndexOf(const TypedColumn& column, const char* verb) const {
  const auto found = std::ranges::find(types_, column.type.name, &ColumnType::name);
  if (found != types_.end()) return found - types_.begin();
  Fail(ErrorCode::kInvalidArgument,
       "graph {} has no column {}, but the edges to {} have; leave it out, or load the graph with "
       "it",
       Quote(graph_), Quote(column.type.name), verb);
}

void BatchColumns::TakeAdded(const EdgeList& added) {
  for (const TypedColumn& column : added.edge_columns) IndexOf(column, "add");
  added_.resize(added.chunks.entries() * types_.size());
  for (size_t index = 0; index < types_.size(); ++index) {
    const auto given = std::ranges::find(added.edge_columns, types_[index].name,
                                         [](const TypedColumn& one) { return one.type.name; });
    if (given == added.edge_columns.end()) {
      Fail(ErrorCode::kInvalidArgument,
           "graph {} has the column {}, but the edges to add do not; give it, with missing values "
           "if need be",
           Quote(graph_), Quote(types_[index].name));
    }
    const ColumnUnion both(types_[index], given->type);
    types_[index] = both.type();
    for (uint64_t edge = 0; const ChunkView<Cell>& chunk : given->cells.views()) {
      for (const Cell cell : chunk) added_[edge++ * types_.size() + index] = both.FromAdded(cell);
    }
  }
}

void BatchColumns::TakeRemoved(const EdgeList& removed) {
  const size_t width = removed.edge_columns.size();
  removed_.resize(removed.chunks.entries() * width);
  for (size_t index = 0; index < width; ++index) {
    const TypedColumn& given = removed.edge_columns[index];
    const ColumnType& own = types_[matched_.emplace_back(IndexOf(given, "remove"))];
    const ColumnUnion both(own, given.type);
    for (uint64_t edge = 0; const ChunkView<Cell>& chunk : given.cells.views()) {
      for (const Cell cell : chunk) removed_[edge++ * width + index] = both.FromAdded(cell);
    }
  }
}

std::vector<StoredColumn> BatchColumns::Take(std::span<const uint64_t> added) const {
  std::vector<StoredColumn> columns;
  for (size_t index = 0; !added.empty() && index < types_.size(); ++index) {
    const ColumnType& type = types_[index];
    ColumnCollector texts(type, nullptr);
    StoredColumn& column = columns.emplace_back(StoredColumn{type});
    for (const uint64_t edge : added) column.cells.push_back(CellsOf(edge)[index]);
    if (!HasDictionary(type.kind)) continue;
    for (const Cell cell : column.cells) texts.AddText(type.TextOf(cell), type.kind);
    column = Gathered(std::move(texts).Finish());
  }
  return columns;
}

}  // namespace hopwave
