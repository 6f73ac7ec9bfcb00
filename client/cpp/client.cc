#include "client/cpp/client.h"

#include <grpcpp/create_channel.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "client/cpp/messages.h"
#include "hopwave/v1/hopwave.grpc.pb.h"
#include "proto/wire.h"

namespace hopwave::client {

struct Connection {
  std::shared_ptr<grpc::Channel> channel;
  std::unique_ptr<v1::Hopwave::Stub> stub;
};

namespace {

void Check(const grpc::Status& status) {
  const std::string& message = status.error_message();
  switch (status.error_code()) {
    case grpc::OK:
      return;
    case grpc::INVALID_ARGUMENT:
      throw Error(ErrorCode::kInvalidArgument, message);
    case grpc::NOT_FOUND:
      throw Error(ErrorCode::kNotFound, message);
    case grpc::FAILED_PRECONDITION:
      throw Error(ErrorCode::kFailedPrecondition, message);
    case grpc::RESOURCE_EXHAUSTED:
      throw Error(ErrorCode::kResourceExhausted, message);
    case grpc::CANCELLED:
      throw Error(ErrorCode::kCancelled, "the call was cancelled");
    case grpc::DEADLINE_EXCEEDED:
      throw Error(ErrorCode::kDeadlineExceeded, "the call did not finish before its deadline");
    case grpc::UNAVAILABLE:
      throw Error(ErrorCode::kUnavailable, message);
    case grpc::UNIMPLEMENTED:
      throw Error(ErrorCode::kFailedPrecondition,
                  "the server does not offer this call: it is an older Hopwave, or not Hopwave");
    default:
      throw Error(ErrorCode::kInternal, message);
  }
}

// The context of one call. Destroying it cancels a call that has not finished.
class Call {
 public:
  explicit Call(const CallOptions& options)
      : on_stop_(options.stop, [this] { context_.TryCancel(); }) {
    // The clock counts nanoseconds, and would overflow on a timeout that means "for ever".
    constexpr std::chrono::milliseconds kLongest = std::chrono::years(100);
    if (options.timeout) {
      context_.set_deadline(std::chrono::system_clock::now() +
                            std::min(*options.timeout, kLongest));
    }
  }

  grpc::ClientContext* context() { return &context_; }

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

template <typename Result, typename Piece, typename Stream>
Result ReadAll(Stream& stream) {
  Result result;
  for (Piece piece; stream.Read(&piece);) Append(piece, result);
  Check(stream.Finish());
  return result;
}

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

template <typename Source, typename Target>
void SendEdges(std::span<const Source> sources, std::span<const Target> targets, Upload& upload) {
  for (size_t begin = 0, end = 0; begin < sources.size(); begin = end) {
    end = wire::ChunkEnd(begin, sources.size(), [&](size_t i) {
      return wire::EncodedSize(sources[i]) + wire::EncodedSize(targets[i]);
    });
    const auto from = sources.subspan(begin, end - begin);
    const auto to = targets.subspan(begin, end - begin);
    v1::LoadGraphRequest request;
    *request.mutable_edges()->mutable_sources() = ToMessage(from);
    *request.mutable_edges()->mutable_targets() = ToMessage(to);
    upload.Send(request, EncodedSize(from) + EncodedSize(to));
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

Client::Client(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Otherwise a new client inherits an older one's back-off from a server that has since started.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  const auto channel =
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
  connection_ = std::make_shared<Connection>(Connection{channel, v1::Hopwave::NewStub(channel)});
}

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
  v1::LoadHeader header = ToMessage(graph, options);
  v1::EdgeInput& input = *header.mutable_edges();
  if (edges.vertex_count) input.set_vertex_count(*edges.vertex_count);
  const uint64_t bytes =
      std::visit(kEncodedSize, edges.sources) + std::visit(kEncodedSize, edges.targets);
  Upload upload(*connection_, header, bytes, options, call_options);
  std::visit([&](auto from, auto to) { SendEdges(from, to, upload); }, edges.sources,
             edges.targets);
  return upload.Finish();
}

GraphInfo Client::LoadCsr(const std::string& graph, const Csr& csr, const LoadOptions& options,
                          const CallOptions& call_options) const {
  if (csr.offsets.empty()) {
    throw Error(ErrorCode::kInvalidArgument,
                "there are no offsets; CSR has one more offset than it has vertices");
  }
  v1::LoadHeader header = ToMessage(graph, options);
  header.mutable_csr()->set_vertex_count(csr.offsets.size() - 1);
  const uint64_t bytes = csr.offsets.size_bytes() + std::visit(kEncodedSize, csr.neighbors);
  Upload upload(*connection_, header, bytes, options, call_options);
  wire::ForEachChunk(csr.offsets, [&](auto offsets) {
    v1::LoadGraphRequest request;
    request.mutable_csr()->set_offsets(wire::Pack(offsets));
    upload.Send(request, offsets.size_bytes());
  });
  const auto send_neighbors = [&](auto neighbors) {
    v1::LoadGraphRequest request;
    *request.mutable_csr()->mutable_neighbors() = ToMessage(neighbors);
    upload.Send(request, neighbors.size_bytes());
  };
  std::visit([&](auto neighbors) { wire::ForEachChunk(neighbors, send_neighbors); }, csr.neighbors);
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
