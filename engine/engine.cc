#include "engine/engine.h"

#include <utility>

#include "engine/edge_batch.h"
#include "engine/names.h"

namespace hopwave {

Engine::Engine(std::vector<Rank> ranks, const Tuning& tuning)
    : scheduler_(std::make_shared<Scheduler>(std::move(ranks), tuning)), catalog_(scheduler_) {
  if (scheduler_->processes() > 1) depot_.emplace(scheduler_);
}

std::span<const DeviceInfo> Engine::devices() const { return scheduler_->devices(); }

bool Engine::healthy() const { return scheduler_->healthy(); }

std::string Engine::failure() const { return scheduler_->failure(); }

Activity Engine::activity() const { return scheduler_->activity(); }

MemoryEstimate Engine::Estimate(const GraphSize& size) { return EstimateLoad(*scheduler_, size); }

std::shared_ptr<const Graph> Engine::Load(const std::string& name, EdgeList edges,
                                          const LoadOptions& options, Checkpoint checkpoint) {
  CheckName(name, "a graph");
  RequireRoomToShard(*scheduler_, edges, options);
  auto graph = std::make_shared<Graph>(scheduler_, name, std::move(edges), options, checkpoint);
  catalog_.Publish(graph, options.staged ? Stage::kStaged : Stage::kActive, checkpoint);
  return graph;
}

BatchResult Engine::ChangeEdges(const std::string& name, const EdgeBatch& batch, Stage stage,
                                Checkpoint checkpoint) {
  BatchResult result;
  const auto revise = [&](const Graph& graph) {
    return ApplyBatch(scheduler_, graph, batch, result, checkpoint);
  };
  catalog_.Revise(name, stage, revise, checkpoint);
  return result;
}

std::shared_ptr<Features> Engine::NewFeatures(const Graph& graph, const std::string& name,
                                              const TensorView& rows) {
  CheckFeatures(name, rows, graph.ids().size());
  return std::make_shared<Features>(scheduler_, rows.dtype, rows.shape, graph.ownership().rows());
}

std::shared_ptr<const Features> Engine::PutFeatures(const Graph& graph, const std::string& name,
                                                    const TensorView& rows, Checkpoint checkpoint,
                                                    Lifetime lifetime) {
  std::shared_ptr<Features> features = NewFeatures(graph, name, rows);
  features->Fill(graph.vertices(), rows, checkpoint);
  return catalog_.PutFeatures(graph, name, std::move(features), checkpoint, lifetime);
}

}  // namespace hopwave
