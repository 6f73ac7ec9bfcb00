#include <nlohmann/json.hpp>

#include "client/cli/report.h"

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
          {"empty_lines", report.empty_lines}};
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
                 {"features", features}};
  if (graph.report) object.update(Describe(*graph.report));
  return object;
}

}  // namespace

std::string ToJson(const Search& search) {
  const client::BfsResult& result = search.result;
  Json object = {{"graph", search.graph.name},
                 {"version", result.version},
                 {"vertices", search.graph.vertices},
                 {"edges", search.graph.edges},
                 {"reached", result.reached},
                 {"level_sizes", result.level_sizes},
                 {"truncated", result.truncated},
                 {"backend", search.server.devices.at(0).backend},
                 {"shards", search.graph.shards.size()},
                 {"elapsed_ms", result.elapsed_ms},
                 {"work",
                  {{"edges", result.work.edges},
                   {"push_levels", result.work.push_levels},
                   {"pull_levels", result.work.pull_levels}}}};
  if (search.arguments.query.target) {
    object["target_distance"] = result.target_distance ? Json(*result.target_distance) : Json();
  }
  return Line(object);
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
                 {"new_vertices", change.new_vertices}});
  return Line(object);
}

std::string ToJson(const Removed& removed) {
  return Line(
      {{removed.staged ? "discarded" : "unloaded", removed.graph}, {"version", removed.version}});
}

}  // namespace hopwave::cli
