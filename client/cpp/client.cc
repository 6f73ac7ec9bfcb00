#include "client/cpp/client.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "client/cpp/call.h"
#include "client/cpp/messages.h"
#include "proto/wire.h"

namespace hopwave::client {

namespace {

// One LoadGraph call.
class Upload {
 public:
  Upload(const Connection& connection, const v1::LoadHeader& header, uint64_t total_bytes,
         const LoadOptions& options, const CallOptions& call_options)
      : options_(options),
        progress_{.total_bytes = total_bytes},
        call_(call_options),
        stream_(connection.stub->LoadGraph(call_.context(), &response_)) {
    v1::LoadGraphRequest request;
    *request.mutable_header() = header;
    Write(request);
  }

  void Send(const v1::LoadGraphRequest& request, uint64_t bytes) {
    Write(request);
    progress_.sent_bytes += bytes;
    if (options_.progress) options_.progress(progress_);
  }

  GraphInfo Finish() {
    progress_.building = true;
    if (options_.progress) options_.progress(progress_);
    v1::LoadGraphRequest request;
    request.set_last(true);
    Write(request);
    stream_->WritesDone();
    Check(stream_->Finish());
    return FromMessage(response_.graph());
  }

 private:
  void Write(const v1::LoadGraphRequest& request) {
    if (stream_->Write(request)) return;
    Check(stream_->Finish());
    throw Error(ErrorCode::kInternal, "the server ended the load before it had all the data");
  }

  const LoadOptions& options_;
  LoadProgress progress_;
  Call call_;
  v1::LoadGraphResponse response_;
  std::unique_ptr<grpc::ClientWriter<v1::LoadGraphRequest>> stream_;
};

template <typename T>
uint64_t EncodedSize(std::span<const T> column) {
  uint64_t bytes = 0;
  for (const T& id : column) bytes += wire::EncodedSize(id);
  return bytes;
}

// The weights of a load's edges: one for each, or none at all.
class Weights {
 public:
  Weights(std::span<const double> weights, size_t edges) : rest_(weights) {
    if (weights.empty() || weights.size() == edges) return;
    throw Error(ErrorCode::kInvalidArgument, "there are " + std::to_string(edges) + " edges but " +
                                                 std::to_string(weights.size()) +
                                                 " weights; give one for each edge, or none");
  }

  size_t bytes_per_edge() const { return rest_.empty() ? 0 : sizeof(double); }

  // Those of the next `edges`, packed.
  std::string Take(size_t edges) {
    const auto taken = rest_.first(rest_.empty() ? 0 : edges);
    rest_ = rest_.subspan(taken.size());
    return wire::Pack(taken);
  }

