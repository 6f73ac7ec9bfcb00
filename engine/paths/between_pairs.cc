// A batch of pairs under a rule on walks or a cost. Threads take its items a block at a time.

#include <absl/cleanup/cleanup.h>

#include <atomic>
#include <future>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "engine/index/index_guide.h"
#include "engine/paths/cost_search.h"
#include "engine/paths/path_call.h"
#include "engine/paths/paths.h"
#include "engine/paths/walk_search.h"

namespace hopwave {
namespace {

class ValuePairs {
 public:
  ValuePairs(const Graph& graph, const ReachQuery& query, const PathCall& call, ReachResult& result)
      : graph_(graph), query_(query), call_(call), result_(result), pairs_(SizeOf(query.paired())) {
    const size_t items = pairs_ + query.set_pairs.size();
    result.Clear();
    result.statuses.resize(items);
    result.hops.resize(items);
    result.costs.resize(query.cost.empty() ? 0 : items);
    result.items_on_devices = graph.topology().host() == nullptr ? items : 0;
    blocks_.resize(CeilDiv(items, kBlock));
    if (!query.source_set.empty()) sets_[0] = graph.vertex_sets().Find(query.source_set);
    if (!query.target_set.empty()) sets_[1] = graph.vertex_sets().Find(query.target_set);
  }

  // make(reader) gives a thread its search, whose walks go along `direction`.
  void Run(uint32_t column, Direction direction, auto make, Checkpoint checkpoint) {
    const auto work = [&](Checkpoint own) {
      ArcReader reader = call_.Reader(column, own);
      auto search = make(reader);
      IndexGuide index(graph_, call_.limits.rules, direction, /*yes_will_do=*/false);
      RunBlocks(search, index, own);
    };
    const auto heed_caller = [this] {
      if (stopped_) throw Error(ErrorCode::kCancelled, "the call has ended");
    };
    const size_t threads =
        graph_.topology().host() != nullptr ? graph_.scheduler().own_threads() : 1;
    std::vector<std::future<void>> helpers;
    const absl::Cleanup stop_helpers = [this] { stopped_ = true; };
    while (helpers.size() + 1 < std::min(threads, result_.statuses.size() / kBlock)) {
      helpers.push_back(std::async(std::launch::async, [&] { work(heed_caller); }));
    }
    work(checkpoint);
    for (std::future<void>& helper : helpers) {
      while (helper.wait_for(kCheckpointInterval) != std::future_status::ready) checkpoint();
      helper.get();
    }

    FoundPaths all;
    for (const FoundPaths& block : blocks_) {
      all.vertices.insert(all.vertices.end(), block.vertices.begin(), block.vertices.end());
      all.edges.insert(all.edges.end(), block.edges.begin(), block.edges.end());
    }
    call_.Report(all, result_);
    result_.unknown_ids = unknown_ids_;
    if (!query_.hops) result_.hops.clear();
  }

 private:
  static constexpr size_t kBlock = 32;

  void RunBlocks(auto& search, IndexGuide& index, Checkpoint checkpoint) {
    std::array<Selected, 2> ends;
    std::array<Vertex, 2> vertices{};
    PathLimits limits = call_.limits;
    for (size_t block = 0; (block = next_block_++) < blocks_.size();) {
      uint64_t edges = 0;
      for (size_t item = block * kBlock; item < std::min(result_.hops.size(), (block + 1) * kBlock);
           ++item) {
        checkpoint();
        index.CountPairs(1);
        PairFinding finding{limits.rules.Miss()};
        if (!FindEnds(item, ends, vertices)) {
          finding.status = ReachStatus::kUnknownVertex;
        } else if (index.Start(ends[0], ends[1]) != Verdict::kNo) {
          limits.sources = ends[0].Merged();
          limits.guide = index.for_search();
          const uint64_t before = edges;
          finding =
              search.Run(limits, ends[1], query_.lists_paths() ? &blocks_[block] : nullptr, edges);
          index.NoteSearch(finding.status, edges - before);
        }
        result_.statuses[item] = finding.status;
        result_.hops[item] = finding.hops;
        if (!result_.costs.empty()) result_.costs[item] = finding.cost;
      }
      graph_.scheduler().CountEdges(edges);
      index.Refresh();
    }
  }

