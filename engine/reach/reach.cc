// A batch of reachability queries. Host threads answer the items, a block at a time, and leave
// those that outgrow them to the devices: to a PairLaunch first, where there can be one.

#include "engine/reach/reach.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "engine/reach/pair_launch.h"
#include "engine/reach/pair_search.h"
#include "engine/traversal/workspaces.h"

namespace hopwave {
namespace {

// Enough to be worth starting a thread for.
constexpr size_t kItemsPerBlock = 256;

// The status of an item that is left for the devices.
constexpr ReachStatus kOutgrown{0};

// An end with more vertices than this, and than this many times the other's, is first only asked
// about. Searching from it would cost its size, however near the other end is.
constexpr size_t kLopsided = 16;

// A vertex that both have, or kNoVertex.
Vertex AnyShared(SortedVertices some, VertexUnion others) {
  const auto shared = std::ranges::find_if(some, [&](Vertex one) { return others.Holds(one); });
  return shared != some.end() ? *shared : kNoVertex;
}

// What the items of one call share.
struct Common {
  Rules rules;
  VertexUnion avoid;
  std::array<std::shared_ptr<const VertexSet>, 2> sets;  // On each side of every pair, or null.
};

// Answers one item after another, on one thread.
class ItemRunner {
 public:
  ItemRunner(const Graph& graph, const ReachQuery& query, const Common& common, HostWorkspace& work)
      : graph_(graph),
        query_(query),
        common_(common),
        work_(work),
        pairs_(SizeOf(query.paired())),
        spec_{.rules = common.rules, .path = query.lists_paths()} {}

  uint64_t unknown_ids() const { return unknown_ids_; }

  // Finds the vertices of these items, at most a block, which may then be run.
  void Prepare(IndexRange items) {
    first_item_ = items.begin;
    const size_t count = std::min(items.end, pairs_) - std::min(items.begin, pairs_);
    std::array<std::optional<Position>, kItemsPerBlock> found;
    for (const uint32_t end : {0, 1}) {
      if (common_.sets[end]) continue;
      graph_.ids().FindEach(end == 0 ? query_.sources : query_.targets, items.begin,
                            std::span(found).first(count));
      for (size_t i = 0; i < count; ++i) {
        vertices_[end][i] = found[i] ? graph_.topology().VertexAt(*found[i]) : kNoVertex;
      }
    }
  }

  // The outcome has no status if the item is too large for a host thread.
  const PairOutcome& TryOnHost(size_t item) {
    const HostGraph* const host = graph_.topology().host();
    if (!NeedsSearch(item) || host == nullptr) return work_.pair;
    const uint64_t budget = graph_.scheduler().tuning().small_query_edges;
    const size_t near_size = End(near_).most_size();
    const size_t far_size = End(1 - near_).most_size();
    if (far_size > kLopsided * near_size) {
      work_.search.ReachOneWay(*host, spec_, near_, End(1 - near_).view(), common_.avoid,
                               std::min<uint64_t>(budget, far_size), work_.pair);
      if (work_.pair.status) return work_.pair;
      work_.pair.Clear();
    }
    if (near_size + far_size <= budget && ListEnd(1 - near_)) {
      work_.search.Reach(*host, spec_, common_.avoid, budget, work_.pair);
    }
    return work_.pair;
  }

  void AddTo(PairLaunch& launch, size_t item) {
    if (NeedsSearch(item) && ListEnd(1 - near_)) launch.Add(item, spec_);
  }

  const PairOutcome& RunOnDevices(size_t item, Checkpoint checkpoint) {
    if (!NeedsSearch(item) || !ListEnd(1 - near_)) return work_.pair;
    PairSpec spec = spec_;
    Array<Vertex> avoid;
    if (AnyShared(spec.sources, common_.avoid) != kNoVertex) {
      spec.rules.filter.avoid = Without(spec.rules.filter.avoid, {{&spec.sources, 1}}, avoid);
    }
    const Topology& topology = graph_.topology();
    const auto ends = topology.base().cache<Workspaces>().on_ranks.BorrowSeveral<2>(checkpoint);
    if (!pair_) pair_.emplace(topology.shared_scheduler());
    topology.scheduler().Run(RunPair{pair_->handle(),
                                     {ends[0]->search.handle(), ends[1]->search.handle()},
                                     topology.shards(),
                                     spec,
                                     &work_.pair},
                             checkpoint);
    return work_.pair;
  }

