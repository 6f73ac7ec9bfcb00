#include "server/rpc/replies.h"

#include <algorithm>
#include <vector>

#include "engine/index/index.h"
#include "proto/records.h"
#include "proto/wire.h"
#include "server/rpc/tensor_stream.h"

namespace hopwave::server {
v1::FeatureInfo Describe(const Graph& graph, const std::string& name, const Features& features) {
  v1::FeatureInfo message;
  message.set_name(name);
  message.set_dtype(wire::Encode<v1::DType>(features.matrix().dtype));
  const Shape shape = features.ShapeOfRows(graph.info().vertices);
  message.mutable_shape()->Add(shape.begin(), shape.end());
  message.set_missing_rows(graph.ids().removed().empty()
                               ? features.missing_count()
                               : features.Missing(graph.topology()).size());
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
    *message.add_features() = Describe(graph, name, *features);
  }
  for (const auto& [name, set] : graph.vertex_sets().List()) {
    v1::VertexSetInfo& entry = *message.add_vertex_sets();
    entry.set_name(name);
    entry.set_size(set->vertices().size());
  }
  for (const ColumnInfo& column : graph.traits().edge_columns)
    wire::Write(column, *message.add_edge_columns());
  for (const auto& [name, column] : graph.vertex_columns().List()) {
    wire::Write<ColumnInfo>(column->type, *message.add_vertex_columns());
  }
  for (const ShardInfo& shard : info.shards) wire::Write(shard, *message.add_shards());
  const Upkeep& upkeep = graph.upkeep();
  message.set_pending_changes(graph.topology().backlog().changes);
  message.set_log_bytes(upkeep.log_bytes);
  message.set_compactions(upkeep.compactions);
  message.set_last_compaction_time(upkeep.last_compaction.count());
  message.set_last_compaction_seconds(upkeep.last_compaction_time.count());
  message.set_compaction_error(wire::ToValidUtf8(upkeep.failure));
  wire::Write(DescribeIndex(graph), *message.mutable_index());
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

v1::DescribeServerResponse Describe(const Engine& engine) {
  v1::DescribeServerResponse message;
  message.set_version(HOPWAVE_VERSION);
  message.set_knows_columns(true);
  message.set_memory_used_bytes(HostBudget().used());
  message.set_memory_limit_bytes(HostBudget().limit());
  for (const DeviceInfo& device : engine.devices()) wire::Write(device, *message.add_devices());
  return message;
}

void ForEachIdChunk(const IdColumn& ids, absl::FunctionRef<void(v1::VertexIds&)> take) {
  const auto cut = [&](auto column) {
    wire::ForEachChunk(
        column.size(), [&](size_t i) { return wire::EncodedSize(column[i]); },
        [&](auto part) {
          v1::VertexIds chunk;
          wire::PutIds(part(column), chunk);
          take(chunk);
        });
  };
  std::visit(cut, ids);
}

void ForEachVertexChunk(const Graph& graph, size_t count, absl::FunctionRef<Label(size_t)> label_at,
                        absl::FunctionRef<void(v1::VertexIds&)> take) {
  constexpr size_t kBatch = wire::kChunkBytes / sizeof(int64_t);
  const IdMap& ids = graph.ids();
  std::vector<Label> labels;
  IdStorage storage;
  for (size_t next = 0; next < count;) {
    labels.resize(std::min(kBatch, count - next));
    for (Label& label : labels) label = label_at(next++);
    ForEachIdChunk(ids.Resolve(labels, storage), take);
  }
}

}  // namespace hopwave::server
