#include "engine/components/components.h"

#include "base/stopwatch.h"
#include "engine/components/rank_forest.h"
#include "engine/index/condensation.h"
#include "engine/resident/graph.h"
#include "engine/resident/rank_shard.h"
#include "engine/runtime/pool.h"
#include "engine/runtime/result_memory.h"
#include "engine/traversal/arc_reader.h"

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
Array<Vertex> FindRoots(const Topology& topology, CompiledFilter compiled, Checkpoint checkpoint) {
  Array<Vertex> roots = NewResultArray(topology.shared_scheduler());
  roots.resize(topology.ownership().padded_vertices());
  const Held<RankForest> forest(topology.shared_scheduler());
  topology.scheduler().Run(MakeForest{forest.handle(), topology.shards(), compiled}, checkpoint);
  topology.scheduler().Run(GrowForest{forest.handle(), roots.data()}, checkpoint);
  return roots;
}

// The vertices that `filter` avoids, and those that it does not pass through.
Array<Vertex> ClosedVertices(const Topology& topology, const CompiledFilter& filter,
                             Checkpoint checkpoint) {
  Array<Vertex> closed(filter.avoid.begin(), filter.avoid.end());
  if (!filter.OnHost().tests_vertices()) return closed;
  ArcReader reader(topology, {}, kNoColumn, checkpoint);
  const std::span<const Vertex> all = topology.vertices();
  const ListedDegrees degrees{reader.Degrees(all, Direction::kBoth)};
  for (uint32_t i = 0; i < all.size(); ++i) {
    if (filter.OnHost().StopsAt(degrees, i)) closed.push_back(all[i]);
  }
  SortDistinct(closed);
  return closed;
}

// By vertex, a number that it shares with its strong component alone.
Array<Vertex> FindStrongRoots(const Topology& topology, CompiledFilter compiled,
                              Checkpoint checkpoint) {
  if (topology.info().undirected) return FindRoots(topology, compiled, checkpoint);
  const Array<Vertex> closed = ClosedVertices(topology, compiled, checkpoint);
  Condensation found(topology,
                     {.types = compiled.types, .avoid = closed, .conditions = compiled.conditions},
                     checkpoint);
  Array<Vertex> roots = std::move(found.order.component_of);
  Vertex first = kNoVertex;
  for (Vertex vertex = 0; vertex < roots.size(); ++vertex) {
    if (!found.core.Holds(vertex)) continue;
    first = std::min(first, vertex);
    roots[vertex] = roots[first];
  }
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

ComponentsResult ComponentsBy(auto find_roots, const Graph& graph, const Filter& filter,
                              Checkpoint checkpoint) {
  const Stopwatch watch;
  const auto permit = graph.topology().base().cache<Permits>().pool.Borrow(checkpoint);
  FilterCompiler compiler;
  CompiledFilter compiled = compiler.Compile(graph, filter, checkpoint);
  compiled.avoid = compiler.avoided().Merged();
  const Array<Vertex> roots = find_roots(graph.topology(), compiled, checkpoint);
  ComponentsResult result = NumberInOrder(graph.topology().vertices(), roots);
  result.elapsed = watch.elapsed();
  return result;
}

}  // namespace

ComponentsResult Components(const Graph& graph, const Filter& filter, Checkpoint checkpoint) {
  return ComponentsBy(FindRoots, graph, filter, checkpoint);
}

ComponentsResult StrongComponents(const Graph& graph, const Filter& filter, Checkpoint checkpoint) {
  return ComponentsBy(FindStrongRoots, graph, filter, checkpoint);
}

}  // namespace hopwave
