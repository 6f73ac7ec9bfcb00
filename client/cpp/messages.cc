#include "client/cpp/messages.h"

#include "client/cpp/tensor_messages.h"

namespace hopwave::client {
namespace {

template <typename Id>
void Put(std::span<const Id> ids, v1::VertexIds& message) {
  if constexpr (std::is_same_v<Id, std::string>) {
    for (const std::string& id : ids) CheckedText(id, "a vertex id");
  }
  wire::PutIds(ids, message);
}

}  // namespace

std::string CheckedText(const std::string& text, const char* what) {
  if (wire::ToValidUtf8(text) != text) Refuse(std::string(what) + " is not valid UTF-8");
  return text;
}

v1::VertexIds ToMessage(const IdSpan& ids) {
  v1::VertexIds message;
  std::visit([&](auto column) { Put(column, message); }, ids);
  return message;
}

void CheckOneKind(const VertexIds& ids) {
  if (ids.integers.empty() || ids.strings.empty()) return;
  Refuse("a list of ids has both integers and strings; use one");
}

void CheckValues(const ColumnValues& values) {
  CheckedText(values.name, "a column's name");
  for (const std::string& text : values.texts) {
    if (values.kind != ColumnKind::kRows) CheckedText(text, "a column's value");
  }
  const size_t suited = HasDictionary(values.kind)            ? values.texts.size()
                        : values.kind == ColumnKind::kFloat64 ? values.reals.size()
                                                              : values.integers.size();
  if (suited != values.size())
    Refuse("a column has values in a vector that does not suit its kind");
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
  wire::Write(options, message);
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
  message.set_format(wire::Encode<v1::FileFormat>(options.format));
  message.set_source_column(wire::ToValidUtf8(options.source_column));
  message.set_target_column(wire::ToValidUtf8(options.target_column));
  message.set_weight_column(wire::ToValidUtf8(options.weight_column));
  message.set_type_column(wire::ToValidUtf8(options.type_column));
  message.set_delimiter(CheckedText(options.delimiter, "the delimiter"));
  message.set_skip_incomplete(options.skip_incomplete);
  PutTexts(options.edge_columns, "a column's name", message.mutable_edge_columns());
  message.set_all_edge_columns(options.all_edge_columns);
  message.set_time_format(CheckedText(options.time_format, "the time format"));
  if (options.has_header) message.set_has_header(*options.has_header);
  return message;
}

GraphInfo FromMessage(const v1::LoadGraphResponse& message) {
  auto info = wire::Read<GraphInfo>(message.graph());
  if (message.has_report()) info.report = wire::Read<ReadReport>(message.report());
  return info;
}

void AppendIds(const v1::VertexIds& piece, VertexIds& ids) {
  std::vector<uint32_t> narrow;
  AppendNumbers(piece.uint32s(), narrow);
  ids.integers.insert(ids.integers.end(), narrow.begin(), narrow.end());
  AppendNumbers(piece.int64s(), ids.integers);
  ids.strings.insert(ids.strings.end(), piece.text().begin(), piece.text().end());
}

}  // namespace hopwave::client
