// The levels of a Search that rank 0 takes by itself.
//
// What it finds in a run stays in its own queue, whoever owns it, and goes to the result from
// there. The last level alone changes hands: rank 0 copies it from the owners' queues as a run
// begins, and they from its queue as one ends. Such a copy is only a frontier, and is not in the
// result again.

#include <algorithm>
#include <utility>

#include "engine/traversal/search.h"

namespace hopwave {

// No rank knows the sources' degrees yet. If they are too large, the run ends at once.
bool Search::StartsInRun(size_t sources) const {
  return runs_ && role_ == Role::kAlone && sources <= std::min(plan_.most_edges, plan_.most_queued);
}

void Search::SeedRun(SortedVertices sources) {
  run_sources_ = static_cast<uint32_t>(sources.size());
  view_.sources = leads() ? run_sources_ : 0;
  LevelReport* const report = runs_->memory().reports;
  if (alone()) {
    kernels_.Seed(ViewForSeeds(), {}, sources, report);
  } else if (leads()) {
    kernels_.Seed(Widen(ViewForSeeds()), {}, sources, report);
  }
}

PeerView Search::Widen(const SearchView& view) const {
  PeerView wide = peers_->Widen(view, direction_);
  wide.widest = static_cast<uint32_t>(std::min<uint64_t>(plan_.most_edges, wide.rows));
  return wide;
}

bool Search::SuitsRun() const {
  if (!runs_ || unseeded_) return unseeded_;
  const Step step = plan_.steps.For(progress_);
  const uint32_t queued = frontiers_.front().end;
  if (in_run_ || alone()) return plan_.Suits(progress_, step, queued);
  // A search whose levels hover about the limit should not change hands at each.
  return progress_.level_edges <= plan_.most_edges / 2 &&
         plan_.Suits(progress_, step, queued + progress_.level_vertices);
}

// Returns whether the turn is over.
bool Search::Run(const TimeSlice& slice) {
  if (!in_run_) GatherLevel();
  const RunState first{.progress = progress_,
                       .frontier = frontiers_.front(),
                       .passed_end = passed_end_,
                       .unseeded = std::exchange(unseeded_, false)};
  plan_.turn_ns = slice.left().count();
  if (alone()) {
    kernels_.RunLevels(view_, plan_, first, runs_->memory());
  } else if (leads()) {
    kernels_.RunLevels(Widen(view_), plan_, first, runs_->memory());
  }

  const RunState& last = runs_->Finish();
  if (leads()) {
    const uint32_t depth = first.unseeded ? 0 : progress_.depth() + 1;
    index_.Add({first.frontier.end, runs_->log(), depth, /*whole=*/true}, progress_.reached);
    for (uint32_t begin = first.frontier.end; const uint32_t end : runs_->log()) {
      level_sizes_.push_back(end - std::exchange(begin, end));
    }
    passed_end_ = last.passed_end;
    visited_is_queue_ &= !last.swept;
  }
  progress_ = last.progress;
  frontiers_.front() = last.frontier;
  return last.paused;
}

// Each rank's queue was complete before the collective that counted its part of the level.
void Search::GatherLevel() {
  in_run_ = true;
  if (alone()) return;
  RefreshVisited();
  for (uint32_t rank = 0; leads() && rank < rank_.count; ++rank) {
    const Frontier part = frontiers_[rank];
    kernels_.Seed(Widen(view_), frontiers_.front(), {queues_[rank] + part.begin, part.size()},
                  runs_->memory().reports);
  }
  frontiers_.front() = frontiers_.front().Next(
      {.vertices = progress_.level_vertices, .edges = progress_.level_edges});
  run_begin_ = frontiers_.front().end;
}

// The other ranks also catch up with all that the run has visited, so no `visited` lags after it.
void Search::DealLevel() {
  in_run_ = false;
  if (alone()) return;
  const Vertex* const run = queues_.front();
  const Frontier level = frontiers_.front();
  if (!leads()) {
    kernels_.Avoid(view_, {run + run_begin_, run + level.end});
    visited_is_queue_ = false;
  }
  if (!leads() && view_.passed != nullptr) {
    SearchView of_run = view_;
    of_run.queue = const_cast<Vertex*>(run);  // It is only read.
    of_run.sources = run_sources_;
    kernels_.MarkPassed(of_run, {run_begin_, level.end}, nullptr, nullptr);
  }
  kernels_.Seed(ViewForSeeds(), frontier(), {run + level.begin, level.size()},
                reports_.Open(false));
  TakeFrontiers(reports_.Close());
  if (progress_.depth() == 0) view_.sources = frontier().end;
}

}  // namespace hopwave
