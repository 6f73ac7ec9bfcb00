#include <nlohmann/json.hpp>

#include "client/cli/report.h"

namespace hopwave::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string Line(const Json& object) { return object.dump() + '\n'; }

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
  return {{"graph", graph.name},
          {"vertices", graph.vertices},
          {"edges", graph.edges},
          {"arcs", graph.arcs},
          {"loops", graph.loops},
          {"undirected", graph.undirected},
          {"string_ids", graph.string_ids},
          {"weighted", graph.weighted},
          {"shards", graph.shards.size()},
          {"shard_sizes", sizes},
          {"features", features}};
}

}  // namespace

std::string ToJson(const Search& search) {
  const client::BfsResult& result = search.result;
  Json object = {{"graph", search.graph.name},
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
  return Line({{"shape", computation.shape},
               {"dtype", NameOf(computation.dtype)},
               {"backend", computation.server.devices.at(0).backend},
               {"shards", computation.server.devices.size()},
               {"elapsed_ms", computation.timing.elapsed_ms},
               {"kernel_ms", computation.timing.kernel_ms},
               {"call_ms", computation.call_ms}});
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
  return Line({{"version", server.version},
               {"memory_used_bytes", server.memory_used_bytes},
               {"memory_limit_bytes", server.memory_limit_bytes},
               {"devices", devices}});
}

std::string ToJson(const Unloaded& unloaded) { return Line({{"unloaded", unloaded.graph}}); }

}  // namespace hopwave::cli
