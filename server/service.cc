#include "server/service.h"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include "base/mappings.h"
#include "hopwave/v1/hopwave.grpc.pb.h"
#include "server/call.h"
#include "server/replies.h"
#include "server/requests.h"
#include "server/result_pool.h"
#include "server/tensor_calls.h"
#include "server/upload.h"

namespace hopwave::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

template <typename Response, typename Request>
using Stream = grpc::ServerReaderWriter<Response, Request>;

class Service final : public v1::Hopwave::Service {
 public:
  explicit Service(Engine& engine) : engine_(engine) {}

  Status LoadGraph(ServerContext* context, grpc::ServerReader<v1::LoadGraphRequest>* stream,
                   v1::LoadGraphResponse* response) override {
    return Handle("LoadGraph", context, [&](Call& call) {
      const spdlog::stopwatch watch;
      results_.Clear();  // The load may need the room.
      Upload upload = ReceiveUpload(call.Receiver(*stream), call.checkpoint());
      const auto graph =
          engine_.Load(upload.graph, std::move(upload.edges), upload.options, call.checkpoint());
      Trim();  // What is kept may have been sized for a graph that this one replaced.
      *response->mutable_graph() = Describe(*graph);
      spdlog::info("loaded {}: {} vertices and {} edges in {:.3f} s", graph->name(),
                   graph->info().vertices, graph->info().edges, watch);
    });
  }

  Status ListGraphs(ServerContext* context, const v1::ListGraphsRequest* /*request*/,
                    v1::ListGraphsResponse* response) override {
    return Handle("ListGraphs", context, [&](Call& /*call*/) {
      for (const auto& [name, graph] : engine_.catalog().List()) {
        *response->add_graphs() = Describe(*graph);
      }
    });
  }

  Status DescribeGraph(ServerContext* context, const v1::DescribeGraphRequest* request,
                       v1::DescribeGraphResponse* response) override {
    return Handle("DescribeGraph", context, [&](Call& /*call*/) {
      *response->mutable_graph() = Describe(*engine_.catalog().Find(request->graph()));
    });
  }

  Status UnloadGraph(ServerContext* context, const v1::UnloadGraphRequest* request,
                     v1::UnloadGraphResponse* /*response*/) override {
    return Handle("UnloadGraph", context, [&](Call& /*call*/) {
      engine_.catalog().Remove(request->graph());
      Trim();
      spdlog::info("unloaded {}", request->graph());
    });
  }

  Status ListVertices(ServerContext* context, const v1::ListVerticesRequest* request,
                      grpc::ServerWriter<v1::ListVerticesResponse>* stream) override {
    return Handle("ListVertices", context, [&](Call& call) {
      const auto graph = engine_.catalog().Find(request->graph());
      SendVertices(graph->ids(), call.Sender(*stream));
    });
  }

  Status DescribeServer(ServerContext* context, const v1::DescribeServerRequest* /*request*/,
                        v1::DescribeServerResponse* response) override {
    return Handle("DescribeServer", context,
                  [&](Call& /*call*/) { *response = Describe(engine_); });
  }

  Status Bfs(ServerContext* context, const v1::BfsRequest* request,
             grpc::ServerWriter<v1::BfsResponse>* stream) override {
    return Handle("Bfs", context, [&](Call& call) {
      IdDecoder sources;
      const BfsQuery query = DecodeQuery(*request, sources);
      // Before the graph is found, so that an unload after that is sure to free this result too.
      ResultPool::Lease lease(results_);
      const auto graph = engine_.catalog().Find(request->graph());
      engine_.Bfs(*graph, query, lease.result(), call.checkpoint());
      SendSearch(lease.result(), query.output, call.Sender(*stream));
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
      const auto graph = engine_.catalog().Find(request.graph());
      const Array<uint32_t> frontier = ReceiveFrontier(request, graph->info().vertices, receive);
      Array<uint32_t> neighbors;
      const uint64_t degree_sum =
          engine_.ExpandFrontier(*graph, frontier, neighbors, call.checkpoint());
      SendExpansion(degree_sum, neighbors, call.Sender(*stream));
    });
  }

  Status ScatterAdd(ServerContext* context,
                    Stream<v1::TensorResponse, v1::ScatterAddRequest>* stream) override {
    return Handle("ScatterAdd", context, [&](Call& call) {
      server::ScatterAdd(engine_, call.Receiver(*stream), call.Sender(*stream), call.checkpoint());
    });
  }

  Status Scatter(ServerContext* context,
                 Stream<v1::TensorResponse, v1::ScatterRequest>* stream) override {
    return Handle("Scatter", context, [&](Call& call) {
      server::Scatter(engine_, call.Receiver(*stream), call.Sender(*stream), call.checkpoint());
    });
  }

  Status ScatterReduce(ServerContext* context,
                       Stream<v1::TensorResponse, v1::ScatterReduceRequest>* stream) override {
    return Handle("ScatterReduce", context, [&](Call& call) {
      server::ScatterReduce(engine_, call.Receiver(*stream), call.Sender(*stream),
                            call.checkpoint());
    });
  }

  Status Gather(ServerContext* context,
                Stream<v1::TensorResponse, v1::GatherRequest>* stream) override {
    return Handle("Gather", context, [&](Call& call) {
      server::Gather(engine_, call.Receiver(*stream), call.Sender(*stream), call.checkpoint());
    });
  }

  Status PutFeatures(ServerContext* context, grpc::ServerReader<v1::PutFeaturesRequest>* stream,
                     v1::PutFeaturesResponse* response) override {
    return Handle("PutFeatures", context, [&](Call& call) {
      *response->mutable_features() =
          server::PutFeatures(engine_, call.Receiver(*stream), call.checkpoint());
    });
  }

  Status GetFeatures(ServerContext* context,
                     Stream<v1::GetFeaturesResponse, v1::GetFeaturesRequest>* stream) override {
    return Handle("GetFeatures", context, [&](Call& call) {
      server::GetFeatures(engine_, call.Receiver(*stream), call.Sender(*stream), call.checkpoint());
    });
  }

  Status DropFeatures(ServerContext* context, const v1::DropFeaturesRequest* request,
                      v1::DropFeaturesResponse* /*response*/) override {
    return Handle("DropFeatures", context, [&](Call& /*call*/) {
      engine_.catalog().Find(request->graph())->features().Remove(request->features());
      Trim();
    });
  }

  Status Aggregate(ServerContext* context,
                   Stream<v1::AggregateResponse, v1::AggregateRequest>* stream) override {
    return Handle("Aggregate", context, [&](Call& call) {
      server::Aggregate(engine_, call.Receiver(*stream), call.Sender(*stream), call.checkpoint());
    });
  }

  Status Sample(ServerContext* context,
                Stream<v1::SampleResponse, v1::SampleRequest>* stream) override {
    return Handle("Sample", context, [&](Call& call) {
      server::Sample(engine_, call.Receiver(*stream), call.Sender(*stream), call.checkpoint());
    });
  }

 private:
  // Gives back the memory that is kept for later calls.
  void Trim() {
    results_.Clear();
    ReleaseSpareBlocks();
  }

  Engine& engine_;
  ResultPool results_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(Engine& engine) {
  return std::make_unique<Service>(engine);
}

}  // namespace hopwave::server