 private:
  Selected& End(uint32_t end) { return end == 0 ? work_.sources : work_.targets; }

  // Puts the smaller end in the spec, or else fills in the outcome.
  bool NeedsSearch(size_t item) {
    PairOutcome& outcome = work_.pair;
    outcome.Clear();
    if (!FindEnds(item)) {
      outcome.status = ReachStatus::kUnknownVertex;
      return false;
    }
    near_ = End(0).most_size() <= End(1).most_size() ? 0 : 1;
    const Vertex both = AnyShared(End(near_).Merged(), End(1 - near_).view());
    if (both == kNoVertex) return ListEnd(near_);
    outcome.status = ReachStatus::kReachable;
    if (spec_.path) outcome.path.push_back({both, 0});
    return false;
  }

  // Puts that end in the spec. If it is empty, this fills in the outcome and returns false.
  bool ListEnd(uint32_t end) {
    SortedVertices& listed = end == 0 ? spec_.sources : spec_.targets;
    listed = End(end).Merged();
    if (end == 1) listed = Without(listed, common_.avoid, work_.open_targets);
    if (listed.empty()) work_.pair.status = spec_.rules.Miss();
    return !listed.empty();
  }

  bool FindEnds(size_t item) {
    if (item >= pairs_) {
      const auto& [sources, targets] = query_.set_pairs[item - pairs_];
      unknown_ids_ += End(0).Assign(graph_, sources.ids, sources.sets).count;
      unknown_ids_ += End(1).Assign(graph_, targets.ids, targets.sets).count;
      return true;
    }
    for (const uint32_t end : {0, 1}) {
      const Vertex& vertex = vertices_[end][item - first_item_];
      if (!common_.sets[end] && vertex == kNoVertex) return false;
      End(end).Assign(common_.sets[end] ? common_.sets[end]->vertices() : std::span(&vertex, 1));
    }
    return true;
  }

  const Graph& graph_;
  const ReachQuery& query_;
  const Common& common_;
  HostWorkspace& work_;
  const size_t pairs_;
  PairSpec spec_;
  std::optional<Held<std::optional<PairSearch>>> pair_;
  uint32_t near_ = 0;
  uint64_t unknown_ids_ = 0;
  size_t first_item_ = 0;
  std::array<std::array<Vertex, kItemsPerBlock>, 2> vertices_;
};

class ReachCall {
 public:
  ReachCall(const Graph& graph, const ReachQuery& query, ReachResult& result, Checkpoint checkpoint)
      : graph_(graph),
        query_(query),
        result_(result),
        items_(SizeOf(query.paired()) + query.set_pairs.size()),
        blocks_(CeilDiv(items_, kItemsPerBlock)),
        workspaces_(graph.topology().base().cache<Workspaces>().on_host),
        work_(workspaces_.Borrow()),
        common_{Rules::Of(graph, query, work_->filter, checkpoint), work_->filter.avoided().view()},
        host_paths_(query.lists_paths() ? blocks_ : 0) {
    if (!query.source_set.empty()) common_.sets[0] = graph.vertex_sets().Find(query.source_set);
    if (!query.target_set.empty()) common_.sets[1] = graph.vertex_sets().Find(query.target_set);
  }

  void Run(Checkpoint checkpoint) {
    result_.Clear();
    ResizeForOverwrite(result_.statuses, items_);
    ResizeForOverwrite(result_.hops, items_);
    RunOnHostThreads(checkpoint);
    result_.unknown_ids = unknown_ids_;
    if (std::ranges::count(result_.statuses, kOutgrown) > 0) {
      common_.rules.filter.avoid = work_->filter.avoided().Merged();
      launch_.emplace(graph_, common_.rules, query_.lists_paths());
    }
    RunRestAndJoinPaths(checkpoint);
    result_.path_vertices = result_.path_storage.Resolve(graph_.ids());
  }

