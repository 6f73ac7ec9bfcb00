#include "server/rpc/handlers.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/inference.h"
#include "engine/scatter/scatter.h"
#include "server/rpc/shared_numbers.h"
#include "server/rpc/tensor_reply.h"
#include "server/rpc/tensor_stream.h"

namespace hopwave::server {
namespace {

template <typename Request>
struct Incoming : TensorStream {
  Incoming(Call& call, CallMemory& memory, Request& request, Receive<Request> receive)
      : TensorStream(call, memory, request, [&request, receive] { return receive(request); }) {}
};

Aggregation Decode(const v1::Aggregation& aggregation, const CallMemory& memory) {
  return {.features = aggregation.features(),
          .reduce = DecodeEnum<Reduce>(aggregation.reduce(), "reduce"),
          .gcn = DecodeEnum<v1::Norm>(aggregation.norm(), "norm") == v1::NORM_GCN,
          .hops = std::max(aggregation.hops(), 1U),
          .ignore_weights = aggregation.ignore_weights(),
          .own_rows = aggregation.own_rows(),
          .room = memory.room()};
}

template <typename Request>
std::optional<int64_t> DimSizeOf(const Request& request) {
  return request.has_dim_size() ? std::optional(request.dim_size()) : std::nullopt;
}

// A query that breaks a rule is refused before its data is read, and its data is freed before the
// reply goes out.
template <typename Request, typename Decode>
void RunStateless(Served& served, Call& call, Receive<Request> receive,
                  Send<v1::TensorResponse> send, Decode decode) {
  CallMemory memory = served.MemoryOf(call);
  const TensorResult result = [&] {
    Request request;
    Incoming stream(call, memory, request, receive);
    auto spec = Resolve(decode(request, stream));
    stream.Await("index");
    return Compute(served.engine.shared_scheduler(), std::move(spec), call.checkpoint(),
                   {.room = memory.room(), .await_values = [&] { stream.Finish(); }});
  }();
  TensorReply reply(call, memory, send);
  reply.Add("out", result.out);
  reply.Add("arg", result.arg);
  reply.Add(result.timing);
  reply.Finish();
}

}  // namespace

void ScatterAdd(Served& served, Call& call, Receive<v1::ScatterAddRequest> receive,
                Send<v1::TensorResponse> send) {
  RunStateless(served, call, receive, send, [](const auto& request, TensorStream& stream) {
    return ScatterAddQuery{.src = stream.ExpectValues("src"),
                           .index = stream.ExpectTensor("index"),
                           .dim_size = DimSizeOf(request)};
  });
}

void Scatter(Served& served, Call& call, Receive<v1::ScatterRequest> receive,
             Send<v1::TensorResponse> send) {
  RunStateless(served, call, receive, send, [](const auto& request, TensorStream& stream) {
    ScatterQuery query{.src = stream.ExpectValues("src"),
                       .index = stream.ExpectTensor("index"),
                       .dim = request.dim(),
                       .dim_size = DimSizeOf(request),
                       .reduce = DecodeEnum<Reduce>(request.reduce(), "reduce"),
                       .arg = request.return_arg()};
    if (request.has_weight()) query.weight = stream.ExpectValues("weight");
    return query;
  });
}

void ScatterReduce(Served& served, Call& call, Receive<v1::ScatterReduceRequest> receive,
                   Send<v1::TensorResponse> send) {
  RunStateless(served, call, receive, send, [](const auto& request, TensorStream& stream) {
    return ScatterReduceQuery{
        .input = stream.ExpectValues("input"),
        .dim = request.dim(),
        .index = stream.ExpectTensor("index"),
        .src = stream.ExpectValues("src"),
        .reduce = DecodeEnum<Reduce>(request.reduce(), "reduce"),
        .include_self = !request.has_include_self() || request.include_self()};
  });
}

void Gather(Served& served, Call& call, Receive<v1::GatherRequest> receive,
            Send<v1::TensorResponse> send) {
  RunStateless(served, call, receive, send, [](const auto& request, TensorStream& stream) {
    return GatherQuery{.input = stream.ExpectValues("input"),
                       .dim = request.dim(),
                       .index = stream.ExpectTensor("index")};
  });
}

void PutFeatures(Served& served, Call& call, Receive<v1::PutFeaturesRequest> receive,
                 v1::PutFeaturesResponse& response) {
  v1::PutFeaturesRequest request;
  CallMemory memory = served.MemoryOf(call);
  Incoming stream(call, memory, request, receive);
  const auto graph = served.FindToChange(request.graph());
  const std::string name = request.features();
  const Lifetime lifetime = request.temporary() ? Lifetime::kTemporary : Lifetime::kDurable;
  Written<const Features> stored;
  if (request.has_vertices()) {
    const bool replace = request.replace();
    const TensorView rows = stream.ExpectTensor("rows");
    if (const auto old = graph->features().TryFind(name); old && !replace) old->CheckRows(rows);
    const Array<Vertex>& vertices = stream.ExpectVertices("vertices", *graph);
    stream.Finish();
    stored =
        served.engine.PutRows(*graph, name, vertices, rows, replace, lifetime, call.checkpoint());
  } else {
    const auto features = served.engine.NewFeatures(*graph, name, stream.Description("rows"));
    std::span<const Vertex> unfilled = graph->topology().vertices();
    const auto fill = [&](const TensorView& rows) {
      features->Fill(unfilled.first(rows.shape.front()), rows, call.checkpoint());
      unfilled = unfilled.subspan(rows.shape.front());
    };
    stream.ExpectRows("rows", features->rows_per_piece(), fill);
    stream.Finish();
    stored = served.catalog().PutFeatures(*graph, name, features, call.checkpoint(), lifetime);
  }
  *response.mutable_features() = Describe(*stored.graph, name, *stored.item);
  response.set_graph_version(stored.graph->version());
}

void DropFeatures(Served& served, Call& call, const v1::DropFeaturesRequest& request,
                  v1::DropFeaturesResponse& response) {
  response.set_graph_version(served.catalog()
                                 .DropFeatures(*served.FindToChange(request.graph()),
                                               request.features(), call.checkpoint())
                                 ->version());
  served.Trim();
}

void GetFeatures(Served& served, Call& call, Receive<v1::GetFeaturesRequest> receive,
                 Send<v1::GetFeaturesResponse> send) {
  v1::GetFeaturesRequest request;
  CallMemory memory = served.MemoryOf(call);
  Incoming stream(call, memory, request, receive);
  const auto graph = served.Find(request.graph());
  const std::string name = request.features();
  const auto features = graph->features().Find(name);
  const auto* chosen =
      request.has_vertices() ? &stream.ExpectVertices("vertices", *graph) : nullptr;
  stream.Finish();

  const std::span<const Vertex> vertices =
      chosen != nullptr ? *chosen : graph->topology().vertices();
  features->CheckPresent(name, vertices);
  const RowReader rows(features, vertices, call.checkpoint(), memory.room());
  TensorReply reply(call, memory, send);
  reply.message().set_graph_version(graph->version());
  reply.Add("rows", rows);
  reply.Finish();
}

void Aggregate(Served& served, Call& call, Receive<v1::AggregateRequest> receive,
               Send<v1::AggregateResponse> send) {
  const auto receive_if_allowed = [&](v1::AggregateRequest& request) {
    if (!receive(request)) return false;
    if (!request.store_as().empty())
      served.access.RequireAdmin(call.context(), "Aggregate with store_as");
    return true;
  };
  v1::AggregateRequest request;
  CallMemory memory = served.MemoryOf(call);
  Incoming<v1::AggregateRequest> stream(call, memory, request, receive_if_allowed);
  const auto graph = request.store_as().empty() ? served.Find(request.graph())
                                                : served.FindToChange(request.graph());
  AggregateQuery query{.aggregation = Decode(request.aggregation(), memory),
                       .store_as = request.store_as()};
  const auto* chosen =
      request.has_vertices() ? &stream.ExpectVertices("vertices", *graph) : nullptr;
  stream.Finish();
  if (chosen != nullptr) query.vertices = *chosen;

  const AggregateResult result =
      hopwave::Aggregate(served.catalog(), *graph, query, call.checkpoint());
  TensorReply reply(call, memory, send);
  reply.message().set_graph_version(graph->version());
  if (result.stored)
    *reply.message().mutable_stored() = Describe(*graph, query.store_as, *result.stored);
  reply.Add("rows", result.aggregated.rows);
  reply.Add("own_rows", result.aggregated.own_rows);
  reply.Add(result.timing);
  reply.Finish();
}

void Sample(Served& served, Call& call, Receive<v1::SampleRequest> receive,
            Send<v1::SampleResponse> send) {
  v1::SampleRequest request;
  CallMemory memory = served.MemoryOf(call);
  Incoming stream(call, memory, request, receive);
  const auto graph = served.Find(request.graph());
  InferenceQuery query{
      {.fanouts = {request.fanouts().begin(), request.fanouts().end()}, .seed = request.seed()}};
  if (request.has_aggregation()) query.aggregation = Decode(request.aggregation(), memory);
  const Array<Vertex>& seeds = stream.ExpectVertices("seeds", *graph);
  stream.Finish();
  query.seeds = seeds;

  const InferenceResult result = SampleAndAggregate(*graph, query, call.checkpoint());
  TensorReply reply(call, memory, send);
  v1::SampleResponse& message = reply.message();
  message.set_graph_version(graph->version());
  message.mutable_num_sampled_nodes()->Add(result.node_counts.begin(), result.node_counts.end());
  message.mutable_num_sampled_edges()->Add(result.edge_counts.begin(), result.edge_counts.end());
  reply.Add("row", result.row);
  reply.Add("col", result.col);
  reply.Add("weights", result.weights);
  reply.Add("rows", result.aggregated.rows);
  reply.Add("own_rows", result.aggregated.own_rows);
  reply.Add(result.timing);
  IdStorage storage;
  const IdColumn nodes = graph->ids().Resolve(result.nodes, storage);
  if (const auto shared = SharedNumbers(memory, graph->scheduler()).Of(nodes)) {
    *message.mutable_nodes()->mutable_shared_int64s() = *shared;
  } else {
    ForEachIdChunk(nodes, [&](v1::VertexIds& chunk) {
      if (message.has_nodes()) reply.Flush();
      message.mutable_nodes()->Swap(&chunk);
    });
  }
  reply.Finish();
}

}  // namespace hopwave::server
