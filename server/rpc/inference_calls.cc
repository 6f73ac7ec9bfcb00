// The handlers that aggregate and sample.

#include <deque>

#include "engine/inference.h"
#include "proto/columns.h"
#include "server/rpc/handlers.h"
#include "server/rpc/pieces.h"
#include "server/rpc/replies.h"
#include "server/rpc/shared_numbers.h"
#include "server/rpc/tensor_reply.h"
#include "server/rpc/tensor_stream.h"

namespace hopwave::server {
namespace {

Aggregation Decode(const v1::Aggregation& aggregation, const CallMemory& memory) {
  return {.features = aggregation.features(),
          .reduce = DecodeEnum<Reduce>(aggregation.reduce(), "reduce"),
          .gcn = DecodeEnum<v1::Norm>(aggregation.norm(), "norm") == v1::NORM_GCN,
          .hops = std::max(aggregation.hops(), 1U),
          .ignore_weights = aggregation.ignore_weights(),
          .own_rows = aggregation.own_rows(),
          .room = memory.room()};
}

Guests DecodeGuests(const Graph& graph, const v1::Guests& message, Checkpoint checkpoint) {
  constexpr int kMostMatrices = 64;
  if (message.rows_size() > kMostMatrices ||
      message.columns_size() > static_cast<int>(kMaxColumns)) {
    Fail(ErrorCode::kInvalidArgument,
         "new rows are for at most {} matrices, and new edges have at most {} columns",
         kMostMatrices, kMaxColumns);
  }
  std::deque<IdDecoder> decoders;
  GuestList list{
      .sources = decoders.emplace_back().Decode(message.sources(), "the new edges' sources"),
      .targets = decoders.emplace_back().Decode(message.targets(), "the new edges' targets"),
      .types = {message.types().begin(), message.types().end()},
      .weights = {message.weights().begin(), message.weights().end()}};
  for (const v1::ColumnValues& values : message.columns())
    list.columns.push_back(DecodeValues(values));
  for (const v1::NewRows& rows : message.rows()) {
    list.rows.push_back({rows.features(),
                         decoders.emplace_back().Decode(rows.vertices(), "the new rows' vertices"),
                         WholeTensor(rows.rows(), "the new rows")});
  }
  return Guests(graph, list, checkpoint);
}

TensorStream::FindVertices FinderAmong(const Guests& guests) {
  return [&guests](const IdColumn& ids, Array<Vertex>& all) { guests.Find(ids, all); };
}

// All but its seeds and its filter.
InferenceQuery Decode(const v1::SampleRequest& request, const CallMemory& memory) {
  InferenceQuery query{{.fanouts = {request.fanouts().begin(), request.fanouts().end()},
                        .seed = request.seed(),
                        .weight = request.weight(),
                        .disjoint = request.disjoint(),
                        .time = request.time(),
                        .latest = request.latest(),
                        .parts = {.room = memory.room()}}};
  for (const v1::TypeFanouts& one : request.type_fanouts()) {
    query.type_fanouts.push_back({one.type(), {one.fanouts().begin(), one.fanouts().end()}});
  }
  if (request.direction() != v1::DIRECTION_UNSPECIFIED)
    query.direction = DecodeEnum<Direction>(request.direction(), "direction");
  if (request.has_until()) query.until = DecodeValues(request.until());
  for (const v1::Wanted& one : request.columns())
    query.parts.columns.push_back({one.name(), one.group()});
  for (const v1::Wanted& one : request.features())
    query.parts.features.push_back({one.name(), one.group()});
  if (request.has_group_shift()) query.parts.group_shift = request.group_shift();
  if (request.has_aggregation()) query.aggregation = Decode(request.aggregation(), memory);
  return query;
}

void AddParts(const SampleParts& found, TensorReply<v1::SampleResponse>& reply) {
  static_assert(static_cast<int>(PartKind::kEdgeCounts) == v1::SamplePart::KIND_EDGE_COUNTS);
  reply.Add("block", found.block);
  for (const SamplePart& part : found.parts) {
    v1::SamplePart& message = *reply.message().add_parts();
    message.set_kind(static_cast<v1::SamplePart::Kind>(part.kind));
    message.set_name(part.name);
    message.set_group(part.group);
    message.set_dtype(wire::Encode<v1::DType>(part.dtype));
    message.mutable_shape()->Add(part.shape.begin(), part.shape.end());
    message.set_offset(part.offset);
    message.set_column_kind(wire::Encode<v1::ColumnKind>(part.column_kind));
  }
}

void SendTexts(const ColumnValues& values, TensorReply<v1::SampleResponse>& reply) {
  size_t end = 0;
  do {
    const size_t begin = end;
    for (size_t bytes = 0; end < values.size() && bytes < wire::kChunkBytes; ++end)
      bytes += wire::ValueBytes(values, end);
    reply.Flush();
    const auto part = [&](auto all) { return all.empty() ? all : all.subspan(begin, end - begin); };
    wire::PutValues(values, part, *reply.message().add_texts());
  } while (end < values.size());
}

}  // namespace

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
  const v1::Filter filter = request.filter();  // The next message takes the place of this.
  IdDecoder avoid;
  query.filter = DecodeFilter(filter, avoid);
  const Guests guests = DecodeGuests(*graph, request.guests(), call.checkpoint());
  const auto* chosen =
      request.has_vertices() ? &stream.ExpectVertices("vertices", FinderAmong(guests)) : nullptr;
  stream.Finish();
  if (chosen != nullptr) query.vertices = *chosen;

  const AggregateResult result =
      hopwave::Aggregate(served.catalog(), guests, query, call.checkpoint());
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
  InferenceQuery query = Decode(request, memory);
  const v1::Filter filter = request.filter();  // The next message takes the place of this.
  IdDecoder avoid;
  query.filter = DecodeFilter(filter, avoid);
  const Guests guests = DecodeGuests(*graph, request.guests(), call.checkpoint());
  const Array<Vertex>& seeds = stream.ExpectVertices("seeds", FinderAmong(guests));
  stream.Finish();
  query.seeds = seeds;
  const InferenceResult result = SampleAndAggregate(guests, query, call.checkpoint());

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
  AddParts(result.parts, reply);
  reply.Add(result.timing);
  if (const auto shared = SharedNumbers(memory, graph->scheduler()).Of(result.nodes)) {
    *message.mutable_nodes()->mutable_shared_int64s() = *shared;
  } else {
    ForEachIdChunk(result.nodes, [&](v1::VertexIds& chunk) {
      if (message.has_nodes()) reply.Flush();
      message.mutable_nodes()->Swap(&chunk);
    });
  }
  for (size_t bytes = 0; const std::string& name : graph->traits().type_names) {
    bytes += wire::EncodedSize(name);
    if (bytes > wire::kChunkBytes) {
      reply.Flush();
      bytes = 0;
    }
    message.add_type_names(name);
  }
  for (const ColumnValues& values : result.parts.texts) SendTexts(values, reply);
  reply.Finish();
}

}  // namespace hopwave::server
