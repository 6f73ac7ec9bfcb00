#include "server/rpc/handlers.h"

#include <algorithm>
#include <string>

#include "graph/spellings.h"

namespace hopwave::server {
namespace {

// From `request`, which is the first piece, onwards.
VertexSet ReceiveSet(const Graph& graph, v1::PutVertexSetRequest& request,
                     Receive<v1::PutVertexSetRequest> receive) {
  const bool counted = request.has_count();
  const uint64_t count = request.count();
  SetBuilder set(graph.topology());
  uint64_t received = 0;
  for (IdDecoder decoder;;) {
    const IdColumn ids = decoder.Decode(request.vertices(), "vertices");
    for (size_t i = 0; i < SizeOf(ids); ++i) {
      if (!set.Add(IdAt(ids, i))) RefuseOtherSpelling(graph.ids(), IdAt(ids, i));
    }
    received += SizeOf(ids);
    if (!receive(request)) break;
    if (!request.graph().empty() || !request.name().empty() || request.has_count()) {
      Fail(ErrorCode::kInvalidArgument,
           "only a set's first message may have its graph, name and count");
    }
  }
  if (counted && count != received) {
    Fail(ErrorCode::kInvalidArgument,
         "the stream has {} ids, but its count is {}, so nothing was stored", received, count);
  }
  return std::move(set).Finish();
}

}  // namespace

void PutVertexSet(Served& served, Call& call, Receive<v1::PutVertexSetRequest> receive,
                  v1::PutVertexSetResponse& response) {
  v1::PutVertexSetRequest request = ReceiveFirst(receive, "a graph, a name and vertices");
  const auto graph = served.FindToChange(request.graph());
  const std::string name = request.name();
  const auto [set, written] = served.catalog().PutVertexSet(
      *graph, name, ReceiveSet(*graph, request, receive), call.checkpoint());
  response.set_size(set->vertices().size());
  response.set_unknown_ids(set->absent().size());
  response.set_graph_version(written->version());
}

void GetVertexSet(Served& served, Call& /*call*/, const v1::GetVertexSetRequest& request,
                  Send<v1::GetVertexSetResponse> send) {
  const auto graph = served.Find(request.graph());
  const auto set = graph->vertex_sets().Find(request.name());
  Array<uint32_t> positions = graph->topology().PositionsOf(set->vertices());
  std::ranges::sort(positions);
  SendVerticesAt(
      *graph, positions.size(),
      [&](size_t i) { return graph->ids().LabelAt(Position{positions[i]}); }, send);
}

void DropVertexSet(Served& served, Call& call, const v1::DropVertexSetRequest& request,
                   v1::DropVertexSetResponse& response) {
  response.set_graph_version(
      served.catalog()
          .DropVertexSet(*served.FindToChange(request.graph()), request.name(), call.checkpoint())
          ->version());
}

}  // namespace hopwave::server
