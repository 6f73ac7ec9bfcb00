#include "engine/traversals.h"

#include "base/stopwatch.h"
#include "engine/resident/graph.h"

namespace hopwave {
namespace {

// It leaves the distances to follow from the sizes of the levels.
void TakeWalkEnds(const Graph& graph, WalkEnds ends, BfsResult& result) {
  result.Release();
  result.level_sizes = std::move(ends.level_sizes);
  result.target_distance = ends.target_distance;
  result.truncated = ends.truncated;
  result.work = ends.work;
  result.walked.labels = std::move(ends.vertices);
  result.vertices = result.walked.Resolve(graph.ids());
  result.distances = {};
  result.parents = result.edge_sources = result.edge_targets = {};
  result.edge_types.clear();
}

}  // namespace

void Answer(const Graph& graph, const BfsQuery& query, BfsResult& result, Checkpoint checkpoint,
            const ResultRoom& wide_room) {
  if (!query.filter.rules_walks()) return Bfs(graph, query, result, checkpoint, wide_room);
  const Stopwatch watch;
  const auto take = [&](size_t /*item*/, WalkEnds* ends) {
    TakeWalkEnds(graph, std::move(*ends), result);
  };
  FindWalkEnds(graph, query, /*each=*/false, take, checkpoint);
  result.elapsed = watch.elapsed();
}

void AnswerEach(const Graph& graph, const BfsQuery& query, BatchSink sink, Checkpoint checkpoint) {
  // That refuses a batch with a set.
  if (!query.filter.rules_walks() || !query.source_sets.empty()) {
    return BfsBatch(graph, query, sink, checkpoint);
  }
  BfsResult result;
  std::optional<Stopwatch> watch(std::in_place);
  const auto take = [&](size_t item, WalkEnds* ends) {
    if (ends != nullptr) TakeWalkEnds(graph, std::move(*ends), result);
    result.elapsed = watch->elapsed();
    sink(item, ends != nullptr ? &result : nullptr);
    watch.emplace();
  };
  FindWalkEnds(graph, query, /*each=*/true, take, checkpoint);
}

void Answer(const Graph& graph, const ReachQuery& query, ReachResult& result,
            Checkpoint checkpoint) {
  if (query.filter.rules_walks() || !query.cost.empty()) {
    return ReachByValues(graph, query, result, checkpoint);
  }
  Reach(graph, query, result, checkpoint);
  if (!query.columns.empty()) AddPathColumns(graph, query, result, checkpoint);
}

}  // namespace hopwave
