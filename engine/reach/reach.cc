// A batch of reachability queries. Host threads answer the items, a block at a time, and leave
// those that outgrow them to the devices: to a PairLaunch first, where there can be one.

#include "engine/reach/reach.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>

#include "base/stopwatch.h"
#include "engine/reach/item_runner.h"

#include "engine/traversal/workspaces.h"

namespace hopwave {
namespace {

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
    result_.hops.assign(query_.hops ? items_ : 0, -1);
    RunOnHostThreads(checkpoint);
    result_.unknown_ids = unknown_ids_;
    if (outgrown_) {
      common_.rules.filter.avoid = work_->filter.avoided().Merged();
      launch_.emplace(graph_, common_.rules, query_.lists_paths());
    }
    if (outgrown_ || query_.lists_paths()) RunRestAndJoinPaths(checkpoint);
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
      checkpoint();
      RunBlock(runner, block, checkpoint);
      runner.index().Refresh();
    }
    unknown_ids_ += runner.unknown_ids();
  }

  void RunBlock(ItemRunner& runner, size_t block, Checkpoint checkpoint) {
    const IndexRange items{block * kItemsPerBlock, std::min(items_, (block + 1) * kItemsPerBlock)};
    const std::span statuses = std::span(result_.statuses).subspan(items.begin, items.size());
    runner.Prepare(items);
    runner.LookUp(statuses);
    const auto next_open = [&](size_t item) -> size_t {
      const ReachStatus* const all = result_.statuses.data();
      const void* const found =
          std::memchr(all + item, static_cast<int>(kUnanswered), items.end - item);
      return found != nullptr ? static_cast<const ReachStatus*>(found) - all : items.end;
    };
    uint64_t edges = 0;
    for (size_t item = next_open(items.begin), next = 0; item < items.end; item = next) {
      checkpoint();
      next = next_open(item + 1);
      runner.PrefetchEnds(next);
      const PairOutcome& outcome = runner.TryOnHost(item);
      Record(item, outcome);
      for (const PathStep step : outcome.path) host_paths_[block].push_back(step);
      if (outcome.status) {
        edges += outcome.edges;
      } else {
        outgrown_ = true;
      }
    }
    if (edges > 0) graph_.scheduler().CountEdges(edges);
  }

  void RunRestAndJoinPaths(Checkpoint checkpoint) {
    ItemRunner runner(graph_, query_, common_, *work_);
    size_t joined = 0;  // Of the block's steps.
    for (size_t item = 0; item < items_; ++item) {
      if (item % kItemsPerBlock == 0) joined = 0;
      if (result_.statuses[item] == kUnanswered) {
        const PairOutcome& outcome = RunOutgrown(runner, item, checkpoint);
        Record(item, outcome);
        AddPath(outcome.path);
        graph_.scheduler().CountEdges(outcome.edges);
        runner.index().NoteSearch(outcome.status, outcome.edges);
        runner.index().Refresh();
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
      if (result_.statuses[launched_] != kUnanswered) continue;
      runner.Prepare({launched_, launched_ + 1});
      runner.AddTo(*launch_, launched_);
    }
    launch_->Run(checkpoint);
  }

  void Record(size_t item, const PairOutcome& outcome) {
    result_.statuses[item] = outcome.status.value_or(kUnanswered);
    if (query_.hops && outcome.status == ReachStatus::kReachable) {
      result_.hops[item] = static_cast<int32_t>(outcome.hops);
    }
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
  ItemRules common_;
  std::vector<Array<PathStep>> host_paths_;  // By block, end to end.
  std::atomic<size_t> next_block_ = 0;
  std::atomic<uint64_t> unknown_ids_ = 0;
  std::atomic<bool> outgrown_ = false;  // Whether any item is left for the devices.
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
