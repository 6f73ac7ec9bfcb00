#include "server/service.h"

#include "base/mappings.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "server/graph_log.h"
#include "server/references.h"
#include "server/result_pool.h"
#include "server/rpc_service.h"
#include "server/table_calls.h"
#include "server/tensor_calls.h"
#include "server/traversal_replies.h"
#include "server/traversal_requests.h"
#include "server/upload.h"
#include "server/vertex_set_calls.h"

namespace hopwave::server {
namespace {

class Service final : public RpcService<Service> {
 public:
  Service(Engine& engine, Dispatcher& dispatcher, const Access& access, Folders folders)
      : RpcService(dispatcher), engine_(engine), access_(access), folders_(std::move(folders)) {
    Add("LoadGraph", &Service::LoadGraph);
    Add("ChooseColumns", &Service::ChooseColumns);
    Add("EstimateLoad", &Service::EstimateLoad);
    Add("ActivateGraph", &Service::ActivateGraph);
    Add("DiscardGraph", &Service::DiscardGraph);
    Add("ChangeEdges", &Service::ChangeEdges);
    Add("ListGraphs", &Service::ListGraphs);
    Add("DescribeGraph", &Service::DescribeGraph);
    Add("UnloadGraph", &Service::UnloadGraph);
    Add("ListVertices", &Service::ListVertices);
    Add("DescribeServer", &Service::DescribeServer);
    Add("Bfs", &Service::Bfs);
    Add("BfsBatch", &Service::BfsBatch);
    Add("Reach", &Service::Reach);
    Add("ReachStream", &Service::ReachStream);
    Add("ExpandFrontier", &Service::ExpandFrontier);
    Add("PutVertexSet", &Service::PutVertexSet);
    Add("GetVertexSet", &Service::GetVertexSet);
    Add("DropVertexSet", &Service::DropVertexSet);
    Add("PutFeatures", &Service::PutFeatures);
    Add("DropFeatures", &Service::DropFeatures);
    Add("Aggregate", &Service::Aggregate);
    Add("ScatterAdd", &Service::Exchange<v1::ScatterAddRequest, v1::TensorResponse, ScatterAdd>);
    Add("Scatter", &Service::Exchange<v1::ScatterRequest, v1::TensorResponse, Scatter>);
    Add("ScatterReduce",
        &Service::Exchange<v1::ScatterReduceRequest, v1::TensorResponse, ScatterReduce>);
    Add("Gather", &Service::Exchange<v1::GatherRequest, v1::TensorResponse, Gather>);
    Add("GetFeatures",
        &Service::Exchange<v1::GetFeaturesRequest, v1::GetFeaturesResponse, GetFeatures>);
    Add("Sample", &Service::Exchange<v1::SampleRequest, v1::SampleResponse, Sample>);
  }

 private:
  void LoadGraph(Call& call, Receive<v1::LoadGraphRequest> receive,
                 v1::LoadGraphResponse& response) {
    ClearResults();  // The load may need the room.
    response = server::LoadGraph(engine_, receive, folders_.data_dir, call.checkpoint());
    NoteChange();
  }

  void ChooseColumns(Call& /*call*/, const v1::ChooseColumnsRequest& request,
                     v1::ChooseColumnsResponse& response) {
    response = server::ChooseColumns(engine_.catalog(), request);
  }

  void EstimateLoad(Call& /*call*/, const v1::EstimateLoadRequest& request,
                    v1::EstimateLoadResponse& response) {
    Trim();  // As a load would.
    response = Describe(engine_.Estimate(DecodeSize(request)));
  }

  void ActivateGraph(Call& call, const v1::ActivateGraphRequest& request,
                     v1::ActivateGraphResponse& response) {
    const Reference staged(request.graph());
    const auto graph =
        engine_.catalog().Activate(staged.name, staged.version, request.force(), call.checkpoint());
    NoteChange();
    *response.mutable_graph() = Describe(*graph, Stage::kActive);
    LogVersion("activated", graph->name(), graph->version());
  }

