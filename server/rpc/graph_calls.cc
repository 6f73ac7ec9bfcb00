#include "server/rpc/handlers.h"

#include "base/text.h"
#include "server/process/graph_log.h"

namespace hopwave::server {

void EstimateLoad(Served& served, Call& /*call*/, const v1::EstimateLoadRequest& request,
                  v1::EstimateLoadResponse& response) {
  served.Trim();  // As a load would.
  wire::Write(hopwave::EstimateLoad(served.engine.scheduler(), wire::Read<GraphSize>(request)),
              response);
}

void ActivateGraph(Served& served, Call& call, const v1::ActivateGraphRequest& request,
                   v1::ActivateGraphResponse& response) {
  const Reference staged(request.graph());
  const auto graph =
      served.catalog().Activate(staged.name, staged.version, request.force(), call.checkpoint());
  served.NoteChange();
  *response.mutable_graph() = Describe(*graph, Stage::kActive);
  LogVersion("activated", graph->name(), graph->version());
}

void DiscardGraph(Served& served, Call& call, const v1::DiscardGraphRequest& request,
                  v1::DiscardGraphResponse& response) {
  const Reference staged(request.graph());
  response.set_graph_version(
      served.catalog().Discard(staged.name, staged.version, call.checkpoint()));
  served.NoteChange();
  LogVersion("discarded", staged.name, response.graph_version());
}

void ListGraphs(Served& served, Call& /*call*/, const v1::ListGraphsRequest& /*request*/,
                v1::ListGraphsResponse& response) {
  for (const auto& [name, graph] : served.catalog().List(Stage::kStaged)) {
    *response.add_staged() = Describe(*graph, Stage::kStaged);
  }
  for (const auto& [name, graph] : served.catalog().List(Stage::kActive)) {
    *response.add_graphs() = Describe(*graph, Stage::kActive);
  }
}

void DescribeGraph(Served& served, Call& /*call*/, const v1::DescribeGraphRequest& request,
                   v1::DescribeGraphResponse& response) {
  const auto [graph, stage] = served.Locate(request.graph());
  *response.mutable_graph() = Describe(*graph, stage);
}

void UnloadGraph(Served& served, Call& call, const v1::UnloadGraphRequest& request,
                 v1::UnloadGraphResponse& response) {
  if (Reference(request.graph()).name != request.graph()) {
    Fail(ErrorCode::kInvalidArgument,
         "an unload removes every version, so it takes a name alone, unlike {}; a staged version "
         "can be discarded",
         Quote(request.graph()));
  }
  response.set_graph_version(served.catalog().Remove(request.graph(), call.checkpoint()));
  served.NoteChange();
  LogVersion("unloaded", request.graph(), response.graph_version());
}

void ListVertices(Served& served, Call& /*call*/, const v1::ListVerticesRequest& request,
                  Send<v1::ListVerticesResponse> send) {
  const auto graph = served.Find(request.graph());
  const Topology& topology = graph->topology();
  const std::span<const Vertex> vertices = topology.vertices();
  SendVerticesAt(
      *graph, vertices.size(), [&](size_t i) { return topology.LabelOf(vertices[i]); }, send);
}

void DescribeServer(Served& served, Call& /*call*/, const v1::DescribeServerRequest& /*request*/,
                    v1::DescribeServerResponse& response) {
  response = Describe(served.engine);
  response.set_durable(served.folders.durable);
  for (const Restored& graph : served.folders.set_aside) {
    const bool left_in_place = graph.outcome == Restored::Outcome::kLeftInPlace;
    if (left_in_place && !served.catalog().IsLost(graph.name, graph.stage)) continue;
    v1::SetAside& entry = *response.add_set_aside();
    entry.set_graph(wire::ToValidUtf8(graph.name));
    entry.set_path(wire::ToValidUtf8(graph.path));
    entry.set_cause(wire::ToValidUtf8(graph.cause));
  }
}

}  // namespace hopwave::server
