#include "engine/traversal/search.h"

#include <algorithm>
#include <utility>

namespace hopwave {
namespace {

// An overlay is compacted long before a shard's arcs have grown by this factor.
constexpr uint64_t kMostGrowth = 2;

// A report whose find is set, if there is one.
const LevelReport& Finder(std::span<const LevelReport> reports) {
  return *std::ranges::max_element(reports, {}, &LevelReport::find);
}

SearchView SizesOf(const Rank& rank, const Ownership& ownership, uint32_t run_room) {
  return {.base = ownership.BaseOf(rank.index),
          .rows = ownership.rows(),
          .words = ownership.words(),
          .capacity = ownership.rows() + (rank.index == 0 ? run_room : 0),
          .widest = ownership.rows()};
}

}  // namespace

Search::Search(Rank& rank, const ShardView& shard, bool reads_peers, const Tuning& tuning)
    : rank_(rank),
      kernels_(rank.device->kernels<SearchKernels>()),
      shard_(shard),
      tuning_(tuning),
      plan_(PlanRuns(tuning, shard.ownership)),
      view_(SizesOf(rank, shard.ownership, reads_peers ? PlanRunRoom(tuning, shard.ownership) : 0)),
      reports_(rank),
      merge_(rank, view_.words, PlanMerges(tuning, shard.ownership)),
      bitsets_(*rank.device, size_t{3} * view_.words),
      queue_(*rank.device, view_.capacity),
      parents_(*rank.device, view_.capacity),
      scratch_(*rank.device,
               kernels_.ScratchSize(view_, kMostGrowth * 2 * shard.arcs / rank.count)),
      filter_(*rank.device),
      frontiers_(rank.count) {
  if (reads_peers && PlanRunRoom(tuning, shard.ownership) > 0) {
    peers_.emplace(*rank.device, shard.ownership);
  }
  if (alone() || peers_) runs_.emplace(rank, plan_.most_logged);
  plan_.dense = alone() && kernels_.runs_dense_steps();
  view_.visited = bitsets_.data();
  view_.next = bitsets_.data() + view_.words;
  view_.queue = queue_.data();
  view_.scratch = scratch_.data();
  rank.device->Fill(bitsets_.data(), 0, bitsets_.bytes());
  if (scratch_.size() > 0) rank.device->Fill(scratch_.data(), 0, scratch_.bytes());
  rank.device->Wait();
}

void Search::Start(const ShardView& shard, const SearchSpec& spec, Role role,
                   std::span<const Vertex* const> queues) {
  shard_ = shard;
  if (peers_ && leads()) peers_->Set(shard);
  const Rules& rules = spec.rules;
  const bool is_end = role == Role::kSourceEnd || role == Role::kTargetEnd;
  const bool marks_passed = is_end || rules.filter.blocks_vertices();

  ClearVisited();
  if (view_.passed != nullptr) Clear(view_.passed);
  view_.reversed = role == Role::kTargetEnd;
  view_.forward = shard_.edges().Along(rules.direction);
  view_.backward = shard_.edges().Along(Opposite(rules.direction));
  if (view_.reversed) std::swap(view_.forward, view_.backward);
  view_.target = spec.target;
  view_.typed = shard.typed;
  view_.filter = filter_.Set(rules.filter);
  view_.passed = marks_passed ? bitsets_.data() + size_t{2} * view_.words : nullptr;
  view_.parents = spec.parents ? parents_.data() : nullptr;
  plan_.steps = PlanSteps(tuning_, shard_.ownership, spec.parents);
  plan_.limits = spec.limits();
  role_ = role;
  direction_ = rules.direction;
  progress_ = {.unvisited_edges = shard.arcs * view_.forward.sides};
  std::ranges::fill(frontiers_, Frontier{});
  passed_end_ = run_begin_ = run_sources_ = 0;
  index_.Clear();
  level_sizes_.clear();
  queues_ = queues;

  in_run_ = unseeded_ = StartsInRun(spec.sources.size());
  const SortedVertices avoid =
      in_run_ ? rules.filter.avoid : Within(rules.filter.avoid, view_.base, view_.rows);
  kernels_.Avoid(view_, avoid);
  visited_lags_ = !in_run_;
  visited_is_queue_ = avoid.empty();
  if (in_run_) return SeedRun(spec.sources);

  const SortedVertices sources = Within(spec.sources, view_.base, view_.rows);
  view_.sources = static_cast<uint32_t>(sources.size());
  kernels_.Seed(ViewForSeeds(), {}, sources, reports_.Open(false));
  Record(reports_.Close());
  if (is_end) MarkPassed(nullptr, nullptr);
}

// Sources are passed through, whatever their degrees.
SearchView Search::ViewForSeeds() const {
  SearchView view = view_;
  if (progress_.depth() == 0) view.filter = view.filter.ForSources();
  return view;
}

bool Search::Level(bool vote_to_pause) {
  if (in_run_) DealLevel();
  const LevelPlan plan = PlanLevel(tuning_, shard_.ownership, plan_.steps.For(progress_),
                                   std::ranges::max(frontiers_, {}, &Frontier::edges).edges);
  std::span<const LevelReport> reports;
  if (plan.step == Step::kPull) {
    reports = Pull(reports_.Open(vote_to_pause));
  } else if (plan.step == Step::kDensePush) {
    kernels_.Mark(view_, frontier());
    reports = CommitMarks(frontier(), reports_.Open(vote_to_pause));
  } else if (alone()) {
    kernels_.Push(view_, frontier(), reports_.Open(vote_to_pause));
    reports = reports_.Close();
  } else {
    reports = PushPackets(plan, vote_to_pause);
  }
  progress_.Expand(plan.step);
  Record(reports);
  return AnyVoted(reports);
}

std::span<const LevelReport> Search::PushPackets(const LevelPlan& plan, bool vote_to_pause) {
  const Packets outbox = merge_.Outbox(plan.packet_capacity);
  kernels_.Post(view_, frontier(), outbox);
  const Packets inbox = merge_.Deliver(outbox);
  kernels_.Accept(view_, frontier(), inbox, outbox, reports_.Open(vote_to_pause));
  const std::span<const LevelReport> reports = reports_.Close();
  if (reports.front().overflowed != 0) return CommitMarks(frontier(), reports_.Open(vote_to_pause));
  visited_lags_ = true;
  return reports;
}

// Ends a push whose finds are marked in `next`.
std::span<const LevelReport> Search::CommitMarks(Frontier frontier, LevelReport* report) {
  if (view_.parents != nullptr) RefreshSenders();
  const bool whole = merge_.OrMarks(view_.next, view_.visited);
  kernels_.Commit(view_, frontier, report);
  const std::span<const LevelReport> reports =
      whole ? reports_.Close() : merge_.CloseSharing(reports_, view_.next);
  AdoptNext();
  return reports;
}

std::span<const LevelReport> Search::Pull(LevelReport* report) {
  RefreshSenders();
  kernels_.Pull(view_, frontier(), report);
  const std::span<const LevelReport> reports = merge_.CloseSharing(reports_, view_.next);
  AdoptNext();
  return reports;
}

void Search::TakeFrontiers(std::span<const LevelReport> reports) {
  for (uint32_t rank = 0; rank < rank_.count; ++rank) {
    frontiers_[rank] = frontiers_[rank].Next(reports[rank]);
  }
}

// Moves to the level just found. In the result it has the ranks' parts end to end.
void Search::Record(std::span<const LevelReport> reports) {
  TakeFrontiers(reports);
  const Frontier own = frontier();
  LevelReport all{};
  for (uint32_t rank = 0; rank < rank_.count; ++rank) {
    if (rank == rank_.index) {
      index_.Add({own.begin, {&own.end, 1}, progress_.depth(), alone()},
                 progress_.reached + all.vertices);
    }
    all.vertices += reports[rank].vertices;
    all.edges += reports[rank].edges;
    all.found_target |= reports[rank].found_target;
  }
  progress_.Find(all.vertices, all.edges, all.found_target != 0);
  if (all.vertices > 0) level_sizes_.push_back(all.vertices);
}

Vertex Search::Meet(const Search& other) {
  MarkPassed(other.view_.passed, reports_.Open(false));
  return Finder(reports_.Close()).find - 1;
}

bool Search::StepBack(uint32_t depth, PathStep& step, bool vote_to_pause) {
  LevelReport* const report = reports_.Open(vote_to_pause);
  if (view_.Owns(step.vertex)) kernels_.StepBack(view_, index_.LevelAt(depth), step.vertex, report);
  const std::span<const LevelReport> reports = reports_.Close();
  const LevelReport& owner = Finder(reports);
  step = {owner.find - 1, static_cast<EdgeType>(owner.find_type)};
  return AnyVoted(reports);
}

void Search::MarkPassed(const Word* goals, LevelReport* report) {
  kernels_.MarkPassed(view_, {std::exchange(passed_end_, frontier().end), frontier().end}, goals,
                      report);
}

void Search::RefreshSenders() {
  if (view_.passed == nullptr) return RefreshVisited();
  MarkPassed(nullptr, nullptr);
  merge_.Refresh(view_.passed);
}

void Search::RefreshVisited() {
  if (!std::exchange(visited_lags_, false)) return;
  merge_.Refresh(view_.visited);
  visited_is_queue_ = false;
}

void Search::AdoptNext() {
  std::swap(view_.visited, view_.next);
  Clear(view_.next);
  visited_lags_ = false;
  visited_is_queue_ = false;
}

void Search::ClearVisited() {
  if (std::exchange(visited_is_queue_, true) && frontier().end <= view_.words / 8) {
    kernels_.Forget(view_, frontier().end);
  } else {
    Clear(view_.visited);
  }
}

void Search::Clear(Word* bits) { rank_.device->Fill(bits, 0, view_.words * sizeof(Word)); }

void Search::Report(SearchOutcome& outcome) const {
  outcome.level_sizes = level_sizes_;
  outcome.End(progress_, plan_.limits.After(progress_));
}

void Search::Export(const SearchColumns& columns) {
  index_.ForEach([&](const LevelStretch& levels, uint64_t at) {
    kernels_.Export(view_, shard_.labels, levels,
                    {columns.vertices.subspan(at), columns.distances.subspan(at),
                     columns.parents.subspan(columns.parents.empty() ? 0 : at)});
  });
  rank_.communicator->Wait();
}

void Search::ExportWide(int64_t* vertices, int64_t* parents) {
  index_.ForEach([&](const LevelStretch& levels, uint64_t at) {
    const Label* const labels = shard_.labels;
    kernels_.ExportWide(view_, labels, levels, view_.queue, vertices + at);
    if (parents != nullptr) kernels_.ExportWide(view_, labels, levels, view_.parents, parents + at);
  });
  rank_.communicator->Wait();
}

// A dense push from sources that do not count as visited.
uint64_t Search::Expand(const ShardView& shard, std::span<const Vertex> sources,
                        std::span<Word> neighbors) {
  Start(shard, {.sources = sources}, Role::kOneStep);
  ClearVisited();
  kernels_.Mark(view_, frontier());
  CommitMarks(Frontier{}, reports_.Open(false));
  rank_.device->Copy(&neighbors[view_.first_word()], view_.visited + view_.first_word(),
                     view_.own_words() * sizeof(Word));
  rank_.device->Wait();
  return progress_.level_edges;
}

}  // namespace hopwave
