#include "server/rpc/handlers.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/scatter/scatter.h"
#include "server/rpc/tensor_reply.h"
#include "server/rpc/tensor_stream.h"

namespace hopwave::server {
namespace {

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

}  // namespace hopwave::server
