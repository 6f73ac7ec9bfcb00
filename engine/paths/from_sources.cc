// The searches that start from some sources, and list vertices.

#include "base/fail.h"
#include "base/stopwatch.h"
#include "engine/paths/cost_search.h"
#include "engine/paths/path_call.h"
#include "engine/paths/paths.h"
#include "engine/paths/walk_search.h"

namespace hopwave {
namespace {

template <typename Rule>
void GrowWalks(const Graph& graph, const PathLimits& limits, Vertex target, uint64_t max_results,
               WalkEnd<Rule>& search, WalkEnds& ends) {
  VertexMap<uint8_t> listed(graph.ownership().padded_vertices());
  search.Start(limits.sources);
  for (uint32_t depth = 0;; ++depth) {
    const size_t before = ends.vertices.size();
    for (const auto& walk : search.level()) {
      if (!search.rule().Meets(walk.mark, Rule::kStart)) continue;
      if (std::exchange(listed[walk.vertex], 1) != 0) continue;
      if (walk.vertex == target) ends.target_distance = depth;
      ends.vertices.push_back(graph.topology().LabelOf(walk.vertex));
    }
    ends.truncated = ends.vertices.size() > max_results;
    if (ends.truncated) ends.vertices.resize(max_results);
    ends.level_sizes.push_back(ends.vertices.size() - before);
    if (ends.truncated || ends.target_distance || limits.rules.AtDepthLimit(depth)) break;
    const uint64_t edges = search.Plan(limits);
    ends.truncated = edges > limits.rules.max_edges - ends.work.edges;
    if (ends.truncated || edges == 0) break;
    ends.work.edges += edges;
    ++ends.work.push_levels;
    search.Grow(limits, [](const auto& /*walk*/) { return false; });
  }
  while (!ends.level_sizes.empty() && ends.level_sizes.back() == 0) ends.level_sizes.pop_back();
  graph.scheduler().CountEdges(ends.work.edges);
}

}  // namespace

void FindWalkEnds(const Graph& graph, const BasicBfsQuery<IdColumn, VertexId>& query, bool each,
                  absl::FunctionRef<void(size_t item, WalkEnds* ends)> sink,
                  Checkpoint checkpoint) {
  if (query.output == BfsOutput::kParents || query.subgraph != Subgraph::kNone) {
    Fail(ErrorCode::kInvalidArgument,
         "a search with ordered_by or a pattern may pass a vertex more than once, and so has no "
         "parents or subgraph; ask reach or paths for the ways");
  }
  PathCall call(graph, query, checkpoint);
  const WalkRule rule = WalkRule::Of(graph, query.filter, query.direction, checkpoint);
  const Vertex target = query.target ? graph.Find(*query.target) : kNoVertex;
  ArcReader reader = call.Reader(rule.column, checkpoint);
  const auto run = [&](const auto& order) {
    WalkEnd search(order, graph, reader);
    const auto answer = [&](size_t item) {
      WalkEnds ends{.work = {.on_host = reader.on_host()}};
      GrowWalks(graph, call.limits, target, query.max_results.value_or(kNoLimit), search, ends);
      sink(item, &ends);
    };
    if (!each) {
      call.FindSources(query.sources, query.source_sets);
      return answer(0);
    }
    for (size_t item = 0; item < SizeOf(query.sources); ++item) {
      checkpoint();
      const Vertex source = graph.topology().TryFind(IdAt(query.sources, item));
      call.limits.sources = {&source, 1};
      source != kNoVertex ? answer(item) : sink(item, nullptr);
    }
  };
  std::visit(run, rule.order);
}

CheapestResult Cheapest(const Graph& graph, const CheapestQuery& query, Checkpoint checkpoint) {
  const Stopwatch watch;
  if (query.filter.rules_walks()) {
    Fail(ErrorCode::kInvalidArgument, "ordered_by, pattern and cost exclude each other; give one");
  }
  const double max_cost = query.max_cost.value_or(std::numeric_limits<double>::max());
  if (!(max_cost >= 0))
    Fail(ErrorCode::kInvalidArgument, "max_cost is {}; give 0 or more", max_cost);
  PathCall call(graph, query, checkpoint);
  call.FindSources(query.sources.ids, query.sources.sets);
  const CostColumn column = CostColumn::Of(graph, query.cost, call.limits, checkpoint);
  ArcReader reader = call.Reader(column.index, checkpoint);
  CostSearch search(graph, column, reader, query.parents);
  search.Start(call.limits, std::min(max_cost, std::numeric_limits<double>::max()));

  CheapestResult result{.on_host = reader.on_host()};
  const Topology& topology = graph.topology();
  for (std::span<const CostSearch::Reached> known;
       !result.truncated && !(known = search.Next(call.limits)).empty();) {
    const uint64_t room = query.max_results.value_or(kNoLimit) - result.costs.size();
    result.truncated = known.size() > room;
    for (const auto [cost, vertex, label] : known.first(std::min<uint64_t>(known.size(), room))) {
      result.vertices.push_back(label);
      result.costs.push_back(cost);
      if (query.parents) result.parents.push_back(topology.LabelOf(search.ParentOf(vertex)));
    }
  }
  result.truncated |= search.truncated();
  graph.scheduler().CountEdges(search.edges());
  result.elapsed = watch.elapsed();
  return result;
}

}  // namespace hopwave
