#include "base/fail.h"
#include "server/rpc/handlers.h"

namespace hopwave::server {

void PutVertexColumn(Served& served, Call& call, Receive<v1::PutVertexColumnRequest> receive,
                     v1::PutVertexColumnResponse& response) {
  v1::PutVertexColumnRequest request = ReceiveFirst(receive, "a graph and values");
  const auto graph = served.FindToChange(request.graph());
  const uint64_t count = request.count();
  const bool listed = request.lists_vertices();
  ColumnCollector values(
      {request.values().name(), DecodeEnum<ColumnKind>(request.values().kind(), "kind")}, nullptr);
  Array<Vertex> vertices;
  for (IdDecoder decoder;;) {
    values.AddAll(DecodeValues(request.values()));
    graph->Find(decoder.Decode(request.vertices(), "vertices"), vertices);
    if (!receive(request)) break;
    if (!request.graph().empty()) {
      Fail(ErrorCode::kInvalidArgument, "only a column's first message may name the graph");
    }
  }
  if (values.size() != count || vertices.size() != (listed ? count : 0)) {
    Fail(ErrorCode::kInvalidArgument,
         "the stream has {} values and {} vertices, but its count is {}, so nothing was stored",
         values.size(), vertices.size(), count);
  }
  const auto whose = listed ? std::optional(std::span<const Vertex>(vertices)) : std::nullopt;
  response.set_graph_version(
      served.catalog()
          .PutVertexColumn(*graph, std::move(values).Finish(), whose, call.checkpoint())
          ->version());
}

void DropVertexColumn(Served& served, Call& call, const v1::DropVertexColumnRequest& request,
                      v1::DropVertexColumnResponse& response) {
  const auto graph = served.FindToChange(request.graph());
  response.set_graph_version(
      served.catalog().DropVertexColumn(*graph, request.name(), call.checkpoint())->version());
}

}  // namespace hopwave::server
