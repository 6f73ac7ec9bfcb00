#include "server/service.h"

#include "base/mappings.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "hopwave/v1/hopwave.grpc.pb.h"
#include "server/graph_log.h"
#include "server/references.h"
#include "server/replies.h"
#include "server/requests.h"
#include "server/result_pool.h"
#include "server/tensor_calls.h"
#include "server/traversal_replies.h"
#include "server/traversal_requests.h"
#include "server/upload.h"
#include "server/vertex_set_calls.h"

namespace hopwave::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

template <typename Response, typename Request>
using Stream = grpc::ServerReaderWriter<Response, Request>;

class Service final : public v1::Hopwave::Service {
 public:
  Service(Engine& engine, Dispatcher& dispatcher, const Access& access, Folders folders)
      : engine_(engine), dispatcher_(dispatcher), access_(access), folders_(std::move(folders)) {}

  Status LoadGraph(ServerContext* context, grpc::ServerReader<v1::LoadGraphRequest>* stream,
                   v1::LoadGraphResponse* response) override {
    return Handle("LoadGraph", context, [&](Call& call) {
      const Stopwatch watch;
      ClearResults();  // The load may need the room.
      Upload upload = ReceiveUpload(call.Receiver(*stream), folders_.data_dir, call.checkpoint());
      const Stage stage = upload.options.staged ? Stage::kStaged : Stage::kActive;
      const auto graph =
          engine_.Load(upload.graph, std::move(upload.edges), upload.options, call.checkpoint());
      Trim();  // What is kept may have been sized for a graph that this one replaced.
      *response->mutable_graph() = Describe(*graph, stage);
      if (upload.report) *response->mutable_report() = *upload.report;
      LogLoad(*graph, stage, watch.elapsed());
    });
  }

  Status EstimateLoad(ServerContext* context, const v1::EstimateLoadRequest* request,
                      v1::EstimateLoadResponse* response) override {
    return Handle("EstimateLoad", context, [&](Call& /*call*/) {
      Trim();  // As a load would.
      *response = Describe(engine_.Estimate(DecodeSize(*request)));
    });
  }

  Status ActivateGraph(ServerContext* context, const v1::ActivateGraphRequest* request,
                       v1::ActivateGraphResponse* response) override {
    return Handle("ActivateGraph", context, [&](Call& call) {
      const Reference staged(request->graph());
      const auto graph = engine_.catalog().Activate(staged.name, staged.version, call.checkpoint());
      Trim();
      *response->mutable_graph() = Describe(*graph, Stage::kActive);
      LogVersion("activated", graph->name(), graph->version());
    });
  }

  Status DiscardGraph(ServerContext* context, const v1::DiscardGraphRequest* request,
                      v1::DiscardGraphResponse* response) override {
    return Handle("DiscardGraph", context, [&](Call& call) {
      const Reference staged(request->graph());
      const uint64_t version = staged.version
                                   ? *staged.version
                                   : engine_.catalog().Find(staged.name, Stage::kStaged)->version();
      engine_.catalog().Discard(staged.name, version, call.checkpoint());
      Trim();
      response->set_graph_version(version);
      LogVersion("discarded", staged.name, version);
    });
  }

  Status ChangeEdges(ServerContext* context, grpc::ServerReader<v1::ChangeEdgesRequest>* stream,
                     v1::ChangeEdgesResponse* response) override {
    return Handle("ChangeEdges", context, [&](Call& call) {
      ClearResults();
      const BatchUpload batch =
          ReceiveBatch(call.Receiver(*stream), folders_.data_dir, call.checkpoint());
      CheckTypesOfRemovals(batch, engine_.catalog());
      const BatchResult result =
          engine_.ChangeEdges(batch.graph, batch.edges, batch.stage, call.checkpoint());
      Trim();
      *response = Describe(result, batch.stage);
      LogBatch(result);
    });
  }

  Status ListGraphs(ServerContext* context, const v1::ListGraphsRequest* /*request*/,
                    v1::ListGraphsResponse* response) override {
    return Handle("ListGraphs", context, [&](Call& /*call*/) {
      for (const auto& [name, graph] : engine_.catalog().List(Stage::kStaged)) {
        *response->add_staged() = Describe(*graph, Stage::kStaged);
      }
      for (const auto& [name, graph] : engine_.catalog().List(Stage::kActive)) {
        *response->add_graphs() = Describe(*graph, Stage::kActive);
      }
    });
  }

  Status DescribeGraph(ServerContext* context, const v1::DescribeGraphRequest* request,
                       v1::DescribeGraphResponse* response) override {
    return Handle("DescribeGraph", context, [&](Call& /*call*/) {
      const auto [graph, stage] = Locate(engine_.catalog(), request->graph());
      *response->mutable_graph() = Describe(*graph, stage);
    });
  }

