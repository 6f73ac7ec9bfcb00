#include "client/cpp/client.h"

#include "client/cpp/call.h"
#include "client/cpp/messages.h"

namespace hopwave::client {
namespace {

std::vector<GraphInfo> List(const Connection& connection, bool staged, const CallOptions& options) {
  const auto response = Ask(connection, &Stub::ListGraphs, {}, options);
  std::vector<GraphInfo> graphs;
  for (const v1::GraphInfo& graph : staged ? response.staged() : response.graphs()) {
    graphs.push_back(wire::Read<GraphInfo>(graph));
  }
  return graphs;
}

}  // namespace

Client::Client(const std::string& address, const Credentials& credentials)
    : connection_(std::make_shared<Connection>(address, credentials)) {}

bool Client::WaitForServer(std::chrono::milliseconds limit) const {
  return connection_->link()->channel->WaitForConnected(std::chrono::system_clock::now() + limit);
}

Estimate Client::EstimateLoad(const GraphSize& size, const CallOptions& call_options) const {
  v1::EstimateLoadRequest request;
  wire::Write(size, request);
  return wire::Read<Estimate>(Ask(*connection_, &Stub::EstimateLoad, request, call_options));
}

GraphInfo Client::ActivateGraph(const std::string& graph, const CallOptions& call_options) const {
  return wire::Read<GraphInfo>(
      AskAbout(graph, *connection_, &Stub::ActivateGraph, call_options).graph());
}

GraphInfo Client::ForceActivateGraph(const std::string& graph,
                                     const CallOptions& call_options) const {
  v1::ActivateGraphRequest request;
  request.set_graph(CheckedGraphName(graph));
  request.set_force(true);
  return wire::Read<GraphInfo>(
      Ask(*connection_, &Stub::ActivateGraph, request, call_options).graph());
}

uint64_t Client::DiscardGraph(const std::string& graph, const CallOptions& call_options) const {
  return AskAbout(graph, *connection_, &Stub::DiscardGraph, call_options).graph_version();
}

std::vector<GraphInfo> Client::ListGraphs(const CallOptions& call_options) const {
  return List(*connection_, /*staged=*/false, call_options);
}

std::vector<GraphInfo> Client::ListStagedGraphs(const CallOptions& call_options) const {
  return List(*connection_, /*staged=*/true, call_options);
}

GraphInfo Client::DescribeGraph(const std::string& graph, const CallOptions& call_options) const {
  return wire::Read<GraphInfo>(
      AskAbout(graph, *connection_, &Stub::DescribeGraph, call_options).graph());
}

uint64_t Client::UnloadGraph(const std::string& graph, const CallOptions& call_options) const {
  return AskAbout(graph, *connection_, &Stub::UnloadGraph, call_options).graph_version();
}

ServerInfo Client::DescribeServer(const CallOptions& call_options) const {
  return wire::Read<ServerInfo>(Ask(*connection_, &Stub::DescribeServer, {}, call_options));
}

}  // namespace hopwave::client
