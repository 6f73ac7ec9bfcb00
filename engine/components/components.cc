#include "engine/components/components.h"

#include "base/stopwatch.h"
#include "engine/components/rank_forest.h"
#include "engine/resident/graph.h"
#include "engine/resident/rank_shard.h"
#include "engine/runtime/pool.h"
#include "engine/runtime/result_memory.h"

namespace hopwave {
namespace {

// A base's cache. Each call has a forest of the whole graph, and the calls take turns on the
// devices, so more at once would only take more memory.
struct Permits {
  struct Permit {};
  explicit Permits(const Topology& /*topology*/) {}

  Pool<Permit> pool{2, [] { return std::make_unique<Permit>(); }};
};

struct MakeForest {
  Handle<RankForest> forest;
  ShardRef shards;
  CompiledFilter filter;

  void Run(RankWorker& worker) const {
    worker.Make(forest, worker.rank(), shards.On(worker), filter);
  }
  void List(Routes& routes) { filter.List(routes); }
};

struct GrowForest {
  static constexpr JobKind kKind = JobKind::kCollective;
  Handle<RankForest> forest;
  Vertex* roots;

  bool Run(RankWorker& worker) const {
    if (!RunLevels(worker[forest], worker.tuning().turn)) return false;
    if (worker.leads()) worker[forest].Export(roots);
    return true;
  }
  void List(Routes& /*routes*/) {}
};

// By vertex, the least vertex of its component.
Array<Vertex> FindRoots(const Graph& graph, const Filter& filter, Checkpoint checkpoint) {
  FilterCompiler compiler;
  CompiledFilter compiled = compiler.Compile(graph, filter, checkpoint);
  compiled.avoid = compiler.avoided().Merged();

  const Topology& topology = graph.topology();
  Array<Vertex> roots = NewResultArray(topology.shared_scheduler());
  roots.resize(topology.ownership().padded_vertices());
  const Held<RankForest> forest(topology.shared_scheduler());
  topology.scheduler().Run(MakeForest{forest.handle(), topology.shards(), compiled}, checkpoint);
  topology.scheduler().Run(GrowForest{forest.handle(), roots.data()}, checkpoint);
  return roots;
}

// Roots depend on how the vertices are dealt to the ranks, and labels must not.
ComponentsResult NumberInOrder(std::span<const Vertex> vertices, std::span<const Vertex> roots) {
  constexpr uint32_t kUnseen = UINT32_MAX;
  ComponentsResult result{.labels = Array<uint32_t>(vertices.size())};
  Array<uint32_t> label_of_root(roots.size(), kUnseen);
  for (size_t i = 0; i < vertices.size(); ++i) {
    uint32_t& label = label_of_root[roots[vertices[i]]];
    if (label == kUnseen) {
      label = static_cast<uint32_t>(result.sizes.size());
      result.sizes.push_back(0);
    }
    result.labels[i] = label;
    ++result.sizes[label];
  }
  return result;
}

}  // namespace

ComponentsResult Components(const Graph& graph, const Filter& filter, Checkpoint checkpoint) {
  const Stopwatch watch;
  const auto permit = graph.topology().base().cache<Permits>().pool.Borrow(checkpoint);
  const Array<Vertex> roots = FindRoots(graph, filter, checkpoint);
  ComponentsResult result = NumberInOrder(graph.topology().vertices(), roots);
  result.elapsed = watch.elapsed();
  return result;
}

}  // namespace hopwave
