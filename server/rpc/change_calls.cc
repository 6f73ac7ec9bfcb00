#include "base/fail.h"
#include "engine/index/index.h"
#include "graph/id_interner.h"
#include "server/process/graph_log.h"
#include "server/rpc/handlers.h"
#include "server/rpc/replies.h"
#include "server/rpc/requests.h"

namespace hopwave::server {

void RemoveVertices(Served& served, Call& call, Receive<v1::RemoveVerticesRequest> receive,
                    v1::RemoveVerticesResponse& response) {
  v1::RemoveVerticesRequest request = ReceiveFirst(receive, "a graph and vertices");
  const Reference graph(request.graph());
  const Stage stage = graph.StageToChange();
  const uint64_t count = request.count();
  IdInterner distinct;
  uint64_t received = 0;
  IdDecoder decoder;
  do {
    const IdColumn ids = decoder.Decode(request.vertices(), "vertices");
    for (size_t i = 0; i < SizeOf(ids); ++i) distinct.Number(IdAt(ids, i));
    received += SizeOf(ids);
  } while (receive(request));
  if (received != count) {
    Fail(ErrorCode::kInvalidArgument,
         "the stream has {} ids, but its count is {}, so nothing was removed", received, count);
  }

  const BatchResult result = served.engine.ChangeEdges(
      graph.name, {.remove_vertices = std::move(distinct).Sort().ids}, stage, call.checkpoint());
  LogBatch(result);
  *response.mutable_graph() = Describe(*result.graph, stage);
  response.set_vertices(result.removed_vertices);
  response.set_edges(result.removed);
  response.set_missing(result.missing);
}

void CompactGraph(Served& served, Call& call, const v1::CompactGraphRequest& request,
                  v1::CompactGraphResponse& response) {
  const Reference graph(request.graph());
  const Stage stage = graph.version ? served.Locate(request.graph()).stage : graph.StageToChange();
  served.ClearResults();  // It may need the room.
  *response.mutable_graph() =
      Describe(*served.catalog().Compact(graph.name, stage, call.checkpoint()), stage);
}

void BuildIndex(Served& served, Call& call, const v1::BuildIndexRequest& request,
                v1::BuildIndexResponse& response) {
  const auto [graph, stage] = served.Locate(request.graph());
  hopwave::BuildIndex(*graph, call.checkpoint());
  *response.mutable_graph() = Describe(*graph, stage);
}

void HoldSnapshot(Served& served, Call& /*call*/, const v1::HoldSnapshotRequest& request,
                  v1::HoldSnapshotResponse& response) {
  const FoundGraph found = served.Locate(request.graph());
  const Snapshots::Seconds lease = request.lease_seconds() == 0
                                       ? Snapshots::kDefaultLease
                                       : Snapshots::Seconds(request.lease_seconds());
  response.set_snapshot(served.snapshots.Hold(found, lease));
  response.set_graph_version(found.graph->version());
  response.set_lease_seconds(lease.count());
}

void RenewSnapshot(Served& served, Call& /*call*/, const v1::RenewSnapshotRequest& request,
                   v1::RenewSnapshotResponse& /*response*/) {
  served.snapshots.Use(request.snapshot());
}

void ReleaseSnapshot(Served& served, Call& /*call*/, const v1::ReleaseSnapshotRequest& request,
                     v1::ReleaseSnapshotResponse& /*response*/) {
  served.snapshots.Release(request.snapshot());
}

}  // namespace hopwave::server
