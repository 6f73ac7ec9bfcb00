#include "engine/sample/sample.h"

#include <algorithm>

#include "base/fail.h"

namespace hopwave {
namespace {

void CheckFanouts(const SampleQuery& query) {
  if (query.fanouts.size() > kMaxHops) {
    Fail(ErrorCode::kInvalidArgument, "there are {} fan-outs, and the limit is {}",
         query.fanouts.size(), kMaxHops);
  }
  for (const int64_t fanout : query.fanouts) {
    if (fanout < -1)
      Fail(ErrorCode::kInvalidArgument, "a fan-out is {}; give a count, or -1 for every edge",
           fanout);
  }
}

void Export(const Graph& graph, const Neighborhood& around, SampleResult& result) {
  result.nodes.reserve(around.nodes().size());
  for (const Vertex vertex : around.nodes()) {
    result.nodes.push_back(graph.topology().LabelOf(vertex));
  }

  const HostEdges& edges = around.edges();
  const Shape shape{static_cast<int64_t>(edges.sources.size())};
  result.row = Tensor(DType::kInt64, shape);
  result.col = Tensor(DType::kInt64, shape);
  std::ranges::transform(edges.sources, result.row.As<int64_t>().begin(),
                         [&](Vertex source) { return around.NodeOf(source); });
  int64_t* const col = result.col.As<int64_t>().data();
  for (uint32_t node = 0; node < edges.lists(); ++node) {
    std::fill(col + edges.offsets[node], col + edges.offsets[node + 1], node);
  }
  if (graph.info().weighted) {
    std::ranges::copy(edges.weights,
                      result.weights.emplace(DType::kFloat64, shape).As<double>().begin());
  }
}

}  // namespace

Neighborhood Sample(const Graph& graph, const SampleQuery& query, SampleResult& result,
                    KernelTimes times, Checkpoint checkpoint) {
  CheckFanouts(query);
  result = {.node_counts = {query.seeds.size()}};
  Neighborhood around(graph, query.seeds, graph.info().weighted);
  for (const int64_t fanout : query.fanouts) {
    checkpoint();
    const size_t nodes = around.nodes().size();
    const size_t edges = around.edges().sources.size();
    around.ListEdges(static_cast<uint64_t>(fanout), query.seed, times);
    around.AddSources();
    result.node_counts.push_back(around.nodes().size() - nodes);
    result.edge_counts.push_back(around.edges().sources.size() - edges);
  }
  Export(graph, around, result);
  return around;
}

}  // namespace hopwave
