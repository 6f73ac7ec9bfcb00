#include "client/cpp/messages.h"

#include "client/cpp/tensor_messages.h"

namespace hopwave::client {
namespace {

std::string CheckedText(const std::string& text, const char* what) {
  if (wire::ToValidUtf8(text) != text) Refuse(std::string(what) + " is not valid UTF-8");
  return text;
}

template <typename Id>
void Put(std::span<const Id> ids, v1::VertexIds& message) {
  if constexpr (std::is_same_v<Id, std::string>) {
    for (const std::string& id : ids) CheckedText(id, "a vertex id");
  }
  wire::PutIds(ids, message);
}

}  // namespace

std::string CheckedGraphName(const std::string& graph) {
  return CheckedText(graph, "the graph's name");
}

std::string CheckedFeaturesName(const std::string& features) {
  return CheckedText(features, "the feature matrix's name");
}

std::string CheckedSetName(const std::string& set) {
  return CheckedText(set, "a vertex set's name");
}

std::string CheckedTypeName(const std::string& type) { return CheckedText(type, "an edge's type"); }

v1::VertexIds ToMessage(const IdSpan& ids) {
  v1::VertexIds message;
  std::visit([&](auto column) { Put(column, message); }, ids);
  return message;
}

void CheckOneKind(const VertexIds& ids) {
  if (ids.integers.empty() || ids.strings.empty()) return;
  Refuse("a list of ids has both integers and strings; use one");
}

void PutIds(const VertexIds& ids, size_t begin, size_t end, v1::VertexIds& message) {
  CheckOneKind(ids);
  if (begin == end) return;
  if (ids.strings.empty()) return Put(std::span(ids.integers).subspan(begin, end - begin), message);
  Put(std::span(ids.strings).subspan(begin, end - begin), message);
}

v1::LoadHeader ToMessage(const std::string& graph, const LoadOptions& options) {
  v1::LoadHeader message;
  message.set_graph(CheckedGraphName(graph));
  message.set_undirected(options.undirected);
  message.set_deduplicate(options.deduplicate);
  message.set_ignore_weights(options.ignore_weights);
  message.set_ignore_types(options.ignore_types);
  message.set_stage(options.stage);
  message.set_fresh(options.fresh);
  return message;
}

v1::FileInput ToMessage(const Paths& parts, const FileOptions& options) {
  const auto name = [&](const std::filesystem::path& path) {
    return options.on_server ? CheckedText(path, "a path on the server")
                             : wire::ToValidUtf8(path.filename().string());
  };
  v1::FileInput message;
  for (const std::filesystem::path& part : parts) message.add_parts(name(part));
  if (options.vertex_list) message.set_vertex_list(name(*options.vertex_list));
  message.set_on_server(options.on_server);
  static_assert(static_cast<int>(FileFormat::kNpz) == v1::FILE_FORMAT_NPZ);
  message.set_format(static_cast<v1::FileFormat>(options.format));
  message.set_source_column(wire::ToValidUtf8(options.source_column));
  message.set_target_column(wire::ToValidUtf8(options.target_column));
  message.set_weight_column(wire::ToValidUtf8(options.weight_column));
  message.set_type_column(wire::ToValidUtf8(options.type_column));
  message.set_delimiter(CheckedText(options.delimiter, "the delimiter"));
  message.set_skip_incomplete(options.skip_incomplete);
  if (options.has_header) message.set_has_header(*options.has_header);
  return message;
}

v1::EstimateLoadRequest ToMessage(const GraphSize& size) {
  v1::EstimateLoadRequest message;
  message.set_vertices(size.vertices);
  message.set_edges(size.edges);
  message.set_undirected(size.undirected);
  message.set_weighted(size.weighted);
  message.set_typed(size.typed);
  message.set_id_bytes(size.id_bytes);
  message.set_feature_bytes(size.feature_bytes);
  return message;
}

GraphInfo FromMessage(const v1::GraphInfo& message) {
  GraphInfo info{.name = message.name(),
                 .vertices = message.vertices(),
                 .edges = message.edges(),
                 .arcs = message.arcs(),
                 .loops = message.loops(),
                 .undirected = message.undirected(),
                 .string_ids = message.string_ids(),
                 .weighted = message.weighted(),
                 .version = message.version(),
                 .staged = message.staged(),
                 .edge_types = {message.edge_types().begin(), message.edge_types().end()}};
  for (const v1::ShardInfo& shard : message.shards()) {
    info.shards.push_back(
        {.vertices = shard.vertices(), .arcs = shard.arcs(), .bytes = shard.bytes()});
  }
  for (const v1::FeatureInfo& features : message.features()) {
    info.features.push_back(FromMessage(features));
  }
  for (const v1::VertexSetInfo& set : message.vertex_sets()) {
    info.vertex_sets.push_back({set.name(), set.size()});
  }
  return info;
}

GraphInfo FromMessage(const v1::LoadGraphResponse& message) {
  GraphInfo info = FromMessage(message.graph());
  if (!message.has_report()) return info;
  const v1::ReadReport& report = message.report();
  info.report = {.format = static_cast<FileFormat>(report.format()),
                 .parts = report.parts(),
                 .vertex_list = report.vertex_list(),
                 .edges_read = report.edges_read(),
                 .delimiter = report.delimiter(),
                 .has_header = report.has_header(),
                 .title_rows = report.title_rows(),
                 .comment_lines = report.comment_lines(),
                 .empty_lines = report.empty_lines(),
                 .incomplete_rows = report.incomplete_rows()};
  static_assert(static_cast<int>(ColumnRole::kWeight) == v1::COLUMN_ROLE_WEIGHT);
  for (const v1::Column& column : report.columns()) {
    info.report->columns.push_back({column.name(), static_cast<ColumnRole>(column.role())});
  }
  return info;
}

EdgeChange FromMessage(const v1::ChangeEdgesResponse& message) {
  return {.graph = FromMessage(message.graph()),
          .added = message.added(),
          .removed = message.removed(),
          .repeats = message.repeats(),
          .missing = message.missing(),
          .new_vertices = message.new_vertices(),
          .incomplete_rows = message.incomplete_rows()};
}

Estimate FromMessage(const v1::EstimateLoadResponse& message) {
  return {.peak_bytes = message.peak_bytes(),
          .resident_bytes = message.resident_bytes(),
          .device_bytes = message.device_bytes(),
          .available_bytes = message.available_bytes(),
          .fits = message.fits(),
          .refusal = message.refusal()};
}

ServerInfo FromMessage(const v1::DescribeServerResponse& message) {
  ServerInfo info{.version = message.version(),
                  .memory_used_bytes = message.memory_used_bytes(),
                  .memory_limit_bytes = message.memory_limit_bytes(),
                  .durable = message.durable()};
  for (const v1::SetAside& graph : message.set_aside()) {
    info.set_aside.push_back({graph.graph(), graph.path(), graph.cause()});
  }
  for (const v1::DeviceInfo& device : message.devices()) {
    info.devices.push_back({.backend = device.backend(),
                            .ordinal = device.ordinal(),
                            .name = device.name(),
                            .threads = device.threads(),
                            .memory_bytes = device.memory_bytes()});
  }
  return info;
}

void AppendIds(const v1::VertexIds& piece, VertexIds& ids) {
  std::vector<uint32_t> narrow;
  AppendNumbers(piece.uint32s(), narrow);
  ids.integers.insert(ids.integers.end(), narrow.begin(), narrow.end());
  AppendNumbers(piece.int64s(), ids.integers);
  ids.strings.insert(ids.strings.end(), piece.text().begin(), piece.text().end());
}

void Append(const v1::ListVerticesResponse& piece, VertexIds& vertices) {
  AppendIds(piece.vertices(), vertices);
}

void Append(const v1::GetVertexSetResponse& piece, VertexIds& vertices) {
  AppendIds(piece.vertices(), vertices);
}

}  // namespace hopwave::client
