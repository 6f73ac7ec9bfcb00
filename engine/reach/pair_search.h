// One rank's part of a search from both ends. PairSpec says how it goes.
#pragma once

#include <array>
#include <optional>

#include "engine/resident/rank_shard.h"
#include "engine/runtime/job.h"
#include "engine/traversal/search.h"

namespace hopwave {

// Has the use of two Search objects until it is done. Every rank makes the same calls.
class PairSearch {
 public:
  // No source of `spec` is avoided.
  PairSearch(const ShardView& shard, Search& source_end, Search& target_end, const PairSpec& spec);

  // For RunLevels(). A hop of the path counts as a level.
  bool Done() const { return outcome_.status && untraced_ == std::array<uint32_t, 2>{}; }
  bool TakeLevel(const TimeSlice& slice) {
    return outcome_.status ? Trace(slice.over()) : Grow(slice.over());
  }

  const PairOutcome& outcome() const { return outcome_; }

 private:
  // Each returns whether any rank voted to pause.
  bool Grow(bool vote_to_pause);
  bool Trace(bool vote_to_pause);

  std::array<Search*, 2> ends_;
  Rules rules_;  // For its limits: its spans are gone.
  bool path_;
  std::array<uint32_t, 2> depths_{};
  std::array<uint32_t, 2> untraced_{};  // The hops from each end to what is known of the path.
  PairOutcome outcome_;
};

struct RunPair {
  static constexpr JobKind kKind = JobKind::kCollective;
  Handle<std::optional<PairSearch>> pair;
  std::array<Handle<Search>, 2> ends;
  ShardRef shards;
  std::optional<PairSpec> start;
  PairOutcome* outcome;

  bool Run(RankWorker& worker) const {
    std::optional<PairSearch>& own = worker.Make(pair);
    if (start) own.emplace(shards.On(worker), worker[ends[0]], worker[ends[1]], *start);
    const bool done = RunLevels(*own, worker.tuning().turn);
    if (done && worker.leads()) *outcome = own->outcome();
    return done;
  }
  void Continue() { start.reset(); }
  void List(Routes& routes) {
    if (!start) return;
    routes.ToAll(start->sources, start->targets);
    start->rules.filter.List(routes);
  }
};

}  // namespace hopwave