  void DiscardGraph(Call& call, const v1::DiscardGraphRequest& request,
                    v1::DiscardGraphResponse& response) {
    const Reference staged(request.graph());
    response.set_graph_version(
        engine_.catalog().Discard(staged.name, staged.version, call.checkpoint()));
    NoteChange();
    LogVersion("discarded", staged.name, response.graph_version());
  }

  void ChangeEdges(Call& call, Receive<v1::ChangeEdgesRequest> receive,
                   v1::ChangeEdgesResponse& response) {
    ClearResults();
    response = server::ChangeEdges(engine_, receive, folders_.data_dir, call.checkpoint());
    Trim();
  }

  void ListGraphs(Call& /*call*/, const v1::ListGraphsRequest& /*request*/,
                  v1::ListGraphsResponse& response) {
    for (const auto& [name, graph] : engine_.catalog().List(Stage::kStaged)) {
      *response.add_staged() = Describe(*graph, Stage::kStaged);
    }
    for (const auto& [name, graph] : engine_.catalog().List(Stage::kActive)) {
      *response.add_graphs() = Describe(*graph, Stage::kActive);
    }
  }

  void DescribeGraph(Call& /*call*/, const v1::DescribeGraphRequest& request,
                     v1::DescribeGraphResponse& response) {
    const auto [graph, stage] = Locate(engine_.catalog(), request.graph());
    *response.mutable_graph() = Describe(*graph, stage);
  }

  void UnloadGraph(Call& call, const v1::UnloadGraphRequest& request,
                   v1::UnloadGraphResponse& response) {
    if (Reference(request.graph()).name != request.graph()) {
      Fail(ErrorCode::kInvalidArgument,
           "an unload removes every version, so it takes a name alone, unlike {}; a staged version "
           "can be discarded",
           Quote(request.graph()));
    }
    response.set_graph_version(engine_.catalog().Remove(request.graph(), call.checkpoint()));
    NoteChange();
    LogVersion("unloaded", request.graph(), response.graph_version());
  }

  void ListVertices(Call& /*call*/, const v1::ListVerticesRequest& request,
                    Send<v1::ListVerticesResponse> send) {
    SendVertices(*Find(request.graph()), send);
  }

  void DescribeServer(Call& /*call*/, const v1::DescribeServerRequest& /*request*/,
                      v1::DescribeServerResponse& response) {
    response = Describe(engine_);
    response.set_durable(folders_.durable);
    for (const Restored& graph : folders_.set_aside) {
      const bool left_in_place = graph.outcome == Restored::Outcome::kLeftInPlace;
      if (left_in_place && !engine_.catalog().IsLost(graph.name, graph.stage)) continue;
      v1::SetAside& entry = *response.add_set_aside();
      entry.set_graph(wire::ToValidUtf8(graph.name));
      entry.set_path(wire::ToValidUtf8(graph.path));
      entry.set_cause(wire::ToValidUtf8(graph.cause));
    }
  }

  void Bfs(Call& call, const v1::BfsRequest& request, Send<v1::BfsResponse> send) {
    const DecodedBfs search(request);
    ResultPool<BfsResult>::Lease lease(searches_);
    const auto graph = Find(request.graph());
    engine_.Bfs(*graph, search.query(), lease.result(), call.checkpoint());
    call.BufferReplies();
    SendSearch(*graph, search, lease.result(), send);
  }

  void BfsBatch(Call& call, const v1::BfsBatchRequest& request, Send<v1::BfsBatchResponse> send) {
    const DecodedBfs batch(request);
    const auto graph = Find(request.searches().graph());
    const auto sink = [&](size_t item, const BfsResult* result) {
      SendBatchItem(*graph, batch, item, result, send);
    };
    call.BufferReplies();
    engine_.BfsBatch(*graph, batch.query(), sink, call.checkpoint());
  }

  void Reach(Call& call, const v1::ReachRequest& request, v1::ReachResponse& response) {
    const DecodedReach batch(request);
    CheckFitsOneMessage(batch.items());
    ResultPool<ReachResult>::Lease lease(reaches_);
    const auto graph = Find(request.graph());
    engine_.Reach(*graph, batch.query(), lease.result(), call.checkpoint());
    FillReach(*graph, batch.query(), lease.result(), response);
  }

