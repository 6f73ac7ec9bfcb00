#include "server/replies.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "proto/wire.h"
#include "server/tensor_stream.h"

namespace hopwave::server {
namespace {

void Put(std::span<const uint32_t> ids, v1::VertexIds& message) {
  message.set_uint32s(wire::Pack(ids));
}

void Put(std::span<const int64_t> ids, v1::VertexIds& message) {
  message.set_int64s(wire::Pack(ids));
}

void Put(std::span<const std::string_view> ids, v1::VertexIds& message) {
  for (const std::string_view id : ids) message.add_text(id.data(), id.size());
}

void SendSummary(const Graph& graph, const BfsResult& result, Send<v1::BfsResponse> send) {
  std::span<const uint64_t> levels = result.level_sizes;
  v1::BfsResponse piece;
  piece.set_graph_version(graph.version());
  v1::BfsSummary& summary = *piece.mutable_summary();
  summary.set_reached(std::reduce(levels.begin(), levels.end()));
  if (result.target_distance) summary.set_target_distance(*result.target_distance);
  summary.set_truncated(result.truncated);
  summary.set_elapsed_ms(std::chrono::duration<double, std::milli>(result.elapsed).count());
  summary.mutable_work()->set_edges(result.work.edges);
  summary.mutable_work()->set_push_levels(result.work.push_levels);
  summary.mutable_work()->set_pull_levels(result.work.pull_levels);

  constexpr size_t kLevelsPerPiece = 65'536;
  while (!levels.empty()) {
    const auto some = levels.first(std::min(levels.size(), kLevelsPerPiece));
    summary.mutable_level_sizes()->Add(some.begin(), some.end());
    send(piece);
    piece.clear_graph_version();
    summary.Clear();
    levels = levels.subspan(some.size());
  }
}

// `parents` is empty if they were not asked for.
template <typename Id>
void SendReached(std::span<const Id> vertices, std::span<const uint32_t> distances,
                 std::span<const Id> parents, Send<v1::BfsResponse> send) {
  const auto row_bytes = [&](size_t i) {
    return wire::EncodedSize(vertices[i]) + sizeof(uint32_t) +
           (parents.empty() ? 0 : wire::EncodedSize(parents[i]));
  };
  for (size_t begin = 0, end = 0; begin < vertices.size(); begin = end) {
    end = wire::ChunkEnd(begin, vertices.size(), row_bytes);
    v1::BfsResponse piece;
    Put(vertices.subspan(begin, end - begin), *piece.mutable_vertices());
    piece.set_distances(wire::Pack(distances.subspan(begin, end - begin)));
    if (!parents.empty()) Put(parents.subspan(begin, end - begin), *piece.mutable_parents());
    send(piece);
  }
}

}  // namespace

v1::FeatureInfo Describe(const std::string& name, const Features& features) {
  v1::FeatureInfo message;
  message.set_name(name);
  message.set_dtype(Encode(features.matrix().dtype));
  message.mutable_shape()->Add(features.shape().begin(), features.shape().end());
  return message;
}

v1::GraphInfo Describe(const Graph& graph, Stage stage) {
  const GraphInfo& info = graph.info();
  v1::GraphInfo message;
  message.set_name(graph.name());
  message.set_version(graph.version());
  message.set_staged(stage == Stage::kStaged);
  message.set_vertices(info.vertices);
  message.set_edges(info.edges);
  message.set_arcs(info.arcs);
  message.set_loops(info.loops);
  message.set_undirected(info.undirected);
  message.set_string_ids(graph.ids().has_string_ids());
  message.set_weighted(info.weighted);
  message.mutable_edge_types()->Add(info.type_names.begin(), info.type_names.end());
  for (const auto& [name, features] : graph.features().List()) {
    *message.add_features() = Describe(name, *features);
  }
  for (const ShardInfo& shard : info.shards) {
    v1::ShardInfo& entry = *message.add_shards();
    entry.set_vertices(shard.vertices);
    entry.set_arcs(shard.arcs);
    entry.set_bytes(shard.bytes);
  }
  return message;
}

v1::ChangeEdgesResponse Describe(const BatchResult& batch, Stage stage) {
  v1::ChangeEdgesResponse message;
  *message.mutable_graph() = Describe(*batch.graph, stage);
  message.set_added(batch.added);
  message.set_removed(batch.removed);
  message.set_repeats(batch.repeats);
  message.set_missing(batch.missing);
  message.set_new_vertices(batch.new_vertices);
  return message;
}

v1::EstimateLoadResponse Describe(const MemoryEstimate& estimate) {
  const uint64_t limit = HostBudget().limit();
  v1::EstimateLoadResponse message;
  message.set_peak_bytes(estimate.host_peak);
  message.set_resident_bytes(estimate.host_resident);
  message.set_device_bytes(estimate.device_resident);
  message.set_available_bytes(limit - std::min(HostBudget().used(), limit));
  message.set_fits(estimate.refusal.empty());
  message.set_refusal(estimate.refusal);
  return message;
}

v1::DescribeServerResponse Describe(const Engine& engine) {
  v1::DescribeServerResponse message;
  message.set_version(HOPWAVE_VERSION);
  message.set_memory_used_bytes(HostBudget().used());
  message.set_memory_limit_bytes(HostBudget().limit());
  for (const DeviceInfo& device : engine.devices()) {
    v1::DeviceInfo& entry = *message.add_devices();
    entry.set_backend(device.backend);
    entry.set_ordinal(device.ordinal);
    entry.set_name(device.name);
    entry.set_threads(device.threads);
    entry.set_memory_bytes(device.memory_bytes);
  }
  return message;
}

void ForEachIdChunk(const IdColumn& ids, absl::FunctionRef<void(v1::VertexIds&)> take) {
  const auto cut = [&](auto column) {
    for (size_t begin = 0, end = 0; begin < column.size(); begin = end) {
      end = wire::ChunkEnd(begin, column.size(),
                           [&](size_t i) { return wire::EncodedSize(column[i]); });
      v1::VertexIds chunk;
      Put(column.subspan(begin, end - begin), chunk);
      take(chunk);
    }
  };
  std::visit(cut, ids);
}

void SendVertices(const Graph& graph, Send<v1::ListVerticesResponse> send) {
  constexpr uint32_t kBatch = wire::kChunkBytes / sizeof(int64_t);
  const IdMap& ids = graph.ids();
  v1::ListVerticesResponse piece;
  piece.set_graph_version(graph.version());
  if (ids.size() == 0) send(piece);
  std::vector<Label> labels;
  IdStorage storage;
  for (uint32_t position = 0; position < ids.size();) {
    labels.resize(std::min(kBatch, ids.size() - position));
    for (Label& label : labels) label = ids.LabelAt(Position{position++});
    ForEachIdChunk(ids.Resolve(labels, storage), [&](v1::VertexIds& chunk) {
      piece.mutable_vertices()->Swap(&chunk);
      send(piece);
      piece.clear_graph_version();
    });
  }
}

void SendSearch(const Graph& graph, const BfsResult& result, BfsOutput output,
                Send<v1::BfsResponse> send) {
  SendSummary(graph, result, send);
  if (output == BfsOutput::kLevelSizes) return;
  const auto send_reached = [&]<typename Column>(Column vertices) {
    const bool parents = output == BfsOutput::kParents;
    SendReached(vertices, result.distances, parents ? std::get<Column>(result.parents) : Column(),
                send);
  };
  std::visit(send_reached, result.vertices);
}

void SendExpansion(const Graph& graph, uint64_t degree_sum, std::span<const uint32_t> neighbors,
                   Send<v1::ExpandFrontierResponse> send) {
  v1::ExpandFrontierResponse piece;
  piece.set_graph_version(graph.version());
  piece.set_degree_sum(degree_sum);
  wire::ForEachChunk(neighbors, [&](std::span<const uint32_t> words) {
    piece.set_neighbors(wire::Pack(words));
    send(piece);
    piece.Clear();
  });
}

}  // namespace hopwave::server
