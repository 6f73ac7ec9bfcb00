#include "server/rpc/handlers.h"

#include <algorithm>
#include <vector>

#include "base/fail.h"
#include "graph/names.h"
#include "graph/readers/column_rules.h"
#include "graph/readers/id_checks.h"
#include "server/rpc/file_input.h"

namespace hopwave::server {

void ChooseColumns(Served& served, Call& /*call*/, const v1::ChooseColumnsRequest& request,
                   v1::ChooseColumnsResponse& response) {
  constexpr int kMostColumns = 65'536;
  if (request.names_size() < 2 || request.names_size() > kMostColumns ||
      request.first_row_size() > request.names_size()) {
    Fail(
        ErrorCode::kInvalidArgument,
        "a table needs a column of sources and one of targets, a name for each value of a row, and "
        "at most {} columns",
        kMostColumns);
  }
  ReadOptions options;
  if (!request.graph().empty()) {
    options = OptionsForBatch(*served.Find(request.graph()), request.removes());
  }
  options.columns = DecodeNames(request.chosen());
  options.ignore_weights |= request.ignore_weights();
  options.ignore_types = request.ignore_types();
  options.edge_columns.assign(request.edge_columns().begin(), request.edge_columns().end());
  options.all_edge_columns = request.all_edge_columns();
  const std::vector<std::string> names(request.names().begin(), request.names().end());
  const std::vector<std::string> row(request.first_row().begin(), request.first_row().end());
  const Columns columns = hopwave::ChooseColumns(names, row, options);

  for (size_t i = 0; i < names.size(); ++i)
    response.add_roles(wire::Encode<v1::ColumnRole>(columns.RoleOf(i)));
  for (const KeptColumn& kept : columns.kept) {
    response.add_kept_positions(static_cast<uint32_t>(kept.position));
    response.add_kept_names(kept.name);
  }
  for (const std::string_view mark : kMissingMarks) response.add_missing(std::string(mark));
}

ColumnNames DecodeNames(const v1::ColumnNames& names) {
  constexpr size_t kLongestName = 1024;
  ColumnNames decoded{names.source(), names.target(), names.weight(), names.type()};
  if (names.end_positions_size() == 2)
    std::ranges::copy(names.end_positions(), decoded.end_positions.begin());
  for (const std::string* name : FieldsOf(decoded)) CheckText("column's name", *name, kLongestName);
  return decoded;
}

ReadOptions OptionsForBatch(const Graph& graph, bool removes) {
  const std::vector<ColumnType>& kept = graph.traits().edge_columns;
  return {.ignore_weights = removes,
          .usual_columns = graph.traits().columns,
          .usual_edge_columns = {kept.begin(), kept.end()},
          .removes = removes,
          .removes_typed_edges = removes && graph.traits().typed()};
}

}  // namespace hopwave::server
