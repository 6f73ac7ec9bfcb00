#include "engine/search.h"

#include <algorithm>
#include <utility>

namespace hopwave {
namespace {

bool AnyVoted(std::span<const Tally> tallies) {
  return std::ranges::any_of(tallies, [](const Tally& tally) { return tally.pause != 0; });
}

// A tally whose find is set, if there is one.
const Tally& Finder(std::span<const Tally> tallies) {
  return *std::ranges::max_element(tallies, {}, &Tally::find);
}

SearchView SizesOf(const Rank& rank, const Ownership& ownership, uint32_t run_room) {
  return {.base = ownership.BaseOf(rank.index),
          .rows = ownership.rows(),
          .words = ownership.words(),
          .capacity = ownership.rows() + (rank.index == 0 ? run_room : 0),
          .widest = ownership.rows()};
}

}  // namespace

Search::Search(Rank& rank, const Shard& shard, const PeerRows* peers, uint64_t arcs,
               const Tuning& tuning)
    : rank_(rank),
      kernels_(rank.device->search_kernels()),
      shard_(shard),
      peers_(PlanRunRoom(tuning, shard.ownership) > 0 ? peers : nullptr),
      arcs_(arcs),
      tuning_(tuning),
      plan_(PlanRuns(tuning, shard.ownership)),
      view_(SizesOf(rank, shard.ownership,
                    peers_ != nullptr ? PlanRunRoom(tuning, shard.ownership) : 0)),
      merge_(rank, view_.words, PlanMerges(tuning, shard.ownership)),
      bitsets_(*rank.device, size_t{3} * view_.words),
      queue_(*rank.device, view_.capacity),
      parents_(*rank.device, view_.capacity),
      scratch_(*rank.device, kernels_.ScratchSize(view_, shard.out().arcs() + shard.in().arcs())),
      types_(*rank.device),
      frontiers_(rank.count) {
  if (alone() || peers_ != nullptr) runs_.emplace(rank, plan_.most_logged);
  plan_.dense = alone() && kernels_.runs_dense_steps();
  view_.visited = bitsets_.data();
  view_.next = bitsets_.data() + view_.words;
  view_.queue = queue_.data();
  view_.scratch = scratch_.data();
  rank.device->Fill(bitsets_.data(), 0, bitsets_.bytes());
  if (scratch_.size() > 0) rank.device->Fill(scratch_.data(), 0, scratch_.bytes());
  rank.device->Wait();
}

void Search::Start(const SearchSpec& spec, Role role, std::span<const Vertex* const> queues) {
  const Rules& rules = spec.rules;
  const bool is_end = role == Role::kSourceEnd || role == Role::kTargetEnd;
  const bool sifts = is_end || !rules.avoid.empty() || rules.max_degree != kNoLimit;

  ClearVisited();
  if (view_.passed != nullptr) Clear(view_.passed);
  view_.reversed = role == Role::kTargetEnd;
  view_.forward = shard_.edges().Along(rules.direction);
  view_.backward = shard_.edges().Along(Opposite(rules.direction));
  if (view_.reversed) std::swap(view_.forward, view_.backward);
  view_.target = spec.target;
  view_.types = types_.Set(rules.types);
  view_.max_degree = rules.max_degree;
  view_.passed = sifts ? bitsets_.data() + size_t{2} * view_.words : nullptr;
  view_.parents = spec.parents ? parents_.data() : nullptr;
  plan_.steps = PlanSteps(tuning_, shard_.ownership, spec.parents);
  plan_.limits = spec.limits();
  role_ = role;
  direction_ = rules.direction;
  progress_ = {.unvisited_edges = arcs_ * view_.forward.sides};
  std::ranges::fill(frontiers_, Frontier{});
  sifted_ = run_begin_ = run_sources_ = 0;
  index_.Clear();
  level_sizes_.clear();
  queues_ = queues;

  in_run_ = unseeded_ = StartsInRun(spec.sources.size());
  const SortedVertices avoid = in_run_ ? rules.avoid : Within(rules.avoid, view_.base, view_.rows);
  kernels_.Avoid(view_, avoid);
  visited_lags_ = !in_run_;
  visited_is_queue_ = avoid.empty();
  if (in_run_) return SeedRun(spec.sources);

  const SortedVertices sources = Within(spec.sources, view_.base, view_.rows);
  view_.sources = static_cast<uint32_t>(sources.size());
  kernels_.Seed(ViewForSeeds(), {}, sources, merge_.Open(false));
  Record(merge_.Close());
  if (is_end) Sift(nullptr, nullptr);
}

// Sources are passed through, whatever their degrees.
SearchView Search::ViewForSeeds() const {
  SearchView view = view_;
  if (progress_.depth() == 0) view.max_degree = kNoLimit;
  return view;
}

bool Search::Resume() {
  const Clock::time_point end_of_turn = Clock::now() + tuning_.turn;
  for (bool paused = false; unseeded_ || plan_.limits.After(progress_) == Ending::kNone;) {
    if (paused) return false;
    paused = SuitsRun() ? Run(end_of_turn) : Level(Clock::now() >= end_of_turn);
  }
  return true;
}

bool Search::Level(bool vote_to_pause) {
  if (in_run_) DealLevel();
  const LevelPlan plan = PlanLevel(tuning_, shard_.ownership, plan_.steps.For(progress_),
                                   std::ranges::max(frontiers_, {}, &Frontier::edges).edges);
  std::span<const Tally> tallies;
  if (plan.step == Step::kPull) {
    tallies = Pull(merge_.Open(vote_to_pause));
  } else if (plan.step == Step::kDensePush) {
    kernels_.Mark(view_, frontier());
    tallies = CommitMarks(frontier(), merge_.Open(vote_to_pause));
  } else if (alone()) {
    kernels_.Push(view_, frontier(), merge_.Open(vote_to_pause));
    tallies = merge_.Close();
  } else {
    tallies = PushPackets(plan, vote_to_pause);
  }
  progress_.Expand(plan.step);
  Record(tallies);
  return AnyVoted(tallies);
}

std::span<const Tally> Search::PushPackets(const LevelPlan& plan, bool vote_to_pause) {
  const Packets outbox = merge_.Outbox(plan.packet_capacity);
  kernels_.Post(view_, frontier(), outbox);
  const Packets inbox = merge_.Deliver(outbox);
  kernels_.Accept(view_, frontier(), inbox, outbox, merge_.Open(vote_to_pause));
  const std::span<const Tally> tallies = merge_.Close();
  if (tallies.front().overflowed != 0) return CommitMarks(frontier(), merge_.Open(vote_to_pause));
  visited_lags_ = true;
  return tallies;
}

// Ends a push whose finds are marked in `next`.
std::span<const Tally> Search::CommitMarks(Frontier frontier, Tally* tally) {
  if (view_.parents != nullptr) RefreshSenders();
  const bool whole = merge_.OrMarks(view_.next, view_.visited);
  kernels_.Commit(view_, frontier, tally);
  const std::span<const Tally> tallies = whole ? merge_.Close() : merge_.CloseSharing(view_.next);
  AdoptNext();
  return tallies;
}

std::span<const Tally> Search::Pull(Tally* tally) {
  RefreshSenders();
  kernels_.Pull(view_, frontier(), tally);
  const std::span<const Tally> tallies = merge_.CloseSharing(view_.next);
  AdoptNext();
  return tallies;
}

void Search::TakeFrontiers(std::span<const Tally> tallies) {
  for (uint32_t rank = 0; rank < rank_.count; ++rank) {
    frontiers_[rank] = frontiers_[rank].Next(tallies[rank]);
  }
}

// Moves to the level just found. In the result it has the ranks' parts end to end.
void Search::Record(std::span<const Tally> tallies) {
  TakeFrontiers(tallies);
  const Frontier own = frontier();
  Tally all{};
  for (uint32_t rank = 0; rank < rank_.count; ++rank) {
    if (rank == rank_.index) {
      index_.Add({own.begin, {&own.end, 1}, progress_.depth(), alone()},
                 progress_.reached + all.vertices);
    }
    all.vertices += tallies[rank].vertices;
    all.edges += tallies[rank].edges;
    all.found_target |= tallies[rank].found_target;
  }
  progress_.Find(all.vertices, all.edges, all.found_target != 0);
  if (all.vertices > 0) level_sizes_.push_back(all.vertices);
}

Vertex Search::Meet(const Search& other) {
  Sift(other.view_.passed, merge_.Open(false));
  return Finder(merge_.Close()).find - 1;
}

bool Search::StepBack(uint32_t depth, PathStep& step, bool vote_to_pause) {
  Tally* const tally = merge_.Open(vote_to_pause);
  if (view_.Owns(step.vertex)) kernels_.StepBack(view_, index_.LevelAt(depth), step.vertex, tally);
  const std::span<const Tally> tallies = merge_.Close();
  const Tally& owner = Finder(tallies);
  step = {owner.find - 1, static_cast<EdgeType>(owner.find_type)};
  return AnyVoted(tallies);
}

void Search::Sift(const Word* goals, Tally* tally) {
  kernels_.Sift(view_, {std::exchange(sifted_, frontier().end), frontier().end}, goals, tally);
}

void Search::RefreshSenders() {
  if (view_.passed == nullptr) return RefreshVisited();
  Sift(nullptr, nullptr);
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
    kernels_.Export(view_, shard_.labels.data(), levels,
                    {columns.vertices.subspan(at), columns.distances.subspan(at),
                     columns.parents.subspan(columns.parents.empty() ? 0 : at)});
  });
  rank_.communicator->Wait();
}

// A dense push from sources that do not count as visited.
uint64_t Search::Expand(std::span<const Vertex> sources, std::span<Word> neighbors) {
  Start({.sources = sources}, Role::kOneStep);
  ClearVisited();
  kernels_.Mark(view_, frontier());
  CommitMarks(Frontier{}, merge_.Open(false));
  rank_.device->Copy(&neighbors[view_.first_word()], view_.visited + view_.first_word(),
                     view_.own_words() * sizeof(Word));
  rank_.device->Wait();
  return progress_.level_edges;
}

}  // namespace hopwave
