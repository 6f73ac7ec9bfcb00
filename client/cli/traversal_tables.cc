#include "client/cli/traversal_tables.h"

#include <algorithm>
#include <compare>
#include <numeric>

namespace hopwave::cli {
namespace {

using Names = std::vector<std::string>;

std::strong_ordering Compare(const client::VertexIds& ids, size_t a, size_t b) {
  return ids.strings.empty() ? ids.integers[a] <=> ids.integers[b]
                             : ids.strings[a] <=> ids.strings[b];
}

std::vector<size_t> SortedRows(size_t count, auto compare) {
  std::vector<size_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, [&](size_t a, size_t b) { return std::is_lt(compare(a, b)); });
  return rows;
}

TableFile OpenEdgeTable(const Arguments& args, const client::GraphInfo& graph) {
  Names columns = {"source", "target"};
  if (args.each) columns.insert(columns.begin(), "start");
  if (!graph.edge_types.empty()) columns.emplace_back("type");
  return {*args.edge_output, args.edge_output_format, columns, graph.string_ids};
}

// `start` is null unless the search is one of a batch.
void AddEdges(const client::BfsResult& result, const std::string* start, TableFile& table) {
  const bool typed = !result.edge_types.empty();
  const auto type = [&](size_t i) -> const auto& {
    return result.type_names[result.edge_types[i]];
  };
  const auto compare = [&](size_t a, size_t b) {
    auto order = Compare(result.edge_sources, a, b);
    if (std::is_eq(order)) order = Compare(result.edge_targets, a, b);
    return std::is_eq(order) && typed ? type(a) <=> type(b) : order;
  };
  for (const size_t row : SortedRows(result.edge_sources.size(), compare)) {
    if (start != nullptr) table.AddId(*start);
    table.AddId(result.edge_sources.Text(row));
    table.AddId(result.edge_targets.Text(row));
    if (typed) table.AddText(type(row));
  }
}

// A column of the graph's must not take the name of one of the table's own.
void AddNames(const Names& asked, Names& columns) {
  for (std::string name : asked) {
    while (std::ranges::count(columns, name) > 0) name.insert(0, "edge_");
    columns.push_back(name);
  }
}

void AddPath(const client::ReachPath& path, bool typed, TableFile& table) {
  if (path.vertices.size() == 0) {
    table.AddNull();
    if (typed) table.AddNull();
    return;
  }
  Names ids(path.vertices.size());
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = path.vertices.Text(i);
  table.AddIds(ids);
  if (typed) table.AddTexts(path.types);
}

}  // namespace

void WriteVertices(const Searches& searches) {
  const Arguments& args = searches.arguments;
  const bool parents = args.query.output == client::BfsOutput::kParents;
  Names columns = {"start", "vertex", "distance"};
  if (parents) columns.emplace_back("parent");
  TableFile table(*args.output, args.output_format, columns, searches.graph.string_ids);
  for (size_t item = 0; item < searches.results.size(); ++item) {
    if (!searches.results[item]) continue;
    const client::BfsResult& result = *searches.results[item];
    const auto compare = [&](size_t a, size_t b) {
      const auto order = result.distances[a] <=> result.distances[b];
      return std::is_eq(order) ? Compare(result.vertices, a, b) : order;
    };
    for (const size_t row : SortedRows(result.vertices.size(), compare)) {
      table.AddId(searches.query.sources.strings[item]);
      table.AddId(result.vertices.Text(row));
      table.AddNumber(result.distances[row]);
      if (parents) table.AddId(result.parents.Text(row));
    }
  }
  table.Commit();
}

void WriteEdges(const Searches& searches) {
  TableFile table = OpenEdgeTable(searches.arguments, searches.graph);
  for (size_t item = 0; item < searches.results.size(); ++item) {
    if (!searches.results[item]) continue;
    AddEdges(*searches.results[item], &searches.query.sources.strings[item], table);
  }
  table.Commit();
}