 private:
  std::span<const double> rest_;
};

template <typename Source, typename Target>
void SendEdges(std::span<const Source> sources, std::span<const Target> targets, Weights weights,
               Upload& upload) {
  for (size_t begin = 0, end = 0; begin < sources.size(); begin = end) {
    end = wire::ChunkEnd(begin, sources.size(), [&](size_t i) {
      return wire::EncodedSize(sources[i]) + wire::EncodedSize(targets[i]) +
             weights.bytes_per_edge();
    });
    const auto from = sources.subspan(begin, end - begin);
    const auto to = targets.subspan(begin, end - begin);
    v1::LoadGraphRequest request;
    v1::EdgeChunk& chunk = *request.mutable_edges();
    *chunk.mutable_sources() = ToMessage(from);
    *chunk.mutable_targets() = ToMessage(to);
    chunk.set_weights(weights.Take(end - begin));
    upload.Send(request, EncodedSize(from) + EncodedSize(to) + chunk.weights().size());
  }
}

template <typename Id>
void SendNeighbors(std::span<const Id> neighbors, Weights weights, Upload& upload) {
  while (!neighbors.empty()) {
    const size_t most = wire::kChunkBytes / (sizeof(Id) + weights.bytes_per_edge());
    const auto piece = neighbors.first(std::min(most, neighbors.size()));
    neighbors = neighbors.subspan(piece.size());
    v1::LoadGraphRequest request;
    v1::CsrChunk& chunk = *request.mutable_csr();
    *chunk.mutable_neighbors() = ToMessage(piece);
    chunk.set_weights(weights.Take(piece.size()));
    upload.Send(request, piece.size_bytes() + chunk.weights().size());
  }
}

[[noreturn]] void FailToRead() {
  const int cause = errno;
  throw Error(cause == ENOENT ? ErrorCode::kNotFound : ErrorCode::kFailedPrecondition,
              "cannot read the graph file: " + std::generic_category().message(cause));
}

constexpr auto kSize = [](auto column) { return column.size(); };
constexpr auto kEncodedSize = [](auto column) { return EncodedSize(column); };

}  // namespace

Client::Client(const std::string& address) : connection_(std::make_shared<Connection>(address)) {}

bool Client::WaitForServer(std::chrono::milliseconds limit) const {
  return connection_->channel->WaitForConnected(std::chrono::system_clock::now() + limit);
}

GraphInfo Client::LoadFile(const std::string& graph, const std::filesystem::path& file,
                           const FileOptions& file_options, const LoadOptions& options,
                           const CallOptions& call_options) const {
  std::ifstream input(file, std::ios::binary);
  if (!input) FailToRead();
  std::error_code has_no_size;
  const uint64_t size = std::filesystem::file_size(file, has_no_size);

  v1::LoadHeader header = ToMessage(graph, options);
  *header.mutable_file() = ToMessage(file.filename().string(), file_options);
  Upload upload(*connection_, header, has_no_size ? 0 : size, options, call_options);
  v1::LoadGraphRequest request;
  std::string& data = *request.mutable_file()->mutable_data();
  while (input) {
    data.resize(wire::kChunkBytes);
    input.read(data.data(), wire::kChunkBytes);
    if (input.bad()) FailToRead();
    data.resize(input.gcount());
    upload.Send(request, data.size());
  }
  return upload.Finish();
}

GraphInfo Client::LoadEdges(const std::string& graph, const Edges& edges,
                            const LoadOptions& options, const CallOptions& call_options) const {
  const size_t sources = std::visit(kSize, edges.sources);
  const size_t targets = std::visit(kSize, edges.targets);
  if (sources != targets) {
    throw Error(ErrorCode::kInvalidArgument, "there are " + std::to_string(sources) +
                                                 " sources but " + std::to_string(targets) +
                                                 " targets; an edge needs one of each");
  }
  const Weights weights(edges.weights, sources);
  v1::LoadHeader header = ToMessage(graph, options);
  v1::EdgeInput& input = *header.mutable_edges();
  if (edges.vertex_count) input.set_vertex_count(*edges.vertex_count);
  const uint64_t bytes = std::visit(kEncodedSize, edges.sources) +
                         std::visit(kEncodedSize, edges.targets) + edges.weights.size_bytes();
  Upload upload(*connection_, header, bytes, options, call_options);
  std::visit([&](auto from, auto to) { SendEdges(from, to, weights, upload); }, edges.sources,
             edges.targets);
  return upload.Finish();
}

GraphInfo Client::LoadCsr(const std::string& graph, const Csr& csr, const LoadOptions& options,
                          const CallOptions& call_options) const {
  if (csr.offsets.empty()) {
    throw Error(ErrorCode::kInvalidArgument,
                "there are no offsets; CSR has one more offset than it has vertices");
  }
  const Weights weights(csr.weights, std::visit(kSize, csr.neighbors));
  v1::LoadHeader header = ToMessage(graph, options);
  header.mutable_csr()->set_vertex_count(csr.offsets.size() - 1);
  const uint64_t bytes =
      csr.offsets.size_bytes() + std::visit(kEncodedSize, csr.neighbors) + csr.weights.size_bytes();
  Upload upload(*connection_, header, bytes, options, call_options);
  wire::ForEachChunk(csr.offsets, [&](auto offsets) {
    v1::LoadGraphRequest request;
    request.mutable_csr()->set_offsets(wire::Pack(offsets));
    upload.Send(request, offsets.size_bytes());
  });
  std::visit([&](auto neighbors) { SendNeighbors(neighbors, weights, upload); }, csr.neighbors);
  return upload.Finish();
}

std::vector<GraphInfo> Client::ListGraphs(const CallOptions& call_options) const {
  v1::ListGraphsResponse response;
  Check(connection_->stub->ListGraphs(Call(call_options).context(), {}, &response));
  std::vector<GraphInfo> graphs;
  for (const v1::GraphInfo& graph : response.graphs()) graphs.push_back(FromMessage(graph));
  return graphs;
}

GraphInfo Client::DescribeGraph(const std::string& graph, const CallOptions& call_options) const {
  v1::DescribeGraphRequest request;
  request.set_graph(CheckedGraphName(graph));
  v1::DescribeGraphResponse response;
  Check(connection_->stub->DescribeGraph(Call(call_options).context(), request, &response));
  return FromMessage(response.graph());
}

void Client::UnloadGraph(const std::string& graph, const CallOptions& call_options) const {
  v1::UnloadGraphRequest request;
  request.set_graph(CheckedGraphName(graph));
  v1::UnloadGraphResponse response;
  Check(connection_->stub->UnloadGraph(Call(call_options).context(), request, &response));
}

ServerInfo Client::DescribeServer(const CallOptions& call_options) const {
  v1::DescribeServerResponse response;
  Check(connection_->stub->DescribeServer(Call(call_options).context(), {}, &response));
  return FromMessage(response);
}

VertexIds Client::ListVertices(const std::string& graph, const CallOptions& call_options) const {
  v1::ListVerticesRequest request;
  request.set_graph(CheckedGraphName(graph));
  Call call(call_options);
  const auto stream = connection_->stub->ListVertices(call.context(), request);
  return ReadAll<VertexIds, v1::ListVerticesResponse>(*stream);
}

BfsResult Client::Bfs(const std::string& graph, const BfsQuery& query,
                      const CallOptions& call_options) const {
  Call call(call_options);
  const auto stream = connection_->stub->Bfs(call.context(), ToMessage(graph, query));
  return ReadAll<BfsResult, v1::BfsResponse>(*stream);
}

Expansion Client::ExpandFrontier(const std::string& graph, std::span<const uint32_t> frontier,
                                 const CallOptions& call_options) const {
  v1::ExpandFrontierRequest request;
  request.set_graph(CheckedGraphName(graph));
  Call call(call_options);
  const auto stream = connection_->stub->ExpandFrontier(call.context());
  bool open = true;  // A stream that has closed says why in its status.
  wire::ForEachChunk(frontier, [&](auto words) {
    request.set_frontier(wire::Pack(words));
    open = open && stream->Write(request);
    request.clear_graph();
  });
  stream->WritesDone();
  return ReadAll<Expansion, v1::ExpandFrontierResponse>(*stream);
}

}  // namespace hopwave::client
