#include "server/vertex_set_calls.h"

#include <algorithm>
#include <optional>
#include <string>

#include "server/references.h"

namespace hopwave::server {
namespace {

// From `request`, which is the first piece, onwards.
Array<Vertex> ReceiveVertices(const Graph& graph, v1::PutVertexSetRequest& request,
                              Receive<v1::PutVertexSetRequest> receive) {
  const auto count = request.has_count() ? std::optional(request.count()) : std::nullopt;
  Array<Vertex> vertices;
  for (IdDecoder decoder;;) {
    graph.Find(decoder.Decode(request.vertices(), "vertices"), vertices);
    if (!receive(request)) break;
    if (!request.graph().empty() || !request.name().empty() || request.has_count()) {
      Fail(ErrorCode::kInvalidArgument,
           "only a set's first message may have its graph, name and count");
    }
  }
  if (count && *count != vertices.size()) {
    Fail(ErrorCode::kInvalidArgument,
         "the stream has {} ids, but its count is {}, so nothing was stored", vertices.size(),
         *count);
  }
  return vertices;
}

}  // namespace

v1::PutVertexSetResponse PutVertexSet(Engine& engine, Receive<v1::PutVertexSetRequest> receive,
                                      Checkpoint checkpoint) {
  v1::PutVertexSetRequest request;
  if (!receive(request))
    Fail(ErrorCode::kInvalidArgument, "the stream is empty; send a graph, a name and vertices");
  const auto graph = FindGraph(engine.catalog(), request.graph());
  const std::string name = request.name();
  const auto set = engine.catalog().PutVertexSet(
      *graph, name, ReceiveVertices(*graph, request, receive), checkpoint);
  v1::PutVertexSetResponse response;
  response.set_size(set->vertices().size());
  response.set_graph_version(graph->version());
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
