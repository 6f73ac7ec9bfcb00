#include "engine/search.h"

#include <algorithm>
#include <chrono>

namespace hopwave {
namespace {

using Clock = std::chrono::steady_clock;

bool AnyVoted(std::span<const Tally> tallies) {
  return std::ranges::any_of(tallies, [](const Tally& tally) { return tally.pause != 0; });
}

// A tally whose find is set, if there is one.
const Tally& Finder(std::span<const Tally> tallies) {
  return *std::ranges::max_element(tallies, {}, &Tally::find);
}

void FillOnTeam(ThreadTeam& team, std::span<uint32_t> distances, uint32_t distance) {
  constexpr size_t kDistancesPerTask = size_t{1} << 16;
  team.ForEachRange(distances.size(), kDistancesPerTask, [=](int /*member*/, IndexRange range) {
    std::fill_n(distances.data() + range.begin, range.size(), distance);
  });
}

}  // namespace

Search::Search(Rank& rank, const Shard& shard, uint64_t arcs, const Tuning& tuning)
    : rank_(rank),
      kernels_(rank.device->search_kernels()),
      shard_(shard),
      arcs_(arcs),
      tuning_(tuning),
      merge_(rank, shard.ownership.words(), PlanMerges(tuning, shard.ownership)),
      bitsets_(*rank.device, size_t{3} * shard.ownership.words()),
      queue_(*rank.device, shard.ownership.rows()),
      parents_(*rank.device, shard.ownership.rows()),
      scratch_(*rank.device, kernels_.ScratchSize({shard.ownership.rows(), shard.ownership.words(),
                                                   shard.out().arcs() + shard.in().arcs()})),
      types_(*rank.device) {
  view_ = {.base = shard.ownership.BaseOf(rank.index),
           .rows = shard.ownership.rows(),
           .words = shard.ownership.words(),
           .visited = bitsets_.data(),
           .next = bitsets_.data() + shard.ownership.words(),
           .queue = queue_.data(),
           .scratch = scratch_.data()};
  rank.device->Fill(bitsets_.data(), 0, bitsets_.bytes());
  if (scratch_.size() > 0) rank.device->Fill(scratch_.data(), 0, scratch_.bytes());
  rank.device->Wait();
}

void Search::Start(const SearchSpec& spec, Role role) {
  const Rules& rules = spec.rules;
  const SortedVertices sources = Within(spec.sources, view_.base, view_.rows);
  const SortedVertices avoid = Within(rules.avoid, view_.base, view_.rows);
  const bool sifts = role != Role::kAlone || !rules.avoid.empty() || rules.max_degree != kNoLimit;

  ClearVisited();
  if (view_.passed != nullptr) Clear(view_.passed);
  view_.reversed = role == Role::kTargetEnd;
  view_.forward = shard_.edges().Along(rules.direction);
  view_.backward = shard_.edges().Along(Opposite(rules.direction));
  if (view_.reversed) std::swap(view_.forward, view_.backward);
  view_.target = spec.target;
  view_.types = types_.Set(rules.types);
  view_.max_degree = rules.max_degree;
  view_.sources = static_cast<uint32_t>(sources.size());
  view_.passed = sifts ? bitsets_.data() + size_t{2} * view_.words : nullptr;
  view_.parents = spec.parents ? parents_.data() : nullptr;
  spec_ = spec;
  role_ = role;
  frontier_ = {};
  level_ = {.unvisited_edges = arcs_ * view_.forward.sides};
  sifted_ = 0;
  segments_.clear();
  outcome_.Clear();

  kernels_.Seed(view_, sources.data(), view_.sources, merge_.Open(false));
  kernels_.Avoid(view_, avoid.data(), static_cast<uint32_t>(avoid.size()));
  visited_lags_ = true;
  visited_is_queue_ = avoid.empty();
  Record(merge_.Close());
  if (role != Role::kAlone) Sift(nullptr, nullptr);
}

bool Search::Resume() {
  const auto end_of_turn = Clock::now() + tuning_.turn;
  for (bool paused = false; !spec_.Ends(level_.edges, outcome_);
       paused = Level(Clock::now() >= end_of_turn)) {
    if (paused) return false;
  }
  return true;
}

bool Search::Level(bool vote_to_pause) {
  const LevelPlan plan = PlanLevel(tuning_, shard_.ownership, level_, view_.parents != nullptr);
  std::span<const Tally> tallies;
  switch (plan.step) {
    case Step::kSparsePush:
      if (rank_.count == 1) return PushLevels(plan, vote_to_pause).front().pause != 0;
      tallies = PushPackets(plan, vote_to_pause);
      break;
    case Step::kDensePush:
      kernels_.Mark(view_, frontier_);
      tallies = CommitMarks(frontier_, merge_.Open(vote_to_pause));
      break;
    case Step::kPull:
      tallies = Pull(merge_.Open(vote_to_pause));
      break;
  }
  Advance(tallies, plan.step);
  return AnyVoted(tallies);
}

// A lone rank's sparse push. The kernel runs on through small levels, and this catches up with it
// by making the same decisions from the same tallies.
std::span<const Tally> Search::PushLevels(const LevelPlan& plan, bool vote_to_pause) {
  const auto depth = static_cast<uint32_t>(outcome_.level_sizes.size());
  const bool run_on = plan.run_edges > 0 && !vote_to_pause && role_ == Role::kAlone;
  const uint32_t levels_left = spec_.rules.max_depth.value_or(UINT32_MAX) - depth;
  RunLimits limits{.levels = run_on ? std::min(kMaxLevelsPerRun - 1, levels_left) : 0,
                   .level_edges = plan.run_edges,
                   .total_edges = spec_.rules.max_edges - outcome_.work.edges - level_.edges,
                   .total_vertices = spec_.max_results - outcome_.reached};
  kernels_.PushLevels(view_, frontier_, limits, merge_.Open(vote_to_pause, limits.levels + 1));
  const std::span<const Tally> tallies = merge_.Close();
  for (const Tally& tally : tallies) {
    Advance({&tally, 1}, plan.step);
    if (!limits.Admit(tally)) break;
  }
  return tallies;
}

std::span<const Tally> Search::PushPackets(const LevelPlan& plan, bool vote_to_pause) {
  const Packets outbox = merge_.Outbox(plan.packet_capacity);
  kernels_.Post(view_, frontier_, outbox);
  const Packets inbox = merge_.Deliver(outbox);
  kernels_.Accept(view_, frontier_, inbox, outbox, merge_.Open(vote_to_pause));
  const std::span<const Tally> tallies = merge_.Close();
  if (tallies.front().overflowed != 0) return CommitMarks(frontier_, merge_.Open(vote_to_pause));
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
  kernels_.Pull(view_, frontier_, tally);
  const std::span<const Tally> tallies = merge_.CloseSharing(view_.next);
  AdoptNext();
  return tallies;
}

// Accounts for the level just expanded, and moves to the one that it found.
void Search::Advance(std::span<const Tally> tallies, Step step) {
  outcome_.work.edges += level_.edges;
  ++(step == Step::kPull ? outcome_.work.pull_levels : outcome_.work.push_levels);
  Record(tallies);
}

void Search::Record(std::span<const Tally> tallies) {
  LevelStats level;
  for (uint32_t rank = 0; rank < rank_.count; ++rank) {
    const Tally& tally = tallies[rank];
    if (rank == rank_.index) {
      frontier_ = frontier_.Next(tally);
      segments_.push_back({frontier_.end, outcome_.reached + level.vertices});
    }
    level.vertices += tally.vertices;
    level.edges += tally.edges;
    level.most_rank_edges = std::max(level.most_rank_edges, tally.edges);
    outcome_.found_target |= tally.found_target != 0;
  }
  level.unvisited_edges = level_.unvisited_edges - level.edges;
  level_ = level;
  outcome_.AddLevel(level.vertices);
}

Vertex Search::Meet(const Search& other) {
  Sift(other.view_.passed, merge_.Open(false));
  return Finder(merge_.Close()).find - 1;
}

bool Search::StepBack(uint32_t depth, PathStep& step, bool vote_to_pause) {
  Tally* const tally = merge_.Open(vote_to_pause);
  if (step.vertex - view_.base < view_.rows) {
    kernels_.StepBack(view_, {segments_[depth - 1].queue_end, segments_[depth].queue_end},
                      step.vertex, tally);
  }
  const std::span<const Tally> tallies = merge_.Close();
  const Tally& owner = Finder(tallies);
  step = {owner.find - 1, static_cast<EdgeType>(owner.find_type)};
  return AnyVoted(tallies);
}

void Search::Sift(const Word* goals, Tally* tally) {
  kernels_.Sift(view_, {std::exchange(sifted_, frontier_.end), frontier_.end}, goals, tally);
}

void Search::RefreshSenders() {
  if (view_.passed != nullptr) {
    Sift(nullptr, nullptr);
    return merge_.Refresh(view_.passed);
  }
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
  if (std::exchange(visited_is_queue_, true) && frontier_.end <= view_.words / 8) {
    kernels_.Forget(view_, frontier_.end);
  } else {
    Clear(view_.visited);
  }
}

void Search::Clear(Word* bits) { rank_.device->Fill(bits, 0, view_.words * sizeof(Word)); }

void Search::Export(const SearchColumns& columns) {
  // Levels that lie end to end in the result, as all of a lone rank's do, go out in one piece.
  uint32_t piece_begin = 0;
  uint32_t level_begin = 0;
  for (uint32_t depth = 0; depth < segments_.size(); ++depth) {
    const auto [level_end, result_begin] = segments_[depth];
    const uint64_t result_end = result_begin + (level_end - level_begin);
    FillOnTeam(*rank_.team, columns.distances.subspan(result_begin, level_end - level_begin),
               depth);
    level_begin = level_end;
    if (depth + 1 < segments_.size() && segments_[depth + 1].result_begin == result_end) continue;

    const uint32_t count = level_end - piece_begin;
    if (count == 0) continue;
    const auto send = [&](const Vertex* from, std::span<Label> to) {
      kernels_.ExportLabels(view_, shard_.labels.data(), from + piece_begin, count,
                            &to[result_end - count]);
    };
    send(view_.queue, columns.vertices);
    if (!columns.parents.empty()) send(view_.parents, columns.parents);
    piece_begin = level_end;
  }
  rank_.device->Wait();
}

// A dense push from sources that do not count as visited.
uint64_t Search::Expand(std::span<const Vertex> sources, std::span<Word> neighbors) {
  Start({.sources = sources});
  ClearVisited();
  kernels_.Mark(view_, frontier_);
  CommitMarks(Frontier{}, merge_.Open(false));
  rank_.device->Copy(&neighbors[view_.first_word()], view_.visited + view_.first_word(),
                     view_.own_words() * sizeof(Word));
  rank_.device->Wait();
  return level_.edges;
}

}  // namespace hopwave
