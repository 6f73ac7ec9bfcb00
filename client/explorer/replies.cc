#include "client/explorer/replies.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/fail.h"
#include "graph/columns/value_text.h"

namespace hopwave::explorer {
namespace {

Json ListOf(size_t size, auto item) {
  Json list = Json::array();
  for (size_t i = 0; i < size; ++i) list.push_back(item(i));
  return list;
}

Json Exact(int64_t integer) {
  constexpr int64_t kFirstUnsafe = int64_t{1} << 53;
  return integer > -kFirstUnsafe && integer < kFirstUnsafe ? Json(integer)
                                                           : Json(std::to_string(integer));
}

Json IdList(const client::VertexIds& ids) {
  if (!ids.strings.empty()) return ids.strings;
  return ListOf(ids.size(), [&](size_t i) { return Exact(ids.integers[i]); });
}

Json Value(const ColumnValues& values, size_t index) {
  if (values.kind == ColumnKind::kFloat64 && std::isfinite(values.reals[index]))
    return values.reals[index];
  const std::string text = FormatValue(values, index);
  if (text.empty()) return nullptr;
  if (values.kind == ColumnKind::kInt64) return Exact(values.integers[index]);
  return values.kind == ColumnKind::kBoolean ? Json(values.integers[index] != 0) : Json(text);
}

Json Kinds(std::span<const ColumnInfo> columns) {
  Json kinds = Json::object();
  for (const ColumnInfo& column : columns) kinds[column.name] = NameOf(column.kind);
  return kinds;
}

void AddPaths(std::span<const client::ReachPath> paths, std::span<const std::string> columns,
              Json& reply) {
  size_t values = 0;
  for (const client::ReachPath& path : paths) values += path.vertices.size() * (1 + columns.size());
  if (values > kMaxReplyValues) {
    Fail(ErrorCode::kResourceExhausted,
         "the paths have {} values, and a reply at most {}; ask for fewer paths or columns", values,
         kMaxReplyValues);
  }
  const auto for_each_path = [&](auto part) {
    return ListOf(paths.size(),
                  [&](size_t i) { return paths[i].vertices.size() > 0 ? part(paths[i]) : Json(); });
  };
  reply["paths"] = for_each_path([](const auto& path) { return IdList(path.vertices); });
  const bool typed =
      std::ranges::any_of(paths, [](const auto& path) { return !path.types.empty(); });
  reply["path_types"] =
      typed ? for_each_path([](const auto& path) { return Json(path.types); }) : Json();
  reply["path_columns"] = Json::object();
  for (const std::string& name : columns) {
    reply["path_columns"][name] = for_each_path([&](const client::ReachPath& path) {
      const auto column = std::ranges::find(path.columns, name, &ColumnValues::name);
      return ListOf(path.vertices.size() - 1, [&](size_t hop) { return Value(*column, hop); });
    });
  }
}

}  // namespace

Json Describe(const client::GraphInfo& graph) {
  return {{"name", graph.name},
          {"version", graph.version},
          {"vertices", graph.vertices},
          {"edges", graph.edges},
          {"undirected", graph.undirected},
          {"weighted", graph.weighted},
          {"string_ids", graph.string_ids},
          {"edge_types", graph.edge_types},
          {"edge_columns", Kinds(graph.edge_columns)},
          {"vertex_columns", Kinds(graph.vertex_columns)}};
}

Json Describe(const client::BfsQuery& query, const client::BfsResult& result) {
  Json subgraph;
  if (query.subgraph != Subgraph::kNone) {
    const auto type = [&](size_t i) { return result.type_names[result.edge_types[i]]; };
    subgraph = {
        {"sources", IdList(result.edge_sources)},
        {"targets", IdList(result.edge_targets)},
        {"types", result.type_names.empty() ? Json() : ListOf(result.edge_types.size(), type)}};
  }
  return {{"vertices", IdList(result.vertices)},
          {"distances", result.distances},
          {"parents", IdList(result.parents)},
          {"level_sizes", result.level_sizes},
          {"reached", result.reached},
          {"target_distance", result.target_distance ? Json(*result.target_distance) : Json()},
          {"subgraph", subgraph},
          {"truncated", result.truncated},
          {"elapsed_ms", result.elapsed_ms},
          {"version", result.version}};
}

Json Describe(const client::ReachQuery& query, const client::ReachResult& result) {
  const std::span statuses = result.statuses;
  Json reply = {
      {"status", ListOf(statuses.size(), [&](size_t i) { return NameOf(statuses[i]); })},
      {"reachable",
       ListOf(statuses.size(), [&](size_t i) { return statuses[i] == ReachStatus::kReachable; })},
      {"hops", query.hops ? Json(result.hops) : Json()},
      {"costs", query.cost.empty() ? Json() : Json(result.costs)},
      {"elapsed_ms", result.elapsed_ms},
      {"version", result.version}};
  if (query.paths) AddPaths(result.paths, query.columns, reply);
  return reply;
}

Json Describe(const client::PathsQuery& query, const client::PathsResult& result) {
  Json reply = {{"truncated", result.truncated},
                {"elapsed_ms", result.elapsed_ms},
                {"version", result.version}};
  AddPaths(result.paths, query.columns, reply);
  return reply;
}

}  // namespace hopwave::explorer
