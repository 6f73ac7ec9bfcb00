#include "engine/engine.h"

#include <utility>

#include "engine/names.h"

namespace hopwave {

Engine::Engine(std::vector<Rank> ranks, const Tuning& tuning)
    : scheduler_(std::make_shared<Scheduler>(std::move(ranks), tuning)) {}

std::span<const DeviceInfo> Engine::devices() const { return scheduler_->devices(); }

bool Engine::healthy() const { return scheduler_->healthy(); }

std::shared_ptr<const Graph> Engine::Load(const std::string& name, EdgeList edges,
                                          const LoadOptions& options, Checkpoint checkpoint) {
  CheckName(name, "a graph");
  auto graph =
      std::make_shared<const Graph>(scheduler_, name, std::move(edges), options, checkpoint);
  checkpoint();
  catalog_.Publish(name, graph);
  return graph;
}

std::shared_ptr<const Features> Engine::PutFeatures(const Graph& graph, const std::string& name,
                                                    const TensorView& rows, Checkpoint checkpoint) {
  CheckFeatures(name, rows, graph.ids().size());
  auto features =
      std::make_shared<Features>(scheduler_, rows.dtype, rows.shape, graph.ownership().rows());
  features->Fill(graph.vertices(), rows, checkpoint);
  checkpoint();
  graph.features().Publish(name, features);
  return features;
}

}  // namespace hopwave