void WriteEdges(const Search& search) {
  TableFile table = OpenEdgeTable(search.arguments, search.graph);
  AddEdges(search.result, nullptr, table);
  table.Commit();
}

void WriteAnswers(const Reachability& reach) {
  const client::ReachQuery& query = reach.query;
  const client::ReachResult& result = reach.result;
  const bool pairs = query.set_pairs.empty();
  const bool typed = !reach.graph.edge_types.empty();
  Names columns = {"status"};
  if (query.hops) columns.emplace_back("hops");
  if (pairs) columns.insert(columns.begin(), {"source", "target"});
  if (query.paths) columns.emplace_back("path");
  if (query.paths && typed) columns.emplace_back("types");
  if (!query.cost.empty()) columns.emplace_back("cost");
  AddNames(query.columns, columns);
  TableFile table(*reach.arguments.output, reach.arguments.output_format, columns,
                  reach.graph.string_ids);
  for (size_t item = 0; item < result.statuses.size(); ++item) {
    if (pairs) {
      table.AddId(query.sources.Text(item));
      table.AddId(query.targets.Text(item));
    }
    table.AddText(std::string(NameOf(result.statuses[item])));
    if (query.hops) result.hops[item] < 0 ? table.AddNull() : table.AddNumber(result.hops[item]);
    if (query.paths) AddPath(result.paths[item], typed, table);
    if (!query.cost.empty()) table.AddReal(result.costs.at(item));
    for (size_t i = 0; i < query.columns.size(); ++i) {
      result.hops[item] < 0 ? table.AddNull() : table.AddValues(result.paths[item].columns.at(i));
    }
  }
  table.Commit();
}

void WriteEdges(const PathList& found) {
  const Arguments& args = found.arguments;
  Names columns = {"path", "hop", "source", "target"};
  if (!found.graph.edge_types.empty()) columns.emplace_back("type");
  AddNames(args.paths.columns, columns);
  TableFile table(*args.output, args.output_format, columns, found.graph.string_ids);
  for (int64_t number = 0; const client::ReachPath& path : found.result.paths) {
    ++number;
    for (size_t hop = 1; hop < path.vertices.size(); ++hop) {
      table.AddNumber(number);
      table.AddNumber(static_cast<int64_t>(hop));
      table.AddId(path.vertices.Text(hop - 1));
      table.AddId(path.vertices.Text(hop));
      if (!path.types.empty()) table.AddText(path.types[hop - 1]);
      for (const ColumnValues& column : path.columns) table.AddValue(column, hop - 1);
    }
  }
  table.Commit();
}

void WriteVertices(const CostList& found) {
  const Arguments& args = found.arguments;
  Names columns = {"vertex", "cost"};
  if (args.cheapest.parents) columns.emplace_back("parent");
  TableFile table(*args.output, args.output_format, columns, found.graph.string_ids);
  for (size_t i = 0; i < found.result.costs.size(); ++i) {
    table.AddId(found.result.vertices.Text(i));
    table.AddReal(found.result.costs[i]);
    if (args.cheapest.parents) table.AddId(found.result.parents.Text(i));
  }
  table.Commit();
}

void WriteVertices(const Connectivity& found) {
  TableFile table(*found.arguments.output, found.arguments.output_format,
                  {"vertex", "component", "size"}, found.graph.string_ids);
  for (size_t i = 0; i < found.vertices.size(); ++i) {
    const uint32_t label = found.result.labels.at(i);
    table.AddId(found.vertices.Text(i));
    table.AddNumber(label);
    table.AddNumber(found.result.sizes.at(label));
  }
  table.Commit();
}

void WriteVertices(const ListedSet& set) {
  const client::VertexIds& ids = set.vertices;
  TableFile table(*set.arguments.output, set.arguments.output_format, {"id"}, !ids.strings.empty());
  for (size_t i = 0; i < ids.size(); ++i) table.AddId(ids.Text(i));
  table.Commit();
}

}  // namespace hopwave::cli