  void ReachStream(Call& call, const v1::ReachRequest& request, Send<v1::ReachResponse> send) {
    const DecodedReach batch(request);
    ResultPool<ReachResult>::Lease lease(reaches_);
    const auto graph = Find(request.graph());
    engine_.Reach(*graph, batch.query(), lease.result(), call.checkpoint());
    SendReach(*graph, batch.query(), lease.result(), send);
  }

  void ExpandFrontier(Call& call, Receive<v1::ExpandFrontierRequest> receive,
                      Send<v1::ExpandFrontierResponse> send) {
    v1::ExpandFrontierRequest request;
    if (!receive(request)) {
      Fail(ErrorCode::kInvalidArgument, "the stream is empty; send a graph and a frontier");
    }
    const auto graph = Find(request.graph());
    const Array<uint32_t> frontier = ReceiveFrontier(request, graph->info().vertices, receive);
    Array<uint32_t> neighbors;
    const uint64_t degree_sum =
        engine_.ExpandFrontier(*graph, frontier, neighbors, call.checkpoint());
    SendExpansion(*graph, degree_sum, neighbors, send);
  }

  void PutVertexSet(Call& call, Receive<v1::PutVertexSetRequest> receive,
                    v1::PutVertexSetResponse& response) {
    response = server::PutVertexSet(engine_, receive, call.checkpoint());
  }

  void GetVertexSet(Call& /*call*/, const v1::GetVertexSetRequest& request,
                    Send<v1::GetVertexSetResponse> send) {
    server::GetVertexSet(engine_, request, send);
  }

  void DropVertexSet(Call& call, const v1::DropVertexSetRequest& request,
                     v1::DropVertexSetResponse& response) {
    response.set_graph_version(
        engine_.catalog().DropVertexSet(*Find(request.graph()), request.name(), call.checkpoint()));
  }

  void PutFeatures(Call& call, Receive<v1::PutFeaturesRequest> receive,
                   v1::PutFeaturesResponse& response) {
    response = server::PutFeatures(engine_, receive, call.checkpoint());
  }

  void DropFeatures(Call& call, const v1::DropFeaturesRequest& request,
                    v1::DropFeaturesResponse& response) {
    response.set_graph_version(engine_.catalog().DropFeatures(
        *Find(request.graph()), request.features(), call.checkpoint()));
    Trim();
  }

  void Aggregate(Call& call, Receive<v1::AggregateRequest> receive,
                 Send<v1::AggregateResponse> send) {
    const auto receive_if_allowed = [&](v1::AggregateRequest& request) {
      if (!receive(request)) return false;
      if (!request.store_as().empty())
        access_.RequireAdmin(call.context(), "Aggregate with store_as");
      return true;
    };
    server::Aggregate(engine_, receive_if_allowed, send, call.checkpoint());
  }

  // A call that streams both ways, by a function of tensor_calls.h.
  template <typename Request, typename Response, auto kRun>
  void Exchange(Call& call, Receive<Request> receive, Send<Response> send) {
    kRun(engine_, receive, send, call.checkpoint());
  }

  std::shared_ptr<const Graph> Find(std::string_view reference) const {
    return FindGraph(engine_.catalog(), reference);
  }

  void ClearResults() {
    searches_.Clear();
    reaches_.Clear();
  }

  // Gives back the memory that is kept for later calls.
  void Trim() {
    ClearResults();
    ReleaseSpareBlocks();
  }

  void NoteChange() {
    Trim();  // What is kept may have been sized for a graph that has gone.
    folders_.on_change();
  }

  Engine& engine_;
  const Access& access_;
  const Folders folders_;

  // A call takes its lease before it finds the graph, so that an unload after that is sure to free
  // the result too.
  ResultPool<BfsResult> searches_;
  ResultPool<ReachResult> reaches_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(Engine& engine, Dispatcher& dispatcher,
                                           const Access& access, Folders folders) {
  return std::make_unique<Service>(engine, dispatcher, access, std::move(folders));
}

}  // namespace hopwave::server
