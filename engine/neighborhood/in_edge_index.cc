#include "engine/neighborhood/in_edge_index.h"

#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "base/fail.h"
#include "base/text.h"
#include "engine/resident/rank_shard.h"
#include "graph/names.h"

namespace hopwave {
namespace {

struct MeasureInEdges {
  ShardRef shards;
  bool weighted;
  std::span<InDegree> degrees;  // By vertex.

  void Run(RankWorker& worker) const {
    const ShardView shard = shards.On(worker);
    const InEdges in = shard.in_edges(worker.rank().index, weighted);
    const Mirror own(worker.device(), degrees.subspan(in.base, shard.ownership.rows()));
    worker.device().kernels<NeighborKernels>().Measure(in, shard.ownership.rows(), own.data());
    own.Download();
    worker.device().Wait();
  }
  void List(Routes& routes) { routes.ByRank(degrees); }
};

InEdgeIndex IndexInEdges(const Graph& graph, Scaling scaling) {
  Array<InDegree> degrees(graph.ownership().padded_vertices());
  graph.scheduler().Run(
      MeasureInEdges{graph.topology().shards(), scaling == Scaling::kGcn, degrees});

  InEdgeIndex index{.offsets = Array<uint64_t>(degrees.size() + 1, 0)};
  if (scaling != Scaling::kPlain) index.gcn.assign(degrees.size(), {});
  for (const Vertex vertex : graph.topology().vertices()) {
    const InDegree& in = degrees[vertex];
    index.offsets[vertex + 1] = in.edges;
    if (scaling == Scaling::kPlain) continue;

    index.offsets[vertex + 1] = in.edges - in.loops + 1;
    index.gcn[vertex] = GcnTermOf(in, graph, [&] { return graph.topology().IdOf(vertex); });
  }
  std::partial_sum(index.offsets.begin(), index.offsets.end(), index.offsets.begin());
  return index;
}

struct InEdgeIndexes {
  explicit InEdgeIndexes(const Topology& /*topology*/) {}

  std::mutex mutex;
  std::map<Scaling, InEdgeIndex> by_scaling;
};

}  // namespace

GcnTerm GcnTermOf(const InDegree& in, const Graph& graph, absl::FunctionRef<VertexId()> id) {
  const double degree = in.weight + in.loop_weight;
  if (!(degree < 0)) return {degree == 0 ? 0 : 1 / std::sqrt(degree), in.loop_weight};
  Fail(ErrorCode::kInvalidArgument,
       "gcn takes the square root of each degree, but vertex {} of graph {} has the weighted "
       "in-degree {}; ignore the weights, or load others",
       QuoteId(id()), Quote(graph.name()), degree);
}

const InEdgeIndex& InEdgesOf(const Graph& graph, Scaling scaling) {
  auto& [mutex, indexes] = graph.topology().cache<InEdgeIndexes>();
  const std::lock_guard lock(mutex);
  if (!indexes.contains(scaling)) indexes.emplace(scaling, IndexInEdges(graph, scaling));
  return indexes.at(scaling);
}

}  // namespace hopwave
