#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/cli/report.h"
#include "graph/ids.h"

namespace hopwave::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string Line(const Json& object) { return object.dump() + '\n'; }

Json Describe(const client::ReadReport& report) {
  Json columns = Json::array();
  for (const client::Column& column : report.columns) {
    const bool kept = column.role != client::ColumnRole::kIgnored;
    columns.push_back({{"name", column.name}, {"role", kept ? Json(NameOf(column.role)) : Json()}});
  }
  return {{"format", NameOf(report.format)},
          {"parts", report.parts},
          {"vertex_list", report.vertex_list},
          {"edges_read", report.edges_read},
          {"delimiter", report.delimiter},
          {"has_header", report.has_header},
          {"columns", columns},
          {"title_rows", report.title_rows},
          {"comment_lines", report.comment_lines},
          {"empty_lines", report.empty_lines},
          {"incomplete_rows", report.incomplete_rows}};
}

// `shards` is a count here, as it is for a search.
Json Describe(const client::GraphInfo& graph) {
  Json sizes = Json::array();
  for (const client::ShardInfo& shard : graph.shards) {
    sizes.push_back({{"vertices", shard.vertices}, {"arcs", shard.arcs}, {"bytes", shard.bytes}});
  }
  Json features = Json::array();
  for (const client::FeatureInfo& matrix : graph.features) {
    features.push_back(
        {{"name", matrix.name}, {"dtype", NameOf(matrix.dtype)}, {"shape", matrix.shape}});
    if (matrix.missing_rows > 0) features.back()["missing_rows"] = matrix.missing_rows;
  }
  Json sets = Json::array();
  for (const client::VertexSetInfo& set : graph.vertex_sets) {
    sets.push_back({{"name", set.name}, {"size", set.size}});
  }
  Json object = {{"graph", graph.name},
                 {"version", graph.version},
                 {"staged", graph.staged},
                 {"vertices", graph.vertices},
                 {"edges", graph.edges},
                 {"arcs", graph.arcs},
                 {"loops", graph.loops},
                 {"undirected", graph.undirected},
                 {"string_ids", graph.string_ids},
                 {"weighted", graph.weighted},
                 {"edge_types", graph.edge_types},
                 {"shards", graph.shards.size()},
                 {"shard_sizes", sizes},
                 {"features", features},
                 {"vertex_sets", sets}};
  if (graph.report) object.update(Describe(*graph.report));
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
                 {"work",
                  {{"edges", result.work.edges},
                   {"push_levels", result.work.push_levels},
                   {"pull_levels", result.work.pull_levels},
                   {"on_host", result.work.on_host},
                   {"shared_by", result.work.shared_by}}}};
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

Json DescribeAnswer(const Reachability& reach, size_t item) {
  const client::ReachResult& result = reach.result;
  const bool reachable = result.statuses[item] == client::ReachStatus::kReachable;
  Json object = Json::object();
  if (reach.query.set_pairs.empty()) {
    object["source"] = Id(reach.query.sources.Text(item), reach.graph);
    object["target"] = Id(reach.query.targets.Text(item), reach.graph);
  }
  object["status"] = NameOf(result.statuses[item]);
  object["hops"] = reachable ? Json(result.hops[item]) : Json();
  if (!reach.query.paths) return object;
  object["path"] = reachable ? Describe(result.paths[item].vertices) : Json();
  if (reach.graph.edge_types.empty()) return object;
  object["types"] = reachable ? Json(result.paths[item].types) : Json();
  return object;
}

Json DescribeSet(const Arguments& arguments, uint64_t version) {
  return {{"graph", *arguments.graph}, {"version", version}, {"set", arguments.set_name}};
}

}  // namespace

std::string ToJson(const Search& search) {
  Json object = Describe(search);
  object.update(Describe(search.query, search.result));
  return Line(object);
}

std::string ToJson(const Searches& searches) {
  Json object = Describe(searches);
  Json& list = object["searches"] = Json::array();
  for (size_t i = 0; i < searches.results.size(); ++i) {
    const std::optional<client::BfsResult>& result = searches.results[i];
    Json entry = {{"source", Id(searches.query.sources.Text(i), searches.graph)},
                  {"unknown_source", !result}};
    if (result) entry.update(Describe(searches.query, *result));
    list.push_back(std::move(entry));
  }
  return Line(object);
}

