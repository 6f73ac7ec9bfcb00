// A batch of reachability queries. Host threads answer the items, a block at a time, and leave
// those that outgrow them to the devices: to a PairBatch first, where there can be one.

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "engine/engine.h"
#include "engine/pair_batch.h"

namespace hopwave {
namespace {

// Enough to be worth starting a thread for.
constexpr size_t kItemsPerBlock = 256;

// The status of an item that is left for the devices.
constexpr ReachStatus kOutgrown{0};

// A vertex that both have, or kNoVertex.
Vertex AnyShared(SortedVertices some, SortedVertices others) {
  if (some.size() > others.size()) std::swap(some, others);
  const auto shared = std::ranges::find_if(some, [&](Vertex one) { return Holds(others, one); });
  return shared != some.end() ? *shared : kNoVertex;
}

// Answers one item after another, on one thread.
class ItemRunner {
 public:
  ItemRunner(const Graph& graph, const ReachQuery& query, const Rules& rules, HostWorkspace& work)
      : graph_(graph), query_(query), work_(work), spec_{.rules = rules, .path = query.paths} {}

  // Finds the vertices of these items, at most a block, which may then be run.
  void Prepare(IndexRange items) {
    first_item_ = items.begin;
    const size_t pairs = SizeOf(query_.sources);
    const size_t count = std::min(items.end, pairs) - std::min(items.begin, pairs);
    std::array<std::optional<Position>, kItemsPerBlock> found;
    for (auto [ids, vertices] :
         {std::pair(&query_.sources, &sources_), {&query_.targets, &targets_}}) {
      graph_.ids().FindEach(*ids, items.begin, std::span(found).first(count));
      for (size_t i = 0; i < count; ++i) {
        (*vertices)[i] = found[i] ? graph_.VertexAt(*found[i]) : kNoVertex;
      }
    }
  }

  // The outcome has no status if the item is too large for a host thread.
  const PairOutcome& TryOnHost(size_t item) {
    const uint64_t budget = graph_.scheduler().tuning().small_query_edges;
    if (NeedsSearch(item) && graph_.host() != nullptr) {
      work_.search.Reach(*graph_.host(), spec_, budget, work_.pair);
    }
    return work_.pair;
  }

  void AddTo(PairBatch& batch, size_t item) {
    if (NeedsSearch(item)) batch.Add(item, spec_);
  }

  const PairOutcome& RunOnDevices(size_t item, Checkpoint checkpoint) {
    if (!NeedsSearch(item)) return work_.pair;
    PairSpec spec = spec_;
    Array<Vertex> avoid;
    if (AnyShared(spec.rules.avoid, spec.sources) != kNoVertex) {
      spec.rules.avoid = Without(spec.rules.avoid, spec.sources, avoid);
    }
    const auto ends = graph_.BorrowTwo(checkpoint);
    job::RunPair turn{.source_end = ends[0]->id,
                      .target_end = ends[1]->id,
                      .start = spec,
                      .outcome = &work_.pair};
    for (checkpoint(); !graph_.scheduler().Run(turn); checkpoint()) turn.start.reset();
    return work_.pair;
  }

 private:
  // Fills in the spec, or else the outcome.
  bool NeedsSearch(size_t item) {
    PairOutcome& outcome = work_.pair;
    outcome.Clear();
    if (!FindEnds(item)) {
      outcome.status = ReachStatus::kUnknownVertex;
    } else if (const Vertex both = AnyShared(spec_.sources, spec_.targets); both != kNoVertex) {
      outcome.status = ReachStatus::kReachable;
      if (spec_.path) outcome.path.push_back({both, 0});
    } else {
      spec_.targets = Without(spec_.targets, spec_.rules.avoid, work_.open_targets);
      if (spec_.sources.empty() || spec_.targets.empty()) outcome.status = spec_.rules.Miss();
    }
    return !outcome.status;
  }

  bool FindEnds(size_t item) {
    if (item < SizeOf(query_.sources)) {
      spec_.sources = {&sources_[item - first_item_], 1};
      spec_.targets = {&targets_[item - first_item_], 1};
      return spec_.sources[0] != kNoVertex && spec_.targets[0] != kNoVertex;
    }
    const auto& [sources, targets] = query_.set_pairs[item - SizeOf(query_.sources)];
    const auto unknown_source = work_.sources.Assign(graph_, sources.ids, sources.sets);
    const auto unknown_target = work_.targets.Assign(graph_, targets.ids, targets.sets);
    spec_.sources = work_.sources.vertices();
    spec_.targets = work_.targets.vertices();
    return !unknown_source && !unknown_target;
  }

  const Graph& graph_;
  const ReachQuery& query_;
  HostWorkspace& work_;
  PairSpec spec_;
  size_t first_item_ = 0;
  std::array<Vertex, kItemsPerBlock> sources_;
  std::array<Vertex, kItemsPerBlock> targets_;
};

class ReachCall {
 public:
  ReachCall(const Graph& graph, const ReachQuery& query, ReachResult& result)
      : graph_(graph),
        query_(query),
        result_(result),
        items_(SizeOf(query.sources) + query.set_pairs.size()),
        blocks_(CeilDiv(items_, kItemsPerBlock)),
        work_(graph.host_workspaces().Borrow()),
        rules_(work_->rules.Assign(graph, query)),
        host_paths_(query.paths ? blocks_ : 0),
        batch_(graph, rules_, query.paths) {}

