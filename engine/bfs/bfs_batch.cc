// A batch of independent searches. Each goes the cheapest way: on the caller's thread, in passes
// that it shares with others, or on the devices by itself.

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "engine/bfs/bfs_call.h"
#include "engine/bfs/multi_search.h"
#include "engine/resident/rank_shard.h"

namespace hopwave {
namespace {

struct AddMulti {
  Handle<MultiSearch> multi;
  ShardRef shards;

  MultiSpec spec;

  void Run(RankWorker& worker) const {
    worker.Make(multi, worker.rank(), shards.On(worker), worker.tuning(), spec);
  }
  void List(Routes& routes) { spec.rules.filter.List(routes); }
};

struct RunMulti {
  static constexpr JobKind kKind = JobKind::kCollective;
  Handle<MultiSearch> multi;
  std::span<const Vertex> sources;
  MultiOutcome* outcome;

  bool Run(RankWorker& worker) const {
    if (!sources.empty()) worker[multi].Start(sources);
    const bool done = RunLevels(worker[multi], worker.tuning().turn);
    if (done && worker.leads()) *outcome = worker[multi].outcome();
    return done;
  }
  void Continue() { sources = {}; }
  void List(Routes& routes) { routes.ToAll(sources); }
};

struct ExportMulti {
  static constexpr JobKind kKind = JobKind::kCollective;
  Handle<MultiSearch> multi;
  uint32_t search;
  std::span<Label> vertices;

  void Run(RankWorker& worker) const { worker[multi].Export(search, vertices); }
  void List(Routes& routes) { routes.FromAll(vertices); }
};

struct Item {
  size_t index;
  Vertex source;
};

// The searches by their sums of distances. In that order, each one's levels are much like the last
// one's.
std::vector<uint32_t> NearestFirst(const MultiOutcome& outcome, size_t count) {
  std::array<uint64_t, kMultiSearches> sums{};
  for (size_t distance = 0; distance < outcome.level_sizes.size(); ++distance) {
    for (size_t i = 0; i < count; ++i) sums[i] += distance * outcome.level_sizes[distance][i];
  }
  std::vector<uint32_t> searches(count);
  std::iota(searches.begin(), searches.end(), 0);
  std::ranges::stable_sort(searches, {}, [&](uint32_t search) { return sums[search]; });
  return searches;
}

class BatchCall {
 public:
  BatchCall(const Graph& graph, const BfsQuery& query, BatchSink sink, Checkpoint checkpoint)
      : scheduler_(graph.topology().shared_scheduler()),
        graph_(graph),
        query_(query),
        sink_(sink),
        checkpoint_(checkpoint),
        call_(graph, query, result_, checkpoint),
        can_share_(query.output != BfsOutput::kParents && query.subgraph == Subgraph::kNone &&
                   !query.target && !query.max_edges && !query.max_results) {}

  void Run() {
    const Array<Item> large = RunSmall();
    for (std::span<const Item> left = large; !left.empty();) {
      const size_t group = std::min<size_t>(left.size(), kMultiSearches);
      const bool shared = ShouldShare(group) && MakeRoom();
      if (shared) {
        RunShared(left.first(group));
      } else {
        RunAlone(left.front());
      }
      left = left.subspan(shared ? group : 1);
    }
  }

 private:
  // Returns the items that were too large for this thread.
  Array<Item> RunSmall() {
    Array<Item> large;
    for (size_t index = 0; index < SizeOf(query_.sources); ++index) {
      checkpoint_();
      const Stopwatch watch;
      const Item item{index, graph_.topology().TryFind(IdAt(query_.sources, index))};
      if (item.source == kNoVertex) {
        sink_(index, nullptr);
      } else if (call_.TryOnHost({&item.source, 1})) {
        Deliver(item, watch.elapsed());
      } else {
        large.push_back(item);
      }
    }
    return large;
  }

  // The last search that ran by itself shows what the others are like.
  bool ShouldShare(size_t count) const {
    return can_share_ && scheduler_->tuning().forced_sharing.value_or(
                             PlanSharing(graph_.ownership(), count, sample_levels_, sample_edges_));
  }

  // Without room, the searches run one by one.
  bool MakeRoom() {
    if (room_) return true;
    const MultiSpec spec{.rules = call_.RulesForRanks(),
                         .distances = call_.lists_vertices(),
                         .most_levels = PlanSharedLevels(sample_levels_)};
    can_share_ = !Caught(ErrorCode::kResourceExhausted, [&] {
      scheduler_->Run(
          AddMulti{room_.emplace(scheduler_).handle(), graph_.topology().shards(), spec});
    });
    if (!can_share_) room_.reset();
    return can_share_;
  }

  void RunAlone(const Item& item) {
    const Stopwatch watch;
    call_.RunOnDevices({&item.source, 1});
    sample_levels_ = result_.level_sizes.size();
    sample_edges_ = result_.work.edges;
    Deliver(item, watch.elapsed());
  }

  void RunShared(std::span<const Item> items) {
    const Stopwatch watch;
    std::array<Vertex, kMultiSearches> sources{};
    std::ranges::transform(items, sources.begin(), &Item::source);
    MultiOutcome all;
    scheduler_->Run(RunMulti{room_->handle(), {sources.data(), items.size()}, &all}, checkpoint_);
    const auto elapsed = watch.elapsed();
    scheduler_->CountEdges(all.work.edges);

    for (const uint32_t search : NearestFirst(all, items.size())) {
      if (TestBit(&all.unfinished, search)) {
        RunAlone(items[search]);
        continue;
      }
      SearchOutcome outcome{.work = all.work};
      for (const auto& sizes : all.level_sizes) outcome.AddLevel(sizes[search]);
      if (call_.lists_vertices()) Export(search, outcome);
      call_.Finish(outcome);
      Deliver(items[search], elapsed);
    }
  }

  // result_ still has the distances of the last search that was delivered, unless it must grow.
  void Export(uint32_t search, const SearchOutcome& outcome) {
    if (!call_.HasRoomFor(outcome)) result_.level_sizes.clear();
    const SearchColumns columns = call_.Prepare(outcome);
    FillDistances(outcome.level_sizes, columns.distances, result_.level_sizes);
    scheduler_->Run(ExportMulti{room_->handle(), search, columns.vertices}, checkpoint_);
  }

  void Deliver(const Item& item, std::chrono::nanoseconds elapsed) {
    result_.elapsed = elapsed;
    sink_(item.index, &result_);
  }

  const std::shared_ptr<Scheduler>& scheduler_;
  const Graph& graph_;
  const BfsQuery& query_;
  BatchSink sink_;
  Checkpoint checkpoint_;
  BfsResult result_;
  BfsCall call_;
  bool can_share_;  // Shared passes keep no parents, and no account for any one search.
  size_t sample_levels_ = 0;
  uint64_t sample_edges_ = 0;
  std::optional<Held<MultiSearch>> room_;
};

}  // namespace

void BfsBatch(const Graph& graph, const BfsQuery& query, BatchSink sink, Checkpoint checkpoint) {
  if (!query.source_sets.empty()) {
    Fail(ErrorCode::kInvalidArgument,
         "a batch has one source a search, and so takes no set; fetch the set and send its ids");
  }
  BatchCall(graph, query, sink, checkpoint).Run();
}

}  // namespace hopwave
