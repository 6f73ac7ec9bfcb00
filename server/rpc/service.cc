#include "server/rpc/service.h"

#include <vector>

#include "server/rpc/components_call.h"
#include "server/rpc/handlers.h"
#include "server/rpc/rpc_service.h"

namespace hopwave::server {
namespace {

// Calls add(name, kind, handler) for each.
void ForEachRpc(auto add) {
  using enum Method::Kind;
  add("LoadGraph", kChanges, LoadGraph);
  add("ChooseColumns", kOvertakes, ChooseColumns);
  add("EstimateLoad", kReads, EstimateLoad);
  add("ActivateGraph", kChanges, ActivateGraph);
  add("DiscardGraph", kChanges, DiscardGraph);
  add("ChangeEdges", kChanges, ChangeEdges);
  add("RemoveVertices", kChanges, RemoveVertices);
  add("CompactGraph", kChanges, CompactGraph);
  add("HoldSnapshot", kOvertakes, HoldSnapshot);
  add("RenewSnapshot", kOvertakes, RenewSnapshot);
  add("ReleaseSnapshot", kOvertakes, ReleaseSnapshot);
  add("ListGraphs", kOvertakes, ListGraphs);
  add("DescribeGraph", kOvertakes, DescribeGraph);
  add("UnloadGraph", kChanges, UnloadGraph);
  add("ListVertices", kReads, ListVertices);
  add("DescribeServer", kOvertakes, DescribeServer);
  add("Bfs", kOvertakes, Bfs);
  add("BfsBatch", kReads, BfsBatch);
  add("Reach", kOvertakes, Reach);
  add("ReachStream", kOvertakes, ReachStream);
  add("Paths", kOvertakes, Paths);
  add("Cheapest", kReads, Cheapest);
  add("ExpandFrontier", kReads, ExpandFrontier);
  add("Components", kReads, Components);
  add("BuildIndex", kChanges, BuildIndex);
  add("PutVertexSet", kChanges, PutVertexSet);
  add("GetVertexSet", kReads, GetVertexSet);
  add("DropVertexSet", kChanges, DropVertexSet);
  add("PutVertexColumn", kChanges, PutVertexColumn);
  add("DropVertexColumn", kChanges, DropVertexColumn);
  add("ScatterAdd", kReads, ScatterAdd);
  add("Scatter", kReads, Scatter);
  add("ScatterReduce", kReads, ScatterReduce);
  add("Gather", kReads, Gather);
  add("PutFeatures", kChanges, PutFeatures);
  add("GetFeatures", kReads, GetFeatures);
  add("DropFeatures", kChanges, DropFeatures);
  add("Aggregate", kReads, Aggregate);
  add("Sample", kReads, Sample);
}

}  // namespace

std::span<const Method::Entry> Method::All() {
  static const auto* const all = [] {
    auto* const entries = new std::vector<Entry>();
    ForEachRpc(
        [&](const char* name, Kind kind, auto /*handler*/) { entries->push_back({name, kind}); });
    entries->push_back({"other", kChanges});
    return entries;
  }();
  return *all;
}

std::unique_ptr<grpc::Service> MakeService(Engine& engine, Dispatcher& dispatcher,
                                           const Access& access, Folders folders,
                                           Sessions* sessions) {
  auto service = std::make_unique<RpcService>(
      dispatcher, std::make_unique<Served>(engine, access, std::move(folders), sessions));
  ForEachRpc([&](const char* name, Method::Kind /*kind*/, auto handler) {
    service->Add(Method::Named(name), handler);
  });
  return service;
}

}  // namespace hopwave::server