  void Run(Checkpoint checkpoint) {
    ResizeForOverwrite(result_.statuses, items_);
    ResizeForOverwrite(result_.hops, items_);
    result_.path_storage.labels.clear();
    result_.path_types.clear();
    result_.items_on_devices = result_.items_sharing_launches = 0;
    RunOnHostThreads(checkpoint);
    RunRestAndJoinPaths(checkpoint);
    result_.path_vertices = result_.path_storage.Resolve(graph_.ids());
  }

 private:
  void RunOnHostThreads(Checkpoint checkpoint) {
    const size_t threads = graph_.host() != nullptr ? graph_.scheduler().own_threads() : 1;
    std::vector<std::future<void>> helpers;
    const absl::Cleanup stop_helpers = [&] { next_block_ = blocks_; };
    while (helpers.size() + 1 < std::min(threads, items_ / kItemsPerBlock)) {
      helpers.push_back(std::async(std::launch::async, [this] {
        RunBlocks(*graph_.host_workspaces().Borrow(), NeverStop);
      }));
    }
    RunBlocks(*work_, checkpoint);
    for (std::future<void>& helper : helpers) helper.get();
  }

  void RunBlocks(HostWorkspace& work, Checkpoint checkpoint) {
    ItemRunner runner(graph_, query_, rules_, work);
    for (size_t block = 0; (block = next_block_++) < blocks_;) {
      const size_t end = std::min(items_, (block + 1) * kItemsPerBlock);
      runner.Prepare({block * kItemsPerBlock, end});
      uint64_t edges = 0;
      for (size_t item = block * kItemsPerBlock; item < end; ++item) {
        checkpoint();
        const PairOutcome& outcome = runner.TryOnHost(item);
        Record(item, outcome);
        for (const PathStep step : outcome.path) host_paths_[block].push_back(step);
        if (outcome.status) edges += outcome.edges;
      }
      graph_.scheduler().CountEdges(edges);
    }
  }

  void RunRestAndJoinPaths(Checkpoint checkpoint) {
    ItemRunner runner(graph_, query_, rules_, *work_);
    size_t joined = 0;  // Of the block's steps.
    for (size_t item = 0; item < items_; ++item) {
      if (item % kItemsPerBlock == 0) joined = 0;
      if (result_.statuses[item] == kOutgrown) {
        const PairOutcome& outcome = RunOutgrown(runner, item, checkpoint);
        Record(item, outcome);
        AddPath(outcome.path);
        graph_.scheduler().CountEdges(outcome.edges);
        ++result_.items_on_devices;
      } else if (query_.paths) {
        const size_t steps = result_.hops[item] + 1;
        AddPath(std::span(host_paths_[item / kItemsPerBlock]).subspan(joined, steps));
        joined += steps;
      }
    }
  }

  const PairOutcome& RunOutgrown(ItemRunner& runner, size_t item, Checkpoint checkpoint) {
    if (item >= batched_ && PairBatch::IsPossibleOn(graph_)) RunBatchFrom(runner, item, checkpoint);
    if (batch_.Answer(item, work_->pair)) {
      ++result_.items_sharing_launches;
      return work_->pair;
    }
    runner.Prepare({item, item + 1});
    return runner.RunOnDevices(item, checkpoint);
  }

  void RunBatchFrom(ItemRunner& runner, size_t first, Checkpoint checkpoint) {
    batch_.Clear();
    for (batched_ = first; batched_ < items_ && !batch_.full(); ++batched_) {
      if (result_.statuses[batched_] != kOutgrown) continue;
      runner.Prepare({batched_, batched_ + 1});
      runner.AddTo(batch_, batched_);
    }
    batch_.Run(checkpoint);
  }

  void Record(size_t item, const PairOutcome& outcome) {
    result_.statuses[item] = outcome.status.value_or(kOutgrown);
    result_.hops[item] =
        outcome.status == ReachStatus::kReachable ? static_cast<int32_t>(outcome.hops) : -1;
  }

  void AddPath(std::span<const PathStep> path) {
    for (size_t i = 0; i < path.size(); ++i) {
      result_.path_storage.labels.push_back(graph_.LabelOf(path[i].vertex));
      if (i > 0 && graph_.traits().typed()) result_.path_types.push_back(path[i].type);
    }
  }

  const Graph& graph_;
  const ReachQuery& query_;
  ReachResult& result_;
  const size_t items_;
  const size_t blocks_;
  const HostWorkspaces::Lease work_;
  const Rules rules_;
  std::vector<Array<PathStep>> host_paths_;  // By block, end to end.
  std::atomic<size_t> next_block_ = 0;
  PairBatch batch_;
  size_t batched_ = 0;  // The items before this have had their batch.
};

}  // namespace

void Engine::Reach(const Graph& graph, const ReachQuery& query, ReachResult& result,
                   Checkpoint checkpoint) {
  if (SizeOf(query.sources) != SizeOf(query.targets)) {
    Fail(ErrorCode::kInvalidArgument,
         "there are {} sources and {} targets; pairs need as many of one as of the other",
         SizeOf(query.sources), SizeOf(query.targets));
  }
  const Stopwatch watch;
  ReachCall(graph, query, result).Run(checkpoint);
  result.elapsed = watch.elapsed();
}

}  // namespace hopwave
