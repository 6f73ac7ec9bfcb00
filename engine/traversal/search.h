// One rank's part of a breadth-first search.
//
// The method is the direction-optimising search of Beamer, Asanović and Patterson (SC 2012), over a
// one-dimensional partition. A small frontier pushes along its out-edges. When its degree sum grows
// large, the unvisited vertices pull instead: each looks for one visited in-neighbour, and stops at
// the first. Either way the ranks then merge what they found, and learn each other's counts.
//
// Where it can, rank 0 takes a run of levels by itself instead (search_runs.cc): a lone GPU all of
// them, and a rank that can read the others' rows those that are too small to be worth sharing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/traversal/level_loop.h"
#include "engine/traversal/plan.h"
#include "engine/traversal/queue_index.h"
#include "engine/traversal/run_channel.h"
#include "engine/traversal/spec.h"
#include "sharding/frontier_merge.h"
#include "sharding/peer_rows.h"
#include "sharding/shard.h"

namespace hopwave {

// What a search is for.
enum class Role {
  kAlone,
  kOneStep,    // Of Expand().
  kSourceEnd,  // The ends of a PairSearch.
  kTargetEnd,  // It goes against the rules' direction.
};

// Owns all the memory that a search needs, and serves one search after another. Every rank makes
// the same calls.
class Search {
 public:
  // It serves any version of `shard`. With `reads_peers`, rank 0 may run levels for the others.
  Search(Rank& rank, const ShardView& shard, bool reads_peers, const Tuning& tuning);

  const Vertex* queue() const { return queue_.data(); }

  // Visits the sources. It does not matter whether the last search was finished. If there are
  // peers, a search that is alone needs every rank's queue(), until it is over.
  void Start(const ShardView& shard, const SearchSpec& spec, Role role = Role::kAlone,
             std::span<const Vertex* const> queues = {});

  // For RunLevels(). A run of levels counts as one.
  bool Done() const { return !unseeded_ && plan_.limits.After(progress_) != Ending::kNone; }
  bool TakeLevel(const TimeSlice& slice) { return SuitsRun() ? Run(slice) : Level(slice.over()); }

  // Once it is done. Only rank 0 is sure to know every level's size.
  uint64_t reached() const { return progress_.reached; }
  void Report(SearchOutcome& outcome) const;
  void Export(const SearchColumns& columns);             // Each rank fills in its own entries.
  void ExportWide(int64_t* vertices, int64_t* parents);  // Likewise. `parents` may be null.

  // The steps of a PairSearch. Each passes on a vote to pause, and returns whether any rank cast
  // one.

  // Expands the last level, whose degree sum is level_edges().
  bool Level(bool vote_to_pause);
  uint64_t level_edges() const { return progress_.level_edges; }

  // A vertex of the last level that `other` passes through or starts from, or kNoVertex.
  Vertex Meet(const Search& other);

  // Replaces a vertex at `depth` with its parent, and the type of the edge between them.
  bool StepBack(uint32_t depth, PathStep& step, bool vote_to_pause);

  // Instead of a search: writes this rank's slice of the bitset of the out-neighbours of `sources`
  // to `neighbors`, on the host. Returns their degree sum.
  uint64_t Expand(const ShardView& shard, std::span<const Vertex> sources,
                  std::span<Word> neighbors);

 private:
  bool alone() const { return rank_.count == 1; }
  bool leads() const { return rank_.index == 0; }
  Frontier frontier() const { return frontiers_[rank_.index]; }
  SearchView ViewForSeeds() const;

  // Runs.
  bool StartsInRun(size_t sources) const;
  void SeedRun(SortedVertices sources);
  bool SuitsRun() const;
  bool Run(const TimeSlice& slice);
  PeerView Widen(const SearchView& view) const;
  void GatherLevel();
  void DealLevel();

  // Levels that the ranks take together.
  std::span<const LevelReport> PushPackets(const LevelPlan& plan, bool vote_to_pause);
  std::span<const LevelReport> CommitMarks(Frontier frontier, LevelReport* report);
  std::span<const LevelReport> Pull(LevelReport* report);
  void TakeFrontiers(std::span<const LevelReport> reports);
  void Record(std::span<const LevelReport> reports);

  void MarkPassed(const Word* goals, LevelReport* report);
  void RefreshSenders();
  void RefreshVisited();
  void AdoptNext();
  void ClearVisited();
  void Clear(Word* bits);

  Rank& rank_;
  SearchKernels& kernels_;
  ShardView shard_;
  std::optional<PeerRows> peers_;  // If rank 0 may run levels for other ranks.
  Tuning tuning_;
  RunPlan plan_;
  SearchView view_;

  LevelReports<LevelReport> reports_;
  FrontierMerge merge_;
  std::optional<RunChannel> runs_;  // If there can be any.
  DeviceArray<Word> bitsets_;
  DeviceArray<Vertex> queue_;
  DeviceArray<Vertex> parents_;
  DeviceArray<uint64_t> scratch_;
  DeviceFilter filter_;

  Role role_ = Role::kAlone;
  Direction direction_ = Direction::kOut;
  Progress progress_{};
  std::vector<Frontier> frontiers_;  // Each rank's part of the last level.
  uint32_t passed_end_ = 0;          // The entries of the queue that `passed` accounts for.
  bool visited_lags_ = false;        // In the other ranks' slices.
  bool visited_is_queue_ = true;     // No bit is set but those of the queue's vertices.
  QueueIndex index_;
  std::vector<uint64_t> level_sizes_;

  std::span<const Vertex* const> queues_;
  bool in_run_ = false;       // All of the last level is in rank 0's queue.
  bool unseeded_ = false;     // Only the next run will count the sources.
  uint32_t run_begin_ = 0;    // The first entry there that the other ranks do not know of.
  uint32_t run_sources_ = 0;  // How many of its entries are sources that it took for all.
};

}  // namespace hopwave
