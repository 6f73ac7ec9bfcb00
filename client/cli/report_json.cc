#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/cli/report.h"
#include "graph/ids.h"

namespace hopwave::cli {
namespace {

using Json = nlohmann::ordered_json;

// With the names that the client library has.
template <typename T>
Json Plain(const T& value) {
  if constexpr (Record<T>) {
    Json object;
    ForEachField(value, [&](auto name, auto& field) { object[std::string(name)] = Plain(field); });
    return object;
  } else if constexpr (std::is_enum_v<T>) {
    return NameOf(value).empty() ? Json() : Json(NameOf(value));
  } else if constexpr (std::ranges::range<T> && !std::is_same_v<T, std::string>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(Plain(item));
    return list;
  } else {
    return value;
  }
}

// `shards` is a count here, as it is for a search.
Json Describe(const client::GraphInfo& graph) {
  Json object = {{"graph", graph.name}};
  object.update(Plain(graph));
  object.erase("name");
  object["shards"] = graph.shards.size();
  object["shard_sizes"] = Plain(graph.shards);
  for (Json& matrix : object["features"]) {
    if (matrix["missing_rows"] == 0) matrix.erase("missing_rows");
  }
  if (graph.report) object.update(Plain(*graph.report));
  return object;
}

Json Describe(const Traversal& traversal) {
  const client::GraphInfo& graph = traversal.graph;
  return {{"graph", graph.name},
          {"version", graph.version},
          {"vertices", graph.vertices},
          {"edges", graph.edges},
          {"backend", traversal.server.devices.at(0).backend},
          {"shards", graph.shards.size()}};
}

Json Describe(const client::BfsQuery& query, const client::BfsResult& result) {
  Json object = {{"reached", result.reached},
                 {"level_sizes", result.level_sizes},
                 {"truncated", result.truncated},
                 {"elapsed_ms", result.elapsed_ms},
                 {"work", Plain(result.work)}};
  if (query.target) {
    object["target_distance"] = result.target_distance ? Json(*result.target_distance) : Json();
  }
  if (query.subgraph != client::Subgraph::kNone)
    object["subgraph_edges"] = result.edge_sources.size();
  return object;
}

// An id that the user gave, as the graph would have it.
Json Id(const std::string& text, const client::GraphInfo& graph) {
  const std::optional<int64_t> integer = ParseIntegerId(text);
  return integer && !graph.string_ids ? Json(*integer) : Json(text);
}

Json Describe(const client::VertexIds& ids) {
  return ids.strings.empty() ? Json(ids.integers) : Json(ids.strings);
}

// Null for an item that has none.
void AddPath(const client::ReachPath& path, const client::GraphInfo& graph, bool with_columns,
             Json& object) {
  const bool found = path.vertices.size() > 0;
  object["path"] = found ? Describe(path.vertices) : Json();
  if (!graph.edge_types.empty()) object["types"] = found ? Json(path.types) : Json();
  if (with_columns) object["columns"] = Json();
  for (const ColumnValues& column : path.columns) {
    Json& list = object["columns"][column.name] = Json::array();
    for (size_t i = 0; i < column.size(); ++i) list.push_back(Json::parse(ValueAsJson(column, i)));
  }
}

Json DescribeAnswer(const Reachability& reach, size_t item) {
  const client::ReachResult& result = reach.result;
  const bool reachable = result.statuses[item] == client::ReachStatus::kReachable;
  Json object = Json::object();
  if (reach.query.set_pairs.empty()) {
    object["source"] = Id(reach.query.sources.Text(item), reach.graph);
    object["target"] = Id(reach.query.targets.Text(item), reach.graph);
  }
  object["status"] = NameOf(result.statuses[item]);
  if (reach.query.hops) object["hops"] = reachable ? Json(result.hops[item]) : Json();
  if (!reach.query.cost.empty()) object["cost"] = reachable ? Json(result.costs.at(item)) : Json();
  if (reach.query.paths)
    AddPath(result.paths[item], reach.graph, !reach.query.columns.empty(), object);
  return object;
}

Json DescribeSet(const Arguments& arguments, uint64_t version) {
  return {{"graph", *arguments.graph}, {"version", version}, {"set", arguments.set_name}};
}

Json Whole(const Search& search) {
  Json object = Describe(search);
  object.update(Describe(search.query, search.result));
  return object;
}

Json Whole(const Searches& searches) {
  Json object = Describe(searches);
  Json& list = object["searches"] = Json::array();
  for (size_t i = 0; i < searches.results.size(); ++i) {
    const std::optional<client::BfsResult>& result = searches.results[i];
    Json entry = {{"source", Id(searches.query.sources.Text(i), searches.graph)},
                  {"unknown_source", !result}};
    if (result) entry.update(Describe(searches.query, *result));
    list.push_back(std::move(entry));
  }
  return object;
}

Json Whole(const Reachability& reach) {
  const client::ReachResult& result = reach.result;
  Json object = Describe(reach);
  object["elapsed_ms"] = result.elapsed_ms;
  object["items_on_devices"] = result.items_on_devices;
  if (!reach.arguments.pairs_file.path) {
    if (!reach.query.set_pairs.empty()) object["unknown_ids"] = result.unknown_ids;
    object.update(DescribeAnswer(reach, 0));
    return object;
  }
  for (const client::ReachStatus status : kReachStatuses) {
    object["counts"][std::string(NameOf(status))] = std::ranges::count(result.statuses, status);
  }
  if (reach.arguments.output) return object;
  Json& list = object["results"] = Json::array();
  for (size_t i = 0; i < result.statuses.size(); ++i) list.push_back(DescribeAnswer(reach, i));
  return object;
}

Json Whole(const PathList& found) {
  Json object = Describe(found);
  object["found"] = found.result.paths.size();
  object["truncated"] = found.result.truncated;
  object["elapsed_ms"] = found.result.elapsed_ms;
  if (found.arguments.output) return object;
  Json& list = object["paths"] = Json::array();
  for (const client::ReachPath& path : found.result.paths)
    AddPath(path, found.graph, false, list.emplace_back());
  return object;
}

Json Whole(const CostList& found) {
  const client::CheapestResult& result = found.result;
  Json object = Describe(found);
  object["reached"] = result.costs.size();
  object["truncated"] = result.truncated;
  object["elapsed_ms"] = result.elapsed_ms;
  if (found.arguments.output) return object;
  object["ids"] = Describe(result.vertices);
  object["costs"] = result.costs;
  if (found.arguments.cheapest.parents) object["parents"] = Describe(result.parents);
  return object;
}

Json Whole(const Connectivity& found) {
  Json object = Describe(found);
  object["components"] = found.result.sizes.size();
  Json& largest = object["largest"] = Json::array();
  for (const uint32_t label : found.Largest()) {
    largest.push_back({{"component", label}, {"size", found.result.sizes[label]}});
  }
  object["elapsed_ms"] = found.result.elapsed_ms;
  return object;
}

Json Whole(const StoredSet& stored) {
  Json object = DescribeSet(stored.arguments, stored.set.version);
  object["size"] = stored.set.size;
  object["unknown_ids"] = stored.set.unknown_ids;
  return object;
}

Json Whole(const ListedSet& listed) {
  Json object = DescribeSet(listed.arguments, listed.vertices.version);
  object["size"] = listed.vertices.size();
  if (!listed.arguments.output) object["ids"] = Describe(listed.vertices);
  return object;
}

Json Whole(const DroppedSet& dropped) { return DescribeSet(dropped.arguments, dropped.version); }

Json Whole(const Computation& computation) {
  Json object = {{"shape", computation.shape},
                 {"dtype", NameOf(computation.dtype)},
                 {"backend", computation.server.devices.at(0).backend},
                 {"shards", computation.server.devices.size()},
                 {"elapsed_ms", computation.timing.elapsed_ms},
                 {"kernel_ms", computation.timing.kernel_ms},
                 {"call_ms", computation.call_ms}};
  if (computation.version) object["version"] = *computation.version;
  return object;
}

Json Whole(const client::GraphInfo& graph) { return Describe(graph); }

Json Whole(std::span<const client::GraphInfo> graphs) {
  Json list = Json::array();
  for (const client::GraphInfo& graph : graphs) list.push_back(Describe(graph));
  return {{"graphs", list}};
}

Json Whole(const client::ServerInfo& server) { return Plain(server); }
Json Whole(const client::Estimate& estimate) { return Plain(estimate); }

Json Whole(const client::VertexRemoval& removal) {
  Json object = {{"removed_vertices", removal.vertices},
                 {"removed", removal.edges},
                 {"missing", removal.missing}};
  object.update(Describe(removal.graph));
  return object;
}

Json Whole(const client::EdgeChange& change) {
  Json object = Plain(change);
  object.update(Describe(change.graph));
  return object;
}

Json Whole(const Removed& removed) {
  return {{removed.staged ? "discarded" : "unloaded", removed.graph}, {"version", removed.version}};
}

}  // namespace

std::string ToJson(const Report& report) {
  return std::visit([](const auto& kind) { return Whole(kind); }, report).dump() + '\n';
}

}  // namespace hopwave::cli