  Status UnloadGraph(ServerContext* context, const v1::UnloadGraphRequest* request,
                     v1::UnloadGraphResponse* response) override {
    return Handle("UnloadGraph", context, [&](Call& call) {
      if (Reference(request->graph()).name != request->graph()) {
        Fail(ErrorCode::kInvalidArgument,
             "an unload removes every version, so it takes a name alone, unlike {}; a staged "
             "version can be discarded",
             Quote(request->graph()));
      }
      response->set_graph_version(engine_.catalog().Remove(request->graph(), call.checkpoint()));
      Trim();
      LogVersion("unloaded", request->graph(), response->graph_version());
    });
  }

  Status ListVertices(ServerContext* context, const v1::ListVerticesRequest* request,
                      grpc::ServerWriter<v1::ListVerticesResponse>* stream) override {
    return Handle("ListVertices", context,
                  [&](Call& call) { SendVertices(*Find(request->graph()), call.Sender(*stream)); });
  }

  Status DescribeServer(ServerContext* context, const v1::DescribeServerRequest* /*request*/,
                        v1::DescribeServerResponse* response) override {
    return Handle("DescribeServer", context, [&](Call& /*call*/) {
      *response = Describe(engine_);
      response->set_durable(folders_.durable);
      for (const Restored& graph : folders_.set_aside) {
        v1::SetAside& entry = *response->add_set_aside();
        entry.set_graph(wire::ToValidUtf8(graph.name));
        entry.set_path(wire::ToValidUtf8(graph.path));
        entry.set_cause(wire::ToValidUtf8(graph.cause));
      }
    });
  }

  Status Bfs(ServerContext* context, const v1::BfsRequest* request,
             grpc::ServerWriter<v1::BfsResponse>* stream) override {
    return Handle("Bfs", context, [&](Call& call) {
      const DecodedBfs search(*request);
      ResultPool<BfsResult>::Lease lease(searches_);
      const auto graph = Find(request->graph());
      engine_.Bfs(*graph, search.query(), lease.result(), call.checkpoint());
      SendSearch(*graph, search, lease.result(), call.BufferedSender(*stream));
    });
  }

  Status BfsBatch(ServerContext* context, const v1::BfsBatchRequest* request,
                  grpc::ServerWriter<v1::BfsBatchResponse>* stream) override {
    return Handle("BfsBatch", context, [&](Call& call) {
      const DecodedBfs batch(*request);
      const auto graph = Find(request->searches().graph());
      const auto sink = [&](size_t item, const BfsResult* result) {
        SendBatchItem(*graph, batch, item, result, call.BufferedSender(*stream));
      };
      engine_.BfsBatch(*graph, batch.query(), sink, call.checkpoint());
    });
  }

  Status Reach(ServerContext* context, const v1::ReachRequest* request,
               v1::ReachResponse* response) override {
    return Handle("Reach", context, [&](Call& call) {
      const DecodedReach batch(*request);
      CheckFitsOneMessage(batch.items());
      ResultPool<ReachResult>::Lease lease(reaches_);
      const auto graph = Find(request->graph());
      engine_.Reach(*graph, batch.query(), lease.result(), call.checkpoint());
      FillReach(*graph, batch.query(), lease.result(), *response);
    });
  }

  Status ReachStream(ServerContext* context, const v1::ReachRequest* request,
                     grpc::ServerWriter<v1::ReachResponse>* stream) override {
    return Handle("ReachStream", context, [&](Call& call) {
      const DecodedReach batch(*request);
      ResultPool<ReachResult>::Lease lease(reaches_);
      const auto graph = Find(request->graph());
      engine_.Reach(*graph, batch.query(), lease.result(), call.checkpoint());
      SendReach(*graph, batch.query(), lease.result(), call.Sender(*stream));
    });
  }

  Status ExpandFrontier(
      ServerContext* context,
      Stream<v1::ExpandFrontierResponse, v1::ExpandFrontierRequest>* stream) override {
    return Handle("ExpandFrontier", context, [&](Call& call) {
      const auto receive = call.Receiver(*stream);
      v1::ExpandFrontierRequest request;
      if (!receive(request)) {
        Fail(ErrorCode::kInvalidArgument, "the stream is empty; send a graph and a frontier");
      }
      const auto graph = Find(request.graph());
      const Array<uint32_t> frontier = ReceiveFrontier(request, graph->info().vertices, receive);
      Array<uint32_t> neighbors;
      const uint64_t degree_sum =
          engine_.ExpandFrontier(*graph, frontier, neighbors, call.checkpoint());
      SendExpansion(*graph, degree_sum, neighbors, call.Sender(*stream));
    });
  }

