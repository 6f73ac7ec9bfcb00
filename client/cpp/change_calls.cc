// The calls of changes.proto.

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/fail.h"
#include "client/cpp/call.h"
#include "client/cpp/chunked_request.h"
#include "client/cpp/client.h"
#include "client/cpp/messages.h"
#include "proto/records.h"

namespace hopwave::client {
namespace {

// Renews a lease three times in its length, and then releases it. If either fails, the server lets
// the snapshot go by itself, and a call that names it says so.
void KeepLease(const std::stop_token& stop, const Connection& connection,
               const v1::HoldSnapshotResponse& held) {
  const auto pause = std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::duration<double>(held.lease_seconds() / 3));
  const auto ask =
      [&]<typename Request, typename Response>(
          grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
          const CallOptions& options) {
        Request request;
        request.set_snapshot(held.snapshot());
        Attempt([&] { Ask(connection, method, request, options); });
      };
  std::mutex mutex;
  std::unique_lock lock(mutex);
  for (std::condition_variable_any never;
       !never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });) {
    ask(&Stub::RenewSnapshot, {.timeout = pause, .stop = stop});
  }
  ask(&Stub::ReleaseSnapshot, {.timeout = std::chrono::seconds(2)});
}

}  // namespace

VertexRemoval Client::RemoveVertices(const std::string& graph, const VertexIds& vertices,
                                     const CallOptions& call_options) const {
  ChunkedRequest<v1::RemoveVerticesRequest> request;
  request->set_graph(CheckedGraphName(graph));
  request->set_count(vertices.size());
  request.Add(&v1::RemoveVerticesRequest::mutable_vertices, vertices);
  return wire::Read<VertexRemoval>(request.Ask(*connection_, &Stub::RemoveVertices, call_options));
}

GraphInfo Client::CompactGraph(const std::string& graph, const CallOptions& call_options) const {
  return wire::Read<GraphInfo>(
      AskAbout(graph, *connection_, &Stub::CompactGraph, call_options).graph());
}

Snapshot Client::HoldSnapshot(const std::string& graph, const CallOptions& call_options) const {
  const auto held = AskAbout(graph, *connection_, &Stub::HoldSnapshot, call_options);
  Snapshot snapshot;
  snapshot.name_ = held.snapshot();
  snapshot.version_ = held.graph_version();
  snapshot.lease_ =
      std::make_shared<std::jthread>([connection = connection_, held](const std::stop_token& stop) {
        KeepLease(stop, *connection, held);
      });
  return snapshot;
}

}  // namespace hopwave::client