 private:
  void RunOnHostThreads(Checkpoint checkpoint) {
    const size_t threads =
        graph_.topology().host() != nullptr ? graph_.scheduler().own_threads() : 1;
    std::vector<std::future<void>> helpers;
    const absl::Cleanup stop_helpers = [&] { next_block_ = blocks_; };
    while (helpers.size() + 1 < std::min(threads, items_ / kItemsPerBlock)) {
      helpers.push_back(
          std::async(std::launch::async, [this] { RunBlocks(*workspaces_.Borrow(), NeverStop); }));
    }
    RunBlocks(*work_, checkpoint);
    for (std::future<void>& helper : helpers) helper.get();
  }

  void RunBlocks(HostWorkspace& work, Checkpoint checkpoint) {
    ItemRunner runner(graph_, query_, common_, work);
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
    unknown_ids_ += runner.unknown_ids();
  }

  void RunRestAndJoinPaths(Checkpoint checkpoint) {
    ItemRunner runner(graph_, query_, common_, *work_);
    size_t joined = 0;  // Of the block's steps.
    for (size_t item = 0; item < items_; ++item) {
      if (item % kItemsPerBlock == 0) joined = 0;
      if (result_.statuses[item] == kOutgrown) {
        const PairOutcome& outcome = RunOutgrown(runner, item, checkpoint);
        Record(item, outcome);
        AddPath(outcome.path);
        graph_.scheduler().CountEdges(outcome.edges);
        ++result_.items_on_devices;
      } else if (query_.lists_paths()) {
        const size_t steps = result_.hops[item] + 1;
        AddPath(std::span(host_paths_[item / kItemsPerBlock]).subspan(joined, steps));
        joined += steps;
      }
    }
  }

  const PairOutcome& RunOutgrown(ItemRunner& runner, size_t item, Checkpoint checkpoint) {
    if (item >= launched_ && PairLaunch::IsPossibleOn(graph_)) LaunchFrom(runner, item, checkpoint);
    if (launch_->Answer(item, work_->pair)) {
      ++result_.items_sharing_launches;
      return work_->pair;
    }
    runner.Prepare({item, item + 1});
    return runner.RunOnDevices(item, checkpoint);
  }

  void LaunchFrom(ItemRunner& runner, size_t first, Checkpoint checkpoint) {
    launch_->Clear();
    for (launched_ = first; launched_ < items_ && !launch_->full(); ++launched_) {
      if (result_.statuses[launched_] != kOutgrown) continue;
      runner.Prepare({launched_, launched_ + 1});
      runner.AddTo(*launch_, launched_);
    }
    launch_->Run(checkpoint);
  }

  void Record(size_t item, const PairOutcome& outcome) {
    result_.statuses[item] = outcome.status.value_or(kOutgrown);
    result_.hops[item] =
        outcome.status == ReachStatus::kReachable ? static_cast<int32_t>(outcome.hops) : -1;
  }

  void AddPath(std::span<const PathStep> path) {
    for (size_t i = 0; i < path.size(); ++i) {
      result_.path_storage.labels.push_back(graph_.topology().LabelOf(path[i].vertex));
      if (i > 0 && graph_.traits().typed()) result_.path_types.push_back(path[i].type);
    }
  }

  const Graph& graph_;
  const ReachQuery& query_;
  ReachResult& result_;
  const size_t items_;
  const size_t blocks_;
  Pool<HostWorkspace>& workspaces_;
  const Pool<HostWorkspace>::Lease work_;
  Common common_;
  std::vector<Array<PathStep>> host_paths_;  // By block, end to end.
  std::atomic<size_t> next_block_ = 0;
  std::atomic<uint64_t> unknown_ids_ = 0;
  std::optional<PairLaunch> launch_;
  size_t launched_ = 0;  // The items before this have had their launch.
};

}  // namespace

void Reach(const Graph& graph, const ReachQuery& query, ReachResult& result,
           Checkpoint checkpoint) {
  CheckPairs(query);
  const Stopwatch watch;
  ReachCall(graph, query, result, checkpoint).Run(checkpoint);
  result.elapsed = watch.elapsed();
}

}  // namespace hopwave