  Status PutVertexSet(ServerContext* context, grpc::ServerReader<v1::PutVertexSetRequest>* stream,
                      v1::PutVertexSetResponse* response) override {
    return Handle("PutVertexSet", context, [&](Call& call) {
      *response = server::PutVertexSet(engine_, call.Receiver(*stream), call.checkpoint());
    });
  }

  Status GetVertexSet(ServerContext* context, const v1::GetVertexSetRequest* request,
                      grpc::ServerWriter<v1::GetVertexSetResponse>* stream) override {
    return Handle("GetVertexSet", context, [&](Call& call) {
      server::GetVertexSet(engine_, *request, call.Sender(*stream));
    });
  }

  Status DropVertexSet(ServerContext* context, const v1::DropVertexSetRequest* request,
                       v1::DropVertexSetResponse* response) override {
    return Handle("DropVertexSet", context, [&](Call& call) {
      const auto graph = Find(request->graph());
      engine_.catalog().DropVertexSet(*graph, request->name(), call.checkpoint());
      response->set_graph_version(graph->version());
    });
  }

  Status ScatterAdd(ServerContext* context,
                    Stream<v1::TensorResponse, v1::ScatterAddRequest>* stream) override {
    return Exchange("ScatterAdd", context, stream, server::ScatterAdd);
  }

  Status Scatter(ServerContext* context,
                 Stream<v1::TensorResponse, v1::ScatterRequest>* stream) override {
    return Exchange("Scatter", context, stream, server::Scatter);
  }

  Status ScatterReduce(ServerContext* context,
                       Stream<v1::TensorResponse, v1::ScatterReduceRequest>* stream) override {
    return Exchange("ScatterReduce", context, stream, server::ScatterReduce);
  }

  Status Gather(ServerContext* context,
                Stream<v1::TensorResponse, v1::GatherRequest>* stream) override {
    return Exchange("Gather", context, stream, server::Gather);
  }

  Status PutFeatures(ServerContext* context, grpc::ServerReader<v1::PutFeaturesRequest>* stream,
                     v1::PutFeaturesResponse* response) override {
    return Handle("PutFeatures", context, [&](Call& call) {
      *response = server::PutFeatures(engine_, call.Receiver(*stream), call.checkpoint());
    });
  }

  Status GetFeatures(ServerContext* context,
                     Stream<v1::GetFeaturesResponse, v1::GetFeaturesRequest>* stream) override {
    return Exchange("GetFeatures", context, stream, server::GetFeatures);
  }

  Status DropFeatures(ServerContext* context, const v1::DropFeaturesRequest* request,
                      v1::DropFeaturesResponse* response) override {
    return Handle("DropFeatures", context, [&](Call& call) {
      const auto graph = Find(request->graph());
      engine_.catalog().DropFeatures(*graph, request->features(), call.checkpoint());
      response->set_graph_version(graph->version());
      Trim();
    });
  }

  Status Aggregate(ServerContext* context,
                   Stream<v1::AggregateResponse, v1::AggregateRequest>* stream) override {
    return Handle("Aggregate", context, [&](Call& call) {
      const auto receive = [&](v1::AggregateRequest& request) {
        if (!call.Receiver(*stream)(request)) return false;
        if (!request.store_as().empty()) access_.RequireAdmin(*context, "Aggregate with store_as");
        return true;
      };
      server::Aggregate(engine_, receive, call.Sender(*stream), call.checkpoint());
    });
  }

  Status Sample(ServerContext* context,
                Stream<v1::SampleResponse, v1::SampleRequest>* stream) override {
    return Exchange("Sample", context, stream, server::Sample);
  }

 private:
  Status Handle(Method method, ServerContext* context, Dispatcher::Handler handler) {
    return dispatcher_.Handle(method, context, handler);
  }

  std::shared_ptr<const Graph> Find(std::string_view reference) const {
    return FindGraph(engine_.catalog(), reference);
  }

  // A call that streams both ways, by a function of tensor_calls.h.
  template <typename Response, typename Request>
  Status Exchange(Method method, ServerContext* context, Stream<Response, Request>* stream,
                  void (*run)(Engine&, Receive<Request>, Send<Response>, Checkpoint)) {
    return Handle(method, context, [&](Call& call) {
      run(engine_, call.Receiver(*stream), call.Sender(*stream), call.checkpoint());
    });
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

  Engine& engine_;
  Dispatcher& dispatcher_;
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
