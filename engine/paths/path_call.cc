#include "engine/paths/path_call.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {

void PathCall::FindColumns(std::span<const std::string> names) {
  constexpr size_t kMostNames = kMaxColumns + 2;
  if (names.size() > kMostNames) {
    Fail(ErrorCode::kInvalidArgument, "a path comes with at most {} columns; name fewer",
         kMostNames);
  }
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (std::find(names.begin(), name, *name) != name) continue;
    columns_.emplace_back(*name, FindEdgeColumn(graph_, *name, checkpoint_));
    if (columns_.back().second.type->kind != ColumnKind::kRows) continue;
    Fail(ErrorCode::kInvalidArgument,
         "the column {} has a row for each edge, and only a sample gives those", Quote(*name));
  }
}

void PathCall::FindSources(const IdColumn& ids, std::span<const std::string> sets) {
  if (const auto unknown = work_->sources.Assign(graph_, ids, sets).first)
    graph_.FailUnknown(*unknown);
  limits.sources = work_->sources.Merged();
  if (limits.sources.empty()) Fail(ErrorCode::kInvalidArgument, "a search needs a source");
}

void PathCall::Report(const FoundPaths& paths, ReachResult& result) const {
  Array<Label>& labels = result.path_storage.labels;
  ResizeForOverwrite(labels, paths.vertices.size());
  std::ranges::transform(paths.vertices, labels.begin(),
                         [&](Vertex vertex) { return graph_.topology().LabelOf(vertex); });
  result.path_vertices = result.path_storage.Resolve(graph_.ids());
  if (graph_.traits().typed()) {
    std::ranges::transform(paths.edges, std::back_inserter(result.path_types), &ArcName::type);
  }
  ReportColumns(paths.edges, result);
}

void PathCall::ReportColumns(std::span<const ArcName> edges, ReachResult& result) const {
  for (const auto& [name, column] : columns_) {
    Array<Cell>& cells = result.path_columns.emplace_back(PathColumn{name, column.type}).cells;
    if (column.by_type.empty()) {
      cells = Reader(kNoColumn, checkpoint_).CellsOf(edges, column.index);
    } else {
      for (const ArcName edge : edges) cells.push_back(column.by_type[edge.type]);
    }
  }
}

}  // namespace hopwave
