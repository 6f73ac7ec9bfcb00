#include "engine/reach/pair_launch.h"

#include <algorithm>

#include "base/error.h"
#include "base/fail.h"
#include "engine/reach/rank_pairs.h"
#include "engine/traversal/plan.h"

namespace hopwave {
namespace {

// Many times what a GPU has under way at once.
constexpr size_t kPairsPerRank = 2048;
constexpr size_t kMostOrigins = size_t{1} << 22;

// A block should read about so many edges in the time that the whole GPU takes over a pair. Reading
// more pays only as far as it spares other pairs that time.
constexpr uint64_t kEdgesPerPair = uint64_t{1} << 16;

}  // namespace

bool PairLaunch::IsPossibleOn(const Graph& graph) {
  const Scheduler& scheduler = graph.scheduler();
  return scheduler.reads_peers() && !scheduler.shares_host_memory() &&
         PlanPairLaunches(scheduler.tuning(), graph.ownership());
}

PairLaunch::PairLaunch(const Graph& graph, const Rules& rules, bool paths)
    : graph_(graph), rules_(rules), steps_(paths ? graph.ownership().ranks() : 0) {}

void PairLaunch::Clear() {
  items_.clear();
  starts_.assign(1, 0);
  vertices_.clear();
}

bool PairLaunch::full() const {
  return items_.size() == kPairsPerRank * graph_.ownership().ranks() ||
         vertices_.size() >= kMostOrigins;
}

void PairLaunch::Add(size_t item, const PairSpec& spec) {
  if (std::max(spec.sources.size(), spec.targets.size()) > kMostPairVertices) return;
  items_.push_back(item);
  for (const SortedVertices end : {spec.sources, spec.targets}) {
    vertices_.insert(vertices_.end(), end.begin(), end.end());
    starts_.push_back(static_cast<uint32_t>(vertices_.size()));
  }
}

void PairLaunch::Run(Checkpoint checkpoint) {
  if (items_.empty()) return;
  ResizeForOverwrite(answers_, items_.size());
  Scheduler& scheduler = graph_.scheduler();
  const ReachPairs job{
      .shards = graph_.topology().shards(),
      .rules = rules_,
      .budget = std::min(scheduler.tuning().pair_edges, items_.size() * kEdgesPerPair),
      .typed = graph_.traits().typed(),
      .starts = starts_,
      .vertices = vertices_,
      .answers = answers_,
      .steps = steps_};
  if (Caught(ErrorCode::kResourceExhausted, [&] { scheduler.Run(job, checkpoint); }))
    items_.clear();
}

bool PairLaunch::Answer(size_t item, PairOutcome& outcome) const {
  const size_t pair = std::ranges::lower_bound(items_, item) - items_.begin();
  if (pair == items_.size() || items_[pair] != item) return false;
  const PairAnswer& answer = answers_[pair];
  outcome.Assign(answer.progress, rules_);
  if (outcome.status == ReachStatus::kReachable && !steps_.empty()) {
    size_t rank = 0;
    while (ShareOf(items_.size(), rank, steps_.size()).end <= pair) ++rank;
    const auto path = std::span(steps_[rank]).subspan(answer.first_step, outcome.hops + 1);
    outcome.path.assign(path.begin(), path.end());
  }
  return outcome.status.has_value();
}

}  // namespace hopwave
