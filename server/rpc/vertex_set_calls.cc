#include "server/vertex_set_calls.h"

#include <algorithm>
#include <optional>
#include <string>

#include "graph/spellings.h"
#include "server/references.h"

namespace hopwave::server {
namespace {

// From `request`, which is the first piece, onwards.
VertexSet ReceiveSet(const Graph& graph, v1::PutVertexSetRequest& request,
                     Receive<v1::PutVertexSetRequest> receive) {
  const auto count = request.has_count() ? std::optional(request.count()) : std::nullopt;
  SetBuilder set(graph);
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
  if (count && *count != received) {
    Fail(ErrorCode::kInvalidArgument,
         "the stream has {} ids, but its count is {}, so nothing was stored", received, *count);
  }
  return std::move(set).Finish();
}

}  // namespace

v1::PutVertexSetResponse PutVertexSet(Engine& engine, Receive<v1::PutVertexSetRequest> receive,
                                      Checkpoint checkpoint) {
  v1::PutVertexSetRequest request;
  if (!receive(request))
    Fail(ErrorCode::kInvalidArgument, "the stream is empty; send a graph, a name and vertices");
  const auto graph = FindGraph(engine.catalog(), request.graph());
  const std::string name = request.name();
  const auto [set, version] =
      engine.catalog().PutVertexSet(*graph, name, ReceiveSet(*graph, request, receive), checkpoint);
  v1::PutVertexSetResponse response;
  response.set_size(set->vertices().size());
  response.set_unknown_ids(set->absent().size());
  response.set_graph_version(version);
  return response;
}

void GetVertexSet(Engine& engine, const v1::GetVertexSetRequest& request,
                  Send<v1::GetVertexSetResponse> send) {
  const auto graph = FindGraph(engine.catalog(), request.graph());
  const auto set = graph->vertex_sets().Find(request.name());
  Array<uint32_t> positions = graph->PositionsOf(set->vertices());
  std::ranges::sort(positions);
  SendVerticesAt(*graph, positions.size(), [&](size_t i) { return Position{positions[i]}; }, send);
}

}  // namespace hopwave::server