std::string ToJson(const Reachability& reach) {
  const client::ReachResult& result = reach.result;
  Json object = Describe(reach);
  object["elapsed_ms"] = result.elapsed_ms;
  object["items_on_devices"] = result.items_on_devices;
  if (!reach.arguments.pairs_file.path) {
    if (!reach.query.set_pairs.empty()) object["unknown_ids"] = result.unknown_ids;
    object.update(DescribeAnswer(reach, 0));
    return Line(object);
  }
  for (const client::ReachStatus status : kReachStatuses) {
    object["counts"][std::string(NameOf(status))] = std::ranges::count(result.statuses, status);
  }
  if (reach.arguments.output) return Line(object);
  Json& list = object["results"] = Json::array();
  for (size_t i = 0; i < result.statuses.size(); ++i) list.push_back(DescribeAnswer(reach, i));
  return Line(object);
}

std::string ToJson(const Connectivity& found) {
  Json object = Describe(found);
  object["components"] = found.result.sizes.size();
  Json& largest = object["largest"] = Json::array();
  for (const uint32_t label : found.Largest()) {
    largest.push_back({{"component", label}, {"size", found.result.sizes[label]}});
  }
  object["elapsed_ms"] = found.result.elapsed_ms;
  return Line(object);
}

std::string ToJson(const StoredSet& stored) {
  Json object = DescribeSet(stored.arguments, stored.set.version);
  object["size"] = stored.set.size;
  object["unknown_ids"] = stored.set.unknown_ids;
  return Line(object);
}

std::string ToJson(const ListedSet& listed) {
  Json object = DescribeSet(listed.arguments, listed.vertices.version);
  object["size"] = listed.vertices.size();
  if (!listed.arguments.output) object["ids"] = Describe(listed.vertices);
  return Line(object);
}

std::string ToJson(const DroppedSet& dropped) {
  return Line(DescribeSet(dropped.arguments, dropped.version));
}

std::string ToJson(const Computation& computation) {
  Json object = {{"shape", computation.shape},
                 {"dtype", NameOf(computation.dtype)},
                 {"backend", computation.server.devices.at(0).backend},
                 {"shards", computation.server.devices.size()},
                 {"elapsed_ms", computation.timing.elapsed_ms},
                 {"kernel_ms", computation.timing.kernel_ms},
                 {"call_ms", computation.call_ms}};
  if (computation.version) object["version"] = *computation.version;
  return Line(object);
}

std::string ToJson(const client::GraphInfo& graph) { return Line(Describe(graph)); }

std::string ToJson(std::span<const client::GraphInfo> graphs) {
  Json list = Json::array();
  for (const client::GraphInfo& graph : graphs) list.push_back(Describe(graph));
  return Line({{"graphs", list}});
}

std::string ToJson(const client::ServerInfo& server) {
  Json devices = Json::array();
  for (const client::DeviceInfo& device : server.devices) {
    devices.push_back({{"backend", device.backend},
                       {"ordinal", device.ordinal},
                       {"name", device.name},
                       {"threads", device.threads},
                       {"memory_bytes", device.memory_bytes}});
  }
  Json set_aside = Json::array();
  for (const client::SetAside& graph : server.set_aside) {
    set_aside.push_back({{"graph", graph.graph}, {"path", graph.path}, {"cause", graph.cause}});
  }
  return Line({{"version", server.version},
               {"memory_used_bytes", server.memory_used_bytes},
               {"memory_limit_bytes", server.memory_limit_bytes},
               {"devices", devices},
               {"durable", server.durable},
               {"set_aside", set_aside}});
}

std::string ToJson(const client::Estimate& estimate) {
  return Line({{"peak_bytes", estimate.peak_bytes},
               {"resident_bytes", estimate.resident_bytes},
               {"device_bytes", estimate.device_bytes},
               {"available_bytes", estimate.available_bytes},
               {"fits", estimate.fits},
               {"refusal", estimate.refusal}});
}

std::string ToJson(const client::EdgeChange& change) {
  Json object = Describe(change.graph);
  object.update({{"added", change.added},
                 {"removed", change.removed},
                 {"repeats", change.repeats},
                 {"missing", change.missing},
                 {"new_vertices", change.new_vertices},
                 {"incomplete_rows", change.incomplete_rows}});
  return Line(object);
}

std::string ToJson(const Removed& removed) {
  return Line(
      {{removed.staged ? "discarded" : "unloaded", removed.graph}, {"version", removed.version}});
}

}  // namespace hopwave::cli
