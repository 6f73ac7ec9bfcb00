// The calls that walk a graph, and those on the sets and the columns of vertices that they use.
#include <chrono>
#include <string>

#include "client/cpp/call.h"
#include "client/cpp/chunked_request.h"
#include "client/cpp/client.h"
#include "client/cpp/messages.h"
#include "client/cpp/traversal_messages.h"
#include "proto/columns.h"
#include "proto/wire.h"

namespace hopwave::client {
namespace {

// At five bytes an item, an answer with no paths is then sure to fit in one message.
constexpr size_t kItemsPerRequest = size_t{1} << 18;
static_assert(kItemsPerRequest <= wire::kMaxBatchItems);

// Half of what a server takes, which leaves the other half to the filter.
constexpr size_t kItemBytesPerRequest = wire::kMaxRequestBytes / 2;

size_t EncodedSize(const VertexIds& ids, size_t i) {
  return ids.strings.empty() || !ids.integers.empty() ? sizeof(int64_t)
                                                      : wire::EncodedSize(ids.strings[i]);
}

void CheckSize(const google::protobuf::MessageLite& request) {
  if (request.ByteSizeLong() <= wire::kMaxRequestBytes) return;
  throw Error(ErrorCode::kResourceExhausted,
              "the query's ids take more than the " + std::to_string(wire::kMaxRequestBytes >> 20) +
                  " MiB that a request may hold; store the long lists as vertex sets");
}

// A call of one message, whose reply streams.
template <typename Result, typename Request, typename Piece>
Result Download(const Connection& connection,
                std::unique_ptr<grpc::ClientReader<Piece>> (Stub::*method)(grpc::ClientContext*,
                                                                           const Request&),
                const Request& request, const CallOptions& options,
                Call::Memory memory = Call::kSends) {
  CheckSize(request);
  Call call(connection, options, memory);
  return ReadAll<Result, Piece>(call, *(call.stub().*method)(call.context(), request));
}

// Calls ask(graph, begin, end, options) for each run of items that fits in a request, and once for
// no items. Several requests share a snapshot.
template <typename ItemBytes, typename Ask>
void SplitBatch(const Client& client, const std::string& graph, size_t items, ItemBytes item_bytes,
                CallOptions options, Ask ask) {
  using Clock = std::chrono::steady_clock;
  std::optional<Snapshot> snapshot;
  for (size_t begin = 0, end = 0;; begin = end) {
    for (size_t bytes = 0; end < items && end - begin < kItemsPerRequest; ++end) {
      bytes += item_bytes(end);
      if (bytes > kItemBytesPerRequest && end > begin) break;
    }
    const Clock::time_point start = Clock::now();
    if (begin == 0 && end < items) snapshot = client.HoldSnapshot(graph, options);
    ask(snapshot ? snapshot->name() : graph, begin, end, options);
    if (end == items) return;
    if (options.timeout) {
      *options.timeout -= std::chrono::floor<std::chrono::milliseconds>(Clock::now() - start);
    }
  }
}

bool NeedsColumns(const Filter& filter) {
  return filter.rules_walks() || !filter.where.empty() || !filter.vertex_where.empty();
}

template <typename Request>
void NameSet(const std::string& graph, const std::string& name, Request& request) {
  request.set_graph(CheckedGraphName(graph));
  request.set_name(CheckedText(name, "a vertex set's name"));
}

}  // namespace

BfsResult Client::Bfs(const std::string& graph, const BfsQuery& query,
                      const CallOptions& call_options) const {
  if (NeedsColumns(query.filter)) RequireColumns(*connection_, call_options);
  return Download<BfsResult>(*connection_, &Stub::Bfs,
                             ToMessage(graph, query, 0, query.sources.size()), call_options,
                             Call::kShares);
}

std::vector<std::optional<BfsResult>> Client::BfsBatch(const std::string& graph,
                                                       const BfsQuery& query,
                                                       const CallOptions& call_options) const {
  if (NeedsColumns(query.filter)) RequireColumns(*connection_, call_options);
  std::vector<std::optional<BfsResult>> results(query.sources.size());
  const auto item_bytes = [&](size_t i) { return EncodedSize(query.sources, i); };
  const auto ask = [&](const std::string& name, size_t begin, size_t end,
                       const CallOptions& options) {
    v1::BfsBatchRequest request;
    *request.mutable_searches() = ToMessage(name, query, begin, end);
    CheckSize(request);
    Call call(*connection_, options, Call::kShares);
    const auto stream = call.stub().BfsBatch(call.context(), request);
    for (v1::BfsBatchResponse piece; stream->Read(&piece);) {
      Append(piece, std::span(results).subspan(begin, end - begin));
      if (auto& result = results[begin + piece.item()]) {
        AppendShared(call.sharing(), piece.piece(), *result);
      }
    }
    call.Finish(stream->Finish());
  };
  SplitBatch(*this, graph, results.size(), item_bytes, call_options, ask);
  return results;
}

ReachResult Client::Reach(const std::string& graph, const ReachQuery& query,
                          const CallOptions& call_options) const {
  const size_t pairs = query.paired().size();
  if (query.sources.size() != (query.source_set.empty() ? pairs : 0) ||
      query.targets.size() != (query.target_set.empty() ? pairs : 0)) {
    Refuse("there are " + std::to_string(query.sources.size()) + " sources but " +
           std::to_string(query.targets.size()) +
           " targets; give one of each a pair, or a set in place of all on one side");
  }
  if (NeedsColumns(query.filter) || !query.cost.empty() || !query.columns.empty()) {
    RequireColumns(*connection_, call_options);
  }
  const auto item_bytes = [&](size_t i) {
    constexpr size_t kParsedBytes = 128;  // Much of what it takes on the server.
    return i < pairs ? EncodedSize(query.sources, i) + EncodedSize(query.targets, i)
                     : ToMessage(query.set_pairs[i - pairs]).ByteSizeLong() + kParsedBytes;
  };
  ReachResult result;
  const auto ask = [&](const std::string& name, size_t begin, size_t end,
                       const CallOptions& options) {
    const v1::ReachRequest request = ToMessage(name, query, begin, end);
    ReachAnswer answer;
    if (query.lists_paths() || !query.cost.empty()) {
      answer = Download<ReachAnswer>(*connection_, &Stub::ReachStream, request, options);
    } else {
      CheckSize(request);
      const v1::ReachResponse response = Ask(*connection_, &Stub::Reach, request, options);
      Append(response, answer);
      answer.version = response.graph_version();
    }
    if (!query.hops) answer.hops.clear();  // An older server sends them.
    Join(answer, end - begin, query.hops, query.lists_paths(), result);
  };
  SplitBatch(*this, graph, pairs + query.set_pairs.size(), item_bytes, call_options, ask);
  return result;
}

PathsResult Client::AllPaths(const std::string& graph, const PathsQuery& query,
                             const CallOptions& call_options) const {
  const auto answer =
      Download<ReachAnswer>(*connection_, &Stub::Paths, ToMessage(graph, query), call_options);
  ReachResult items;
  Join(answer, answer.hops.size(), /*hops=*/true, /*paths=*/true, items);
  return {std::move(items.paths), answer.truncated, answer.items_on_devices == 0, answer.elapsed_ms,
          answer.version};
}

CheapestResult Client::Cheapest(const std::string& graph, const CheapestQuery& query,
                                const CallOptions& call_options) const {
  return Download<CheapestResult>(*connection_, &Stub::Cheapest, ToMessage(graph, query),
                                  call_options);
}

Expansion Client::ExpandFrontier(const std::string& graph, std::span<const uint32_t> frontier,
                                 const CallOptions& call_options) const {
  v1::ExpandFrontierRequest request;
  request.set_graph(CheckedGraphName(graph));
  Call call(*connection_, call_options);
  const auto stream = call.stub().ExpandFrontier(call.context());
  bool open = true;  // A stream that has closed says why in its status.
  wire::ForEachChunk(frontier, [&](auto words) {
    request.set_frontier(wire::Pack(words));
    open = open && stream->Write(request);
    request.clear_graph();
  });
  stream->WritesDone();
  return ReadAll<Expansion, v1::ExpandFrontierResponse>(call, *stream);
}

ComponentsResult Client::Components(const std::string& graph, const ComponentsQuery& query,
                                    const CallOptions& call_options) const {
  auto result = Download<ComponentsResult>(*connection_, &Stub::Components, ToMessage(graph, query),
                                           call_options, Call::kShares);
  if (result.strong != query.strong) {
    throw Error(ErrorCode::kFailedPrecondition,
                "this server is too old for strong components; upgrade it");
  }
  return result;
}

GraphInfo Client::BuildIndex(const std::string& graph, const CallOptions& call_options) const {
  return wire::Read<GraphInfo>(
      AskAbout(graph, *connection_, &Stub::BuildIndex, call_options).graph());
}

Versioned<VertexSetInfo> Client::PutVertexSet(const std::string& graph, const std::string& name,
                                              const VertexIds& vertices,
                                              const CallOptions& call_options) const {
  ChunkedRequest<v1::PutVertexSetRequest> request;
  NameSet(graph, name, *request);
  request->set_count(vertices.size());
  request.Add(&v1::PutVertexSetRequest::mutable_vertices, vertices);
  const auto response = request.Ask(*connection_, &Stub::PutVertexSet, call_options);
  return {{name, response.size(), response.unknown_ids()}, response.graph_version()};
}

Versioned<VertexIds> Client::GetVertexSet(const std::string& graph, const std::string& name,
                                          const CallOptions& call_options) const {
  v1::GetVertexSetRequest request;
  NameSet(graph, name, request);
  return Download<Versioned<VertexIds>>(*connection_, &Stub::GetVertexSet, request, call_options);
}

Versioned<VertexIds> Client::ListVertices(const std::string& graph,
                                          const CallOptions& call_options) const {
  v1::ListVerticesRequest request;
  request.set_graph(CheckedGraphName(graph));
  return Download<Versioned<VertexIds>>(*connection_, &Stub::ListVertices, request, call_options);
}

uint64_t Client::DropVertexSet(const std::string& graph, const std::string& name,
                               const CallOptions& call_options) const {
  v1::DropVertexSetRequest request;
  NameSet(graph, name, request);
  return Ask(*connection_, &Stub::DropVertexSet, request, call_options).graph_version();
}

uint64_t Client::PutVertexColumn(const std::string& graph, const ColumnValues& values,
                                 const std::optional<VertexIds>& vertices,
                                 const CallOptions& call_options) const {
  CheckValues(values);
  if (vertices && vertices->size() != values.size())
    Refuse("a column needs one value for each of the vertices");
  v1::PutVertexColumnRequest request;
  request.set_graph(CheckedGraphName(graph));
  request.set_count(values.size());
  request.set_lists_vertices(vertices.has_value());
  wire::PutValues(values, [](auto all) { return all.first(0); }, *request.mutable_values());

  Call call(*connection_, call_options);
  v1::PutVertexColumnResponse response;
  const auto stream = call.stub().PutVertexColumn(call.context(), &response);
  bool open = stream->Write(request);  // A stream that has closed says why in its status.
  const auto row_bytes = [&](size_t i) {
    return wire::ValueBytes(values, i) + (vertices ? EncodedSize(*vertices, i) : 0);
  };
  size_t sent = 0;
  wire::ForEachChunk(values.size(), row_bytes, [&](auto part) {
    request.Clear();
    wire::PutValues(values, part, *request.mutable_values());
    const size_t count = part(std::span(values.integers)).size() +
                         part(std::span(values.reals)).size() +
                         part(std::span(values.texts)).size();
    if (vertices) PutIds(*vertices, sent, sent + count, *request.mutable_vertices());
    sent += count;
    open = open && stream->Write(request);
  });
  stream->WritesDone();
  call.Finish(stream->Finish());
  return response.graph_version();
}

uint64_t Client::DropVertexColumn(const std::string& graph, const std::string& name,
                                  const CallOptions& call_options) const {
  v1::DropVertexColumnRequest request;
  request.set_graph(CheckedGraphName(graph));
  request.set_name(CheckedText(name, "a column's name"));
  return Ask(*connection_, &Stub::DropVertexColumn, request, call_options).graph_version();
}

}  // namespace hopwave::client
