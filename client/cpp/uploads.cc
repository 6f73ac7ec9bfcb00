// The calls that upload edges: loads and batches.
#include <cerrno>
#include <fstream>
#include <map>
#include <system_error>

#include "client/cpp/call.h"
#include "client/cpp/client.h"
#include "client/cpp/messages.h"
#include "client/cpp/traversal_messages.h"
#include "proto/columns.h"
#include "proto/wire.h"

namespace hopwave::client {
namespace {

// One call, from its header to the message marked `last`.
template <typename Message, typename Response>
class Upload {
 public:
  using Request = Message;

  template <typename Header>
  Upload(const Connection& connection, UploadMethod<Request, Response> method, const Header& header,
         const CallOptions& options)
      : call_(connection, options), stream_((call_.stub().*method)(call_.context(), &response_)) {
    Request request;
    *request.mutable_header() = header;
    Write(request);
  }

  void ReportTo(const std::function<void(const LoadProgress&)>& listener, uint64_t total_bytes) {
    listener_ = listener;
    progress_.total_bytes = total_bytes;
  }

  void Send(const Request& request, uint64_t bytes) {
    Write(request);
    progress_.sent_bytes += bytes;
    if (listener_) listener_(progress_);
  }

  auto Finish() {
    progress_.building = true;
    if (listener_) listener_(progress_);
    Request request;
    request.set_last(true);
    Write(request);
    stream_->WritesDone();
    call_.Finish(stream_->Finish());
    return client::FromMessage(response_);
  }

 private:
  void Write(const Request& request) {
    if (stream_->Write(request)) return;
    call_.Finish(stream_->Finish());
    throw Error(ErrorCode::kInternal, "the server ended the load before it had all the data");
  }