  // `ends` may borrow from `vertices`.
  bool FindEnds(size_t item, std::array<Selected, 2>& ends, std::array<Vertex, 2>& vertices) {
    if (item >= pairs_) {
      const auto& [sources, targets] = query_.set_pairs[item - pairs_];
      unknown_ids_ += ends[0].Assign(graph_, sources.ids, sources.sets).count +
                      ends[1].Assign(graph_, targets.ids, targets.sets).count;
      return true;
    }
    for (const size_t end : {0, 1}) {
      if (!sets_[end]) {
        vertices[end] =
            graph_.topology().TryFind(IdAt(end == 0 ? query_.sources : query_.targets, item));
        if (vertices[end] == kNoVertex) return false;
      }
      ends[end].Assign(sets_[end] ? sets_[end]->vertices() : std::span(&vertices[end], 1));
    }
    return true;
  }

  const Graph& graph_;
  const ReachQuery& query_;
  const PathCall& call_;
  ReachResult& result_;
  const size_t pairs_;
  std::array<std::shared_ptr<const VertexSet>, 2> sets_;  // On each side of every pair, or null.
  std::vector<FoundPaths> blocks_;
  std::atomic<size_t> next_block_ = 0;
  std::atomic<uint64_t> unknown_ids_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

void ReachByValues(const Graph& graph, const ReachQuery& query, ReachResult& result,
                   Checkpoint checkpoint) {
  const Stopwatch watch;
  CheckPairs(query);
  if (!query.cost.empty() && (query.filter.rules_walks() || query.max_depth)) {
    Fail(ErrorCode::kInvalidArgument,
         "a cost does not go with ordered_by, pattern or max_depth; drop one of them");
  }
  const PathCall call(graph, query, checkpoint);
  ValuePairs pairs(graph, query, call, result);
  if (query.cost.empty()) {
    const WalkRule rule = WalkRule::Of(graph, query.filter, query.direction, checkpoint);
    const auto run = [&](const auto& order) {
      pairs.Run(
          rule.column, DirectionAlong(order.all_sides()),
          [&](ArcReader& reader) { return WalkPairs(order, graph, reader); }, checkpoint);
    };
    std::visit(run, rule.order);
  } else {
    // From the source alone, since a search from the target would round the sums otherwise.
    const CostColumn column = CostColumn::Of(graph, query.cost, call.limits, checkpoint);
    const auto make = [&](ArcReader& reader) {
      return CostSearch(graph, column, reader, /*traces=*/true);
    };
    pairs.Run(column.index, query.direction, make, checkpoint);
  }
  result.elapsed = watch.elapsed();
}

// A hop is looked for in the shorter of its ends' rows.
void AddPathColumns(const Graph& graph, const ReachQuery& query, ReachResult& result,
                    Checkpoint checkpoint) {
  const Stopwatch watch;
  const PathCall call(graph, query, checkpoint);
  Array<Vertex> vertices;
  graph.Find(result.path_vertices, vertices);
  std::array<Array<Vertex>, 2> ends;
  for (size_t first = 0; const int32_t hops : result.hops) {
    for (size_t i = first; std::cmp_less(i - first, hops); ++i) {
      ends[0].push_back(vertices[i]);
      ends[1].push_back(vertices[i + 1]);
    }
    first += hops + 1;
  }

  ArcReader reader = call.Reader(kNoColumn, checkpoint);
  const std::array directions = {query.direction, Opposite(query.direction)};
  std::array<Array<uint64_t>, 2> degrees;
  for (const size_t end : {0, 1}) {
    std::ranges::copy(reader.Degrees(ends[end], directions[end]), std::back_inserter(degrees[end]));
  }
  Array<ArcName> edges(ends[0].size(), {.row = kNoVertex});
  for (const size_t end : {0, 1}) {
    Array<size_t> hops;
    Array<Vertex> rows;
    for (size_t hop = 0; hop < edges.size(); ++hop) {
      if ((degrees[0][hop] <= degrees[1][hop]) != (end == 0)) continue;
      hops.push_back(hop);
      rows.push_back(ends[end][hop]);
    }
    AnySide(SidesAlong(directions[end], graph.info().undirected), [&](Side side) {
      return reader.AnyArc(rows, side, [&](size_t i, const ListedArc& arc) {
        const size_t hop = hops[i];
        const bool fits = arc.to == ends[1 - end][hop] &&
                          (result.path_types.empty() || arc.type == result.path_types[hop]);
        if (fits && edges[hop].row == kNoVertex) {
          edges[hop] = {arc.index, rows[i], static_cast<EdgeType>(arc.type), side};
        }
        return false;
      });
    });
  }
  if (std::ranges::count(edges, kNoVertex, &ArcName::row) > 0) {
    Fail(ErrorCode::kInternal, "a hop of a path has no edge");
  }
  call.ReportColumns(edges, result);
  result.elapsed += watch.elapsed();
}

}  // namespace hopwave