  std::function<void(const LoadProgress&)> listener_;
  LoadProgress progress_;
  Call call_;
  Response response_;
  std::unique_ptr<grpc::ClientWriter<Request>> stream_;
};

using Load = Upload<v1::LoadGraphRequest, v1::LoadGraphResponse>;
using Batch = Upload<v1::ChangeEdgesRequest, v1::ChangeEdgesResponse>;

// The library has no Quote(), so a file's name, which may hold anything, is left out.
[[noreturn]] void FailToRead(int cause, size_t index, size_t files) {
  const std::string file =
      files == 1 ? "the graph file"
                 : "file " + std::to_string(index + 1) + " of " + std::to_string(files);
  throw Error(cause == ENOENT ? ErrorCode::kNotFound : ErrorCode::kFailedPrecondition,
              "cannot read " + file + ": " + std::generic_category().message(cause));
}

// 0 if any is a pipe.
uint64_t TotalSize(const Paths& files) {
  uint64_t total = 0;
  for (const std::filesystem::path& file : files) {
    std::error_code has_no_size;
    total += std::filesystem::file_size(file, has_no_size);
    if (has_no_size) return 0;
  }
  return total;
}

template <typename Stream>
void SendFiles(const Paths& files, Stream& upload) {
  typename Stream::Request request;
  std::string& data = *request.mutable_file()->mutable_data();
  for (size_t index = 0; index < files.size(); ++index) {
    std::ifstream input(files[index], std::ios::binary);
    if (!input) FailToRead(errno, index, files.size());
    while (input) {
      data.resize(wire::kChunkBytes);
      input.read(data.data(), wire::kChunkBytes);
      if (input.bad()) FailToRead(errno, index, files.size());
      data.resize(input.gcount());
      request.mutable_file()->set_end_of_file(input.eof());
      upload.Send(request, data.size());
    }
  }
}

template <typename Ids>
size_t CountOf(const Ids& ids) {
  return std::visit([](auto column) { return column.size(); }, ids);
}

template <typename T>
uint64_t EncodedSize(std::span<const T> column) {
  uint64_t bytes = 0;
  for (const T& id : column) bytes += wire::EncodedSize(id);
  return bytes;
}

constexpr auto kEncodedSize = [](auto column) { return EncodedSize(column); };

void CheckOneAnEdge(size_t count, size_t edges, const std::string& what) {
  if (count == 0 || count == edges) return;
  Refuse("there are " + std::to_string(edges) + " edges but " + std::to_string(count) + " " + what +
         "; give one for each edge, or none");
}

void CheckLengths(const Edges& edges) {
  const size_t sources = CountOf(edges.sources);
  const size_t targets = CountOf(edges.targets);
  if (sources != targets) {
    Refuse("there are " + std::to_string(sources) + " sources but " + std::to_string(targets) +
           " targets; an edge needs one of each");
  }
  CheckOneAnEdge(edges.weights.size(), sources, "weights");
  CheckOneAnEdge(edges.types.size(), sources, "types");
  for (const ColumnValues& column : edges.columns) {
    CheckValues(column);
    if (column.size() != sources) Refuse("a column must have one value for each edge");
  }
}

void PutTypes(std::span<const std::string> types, v1::EdgeChunk& chunk) {
  std::map<std::string_view, uint32_t> numbers;
  std::vector<uint32_t> indexes;
  for (const std::string& type : types) {
    const auto [entry, is_new] = numbers.try_emplace(type, numbers.size());
    if (is_new) chunk.add_type_names(CheckedText(type, "an edge's type"));
    indexes.push_back(entry->second);
  }
  chunk.set_types(wire::Pack<uint32_t>(indexes));
}

template <typename Stream, typename Request>
void SendEdges(const Edges& edges, v1::EdgeChunk* (Request::*field)(), Stream& upload) {
  const auto send = [&](auto sources, auto targets) {
    const auto edge_bytes = [&](size_t i) {
      size_t value_bytes = 0;
      for (const ColumnValues& column : edges.columns) value_bytes += wire::ValueBytes(column, i);
      return value_bytes + wire::EncodedSize(sources[i]) + wire::EncodedSize(targets[i]) +
             (edges.weights.empty() ? 0 : sizeof(double)) +
             (edges.types.empty() ? 0 : wire::EncodedSize(edges.types[i]));
    };
    wire::ForEachChunk(sources.size(), edge_bytes, [&](auto part) {
      const auto from = part(sources);
      const auto to = part(targets);
      Request request;
      v1::EdgeChunk& chunk = *(request.*field)();
      *chunk.mutable_sources() = ToMessage(from);
      *chunk.mutable_targets() = ToMessage(to);
      chunk.set_weights(wire::Pack(part(edges.weights)));
      PutTypes(part(edges.types), chunk);
      for (const ColumnValues& column : edges.columns)
        wire::PutValues(column, part, *chunk.add_columns());
      upload.Send(request, EncodedSize(from) + EncodedSize(to) + chunk.weights().size());
    });
  };
  std::visit(send, edges.sources, edges.targets);
}

template <typename Id>
void SendVertices(std::span<const Id> ids, Load& upload) {
  wire::ForEachChunk(
      ids.size(), [&](size_t i) { return wire::EncodedSize(ids[i]); },
      [&](auto part) {
        v1::LoadGraphRequest request;
        *request.mutable_vertices() = ToMessage(part(ids));
        upload.Send(request, EncodedSize(part(ids)));
      });
}

template <typename Id>
void SendNeighbors(std::span<const Id> neighbors, std::span<const double> weights, Load& upload) {
  const size_t bytes = sizeof(Id) + (weights.empty() ? 0 : sizeof(double));
  wire::ForEachChunk(
      neighbors.size(), [=](size_t) { return bytes; },
      [&](auto part) {
        v1::LoadGraphRequest request;
        v1::CsrChunk& chunk = *request.mutable_csr();
        *chunk.mutable_neighbors() = ToMessage(part(neighbors));
        chunk.set_weights(wire::Pack(part(weights)));
        upload.Send(request, part(neighbors).size() * bytes);
      });
}

}  // namespace

GraphInfo Client::LoadFile(const std::string& graph, const std::filesystem::path& file,
                           const FileOptions& file_options, const LoadOptions& options,
                           const CallOptions& call_options) const {
  return LoadFiles(graph, {file}, file_options, options, call_options);
}

GraphInfo Client::LoadFiles(const std::string& graph, const Paths& parts,
                            const FileOptions& file_options, const LoadOptions& options,
                            const CallOptions& call_options) const {
  if (parts.empty()) Refuse("there are no files to load; give at least one");
  v1::LoadHeader header = ToMessage(graph, options);
  *header.mutable_file() = ToMessage(parts, file_options);
  Paths files = parts;
  if (file_options.vertex_list) files.insert(files.begin(), *file_options.vertex_list);
  if (file_options.on_server) files.clear();

  Load upload(*connection_, &Stub::LoadGraph, header, call_options);
  upload.ReportTo(options.progress, TotalSize(files));
  SendFiles(files, upload);
  return upload.Finish();
}

GraphInfo Client::LoadEdges(const std::string& graph, const Edges& edges,
                            const LoadOptions& options, const CallOptions& call_options) const {
  CheckLengths(edges);
  v1::LoadHeader header = ToMessage(graph, options);
  v1::EdgeInput& input = *header.mutable_edges();
  if (edges.vertex_count) input.set_vertex_count(*edges.vertex_count);
  input.set_lists_vertices(edges.vertices.has_value());
  const IdSpan vertices = edges.vertices.value_or(IdSpan());

  Load upload(*connection_, &Stub::LoadGraph, header, call_options);
  upload.ReportTo(options.progress,
                  std::visit(kEncodedSize, vertices) + std::visit(kEncodedSize, edges.sources) +
                      std::visit(kEncodedSize, edges.targets) + edges.weights.size_bytes());
  std::visit([&](auto ids) { SendVertices(ids, upload); }, vertices);
  SendEdges(edges, &v1::LoadGraphRequest::mutable_edges, upload);
  return upload.Finish();
}

GraphInfo Client::LoadCsr(const std::string& graph, const Csr& csr, const LoadOptions& options,
                          const CallOptions& call_options) const {
  if (csr.offsets.empty())
    Refuse("there are no offsets; CSR has one more offset than it has vertices");
  CheckOneAnEdge(csr.weights.size(), CountOf(csr.neighbors), "weights");
  v1::LoadHeader header = ToMessage(graph, options);
  header.mutable_csr()->set_vertex_count(csr.offsets.size() - 1);

  Load upload(*connection_, &Stub::LoadGraph, header, call_options);
  upload.ReportTo(options.progress, csr.offsets.size_bytes() +
                                        std::visit(kEncodedSize, csr.neighbors) +
                                        csr.weights.size_bytes());
  wire::ForEachChunk(csr.offsets, [&](auto offsets) {
    v1::LoadGraphRequest request;
    request.mutable_csr()->set_offsets(wire::Pack(offsets));
    upload.Send(request, offsets.size_bytes());
  });
  std::visit([&](auto neighbors) { SendNeighbors(neighbors, csr.weights, upload); }, csr.neighbors);
  return upload.Finish();
}

EdgeChange Client::ChangeEdges(const std::string& graph, const EdgeBatch& batch,
                               const CallOptions& call_options) const {
  for (const Edges* edges : {&batch.remove, &batch.add}) {
    CheckLengths(*edges);
    if (edges->vertex_count || edges->vertices) {
      Refuse("a batch declares no vertices; its new ids become vertices");
    }
  }
  v1::ChangeEdgesHeader header;
  header.set_graph(CheckedGraphName(graph));
  if (!batch.remove_where.empty()) RequireColumns(*connection_, call_options);
  for (const Condition& one : batch.remove_where) PutCondition(one, *header.add_remove_where());
  Batch upload(*connection_, &Stub::ChangeEdges, header, call_options);
  SendEdges(batch.remove, &v1::ChangeEdgesRequest::mutable_remove, upload);
  SendEdges(batch.add, &v1::ChangeEdgesRequest::mutable_add, upload);
  return upload.Finish();
}

EdgeChange Client::ChangeEdgesFromFiles(const std::string& graph, const FileBatch& batch,
                                        const CallOptions& call_options) const {
  v1::ChangeEdgesHeader header;
  header.set_graph(CheckedGraphName(graph));
  header.set_ignore_weights(batch.ignore_weights);
  header.set_ignore_types(batch.ignore_types);
  if (!batch.remove.empty())
    *header.mutable_remove_files() = ToMessage(batch.remove, batch.file_options);
  if (!batch.add.empty()) *header.mutable_add_files() = ToMessage(batch.add, batch.file_options);
  Paths files = batch.remove;
  files.insert(files.end(), batch.add.begin(), batch.add.end());

  if (!batch.remove_where.empty()) RequireColumns(*connection_, call_options);
  for (const Condition& one : batch.remove_where) PutCondition(one, *header.add_remove_where());
  Batch upload(*connection_, &Stub::ChangeEdges, header, call_options);
  if (!batch.file_options.on_server) SendFiles(files, upload);
  return upload.Finish();
}

}  // namespace hopwave::client
