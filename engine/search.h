// One rank's part of a breadth-first search.
//
// The method is the direction-optimising search of Beamer, Asanović and Patterson (SC 2012), over a
// one-dimensional partition. A small frontier pushes along its out-edges. When its degree sum grows
// large, the unvisited vertices pull instead: each looks for one visited in-neighbour, and stops at
// the first. Either way the ranks then merge what they found, and learn each other's counts.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/device_types.h"
#include "engine/plan.h"
#include "engine/traversal.h"
#include "sharding/frontier_merge.h"
#include "sharding/shard.h"

namespace hopwave {

// What a search is for.
enum class Role {
  kAlone,
  kSourceEnd,  // The ends of a PairSearch.
  kTargetEnd,  // It goes against the rules' direction.
};

// Host arrays with an entry for each reached vertex. Each rank fills in its own.
struct SearchColumns {
  std::span<Label> vertices;
  std::span<uint32_t> distances;
  std::span<Label> parents;  // Or empty.
};

// Owns all the memory that a search needs, and serves one search after another. Every rank makes
// the same calls.
class Search {
 public:
  // `arcs` is the whole graph's.
  Search(Rank& rank, const Shard& shard, uint64_t arcs, const Tuning& tuning);

  // Visits the sources. It does not matter whether the last search was finished.
  void Start(const SearchSpec& spec, Role role = Role::kAlone);

  // Runs levels for one turn. Returns true if the search is over.
  bool Resume();

  const SearchOutcome& outcome() const { return outcome_; }
  void Export(const SearchColumns& columns);

  // The steps of a PairSearch. Each passes on a vote to pause, and returns whether any rank cast
  // one.

  // Expands the last level, whose degree sum is level_edges().
  bool Level(bool vote_to_pause);
  uint64_t level_edges() const { return level_.edges; }

  // A vertex of the last level that `other` passes through or starts from, or kNoVertex.
  Vertex Meet(const Search& other);

  // Replaces a vertex at `depth` with its parent, and the type of the edge between them.
  bool StepBack(uint32_t depth, PathStep& step, bool vote_to_pause);

  // Instead of a search: writes this rank's slice of the bitset of the out-neighbours of `sources`
  // to `neighbors`, on the host. Returns their degree sum.
  uint64_t Expand(std::span<const Vertex> sources, std::span<Word> neighbors);

 private:
  // Where this rank's part of a level is, in its queue and among all the reached vertices.
  struct Segment {
    uint32_t queue_end;
    uint64_t result_begin;
  };

  std::span<const Tally> PushLevels(const LevelPlan& plan, bool vote_to_pause);
  std::span<const Tally> PushPackets(const LevelPlan& plan, bool vote_to_pause);
  std::span<const Tally> CommitMarks(Frontier frontier, Tally* tally);
  std::span<const Tally> Pull(Tally* tally);
  void Record(std::span<const Tally> tallies);
  void Advance(std::span<const Tally> tallies, Step step);

  void Sift(const Word* goals, Tally* tally);
  void RefreshSenders();
  void AdoptNext();
  void ClearVisited();
  void Clear(Word* bits);

  Rank& rank_;
  SearchKernels& kernels_;
  const Shard& shard_;
  uint64_t arcs_;
  Tuning tuning_;

  FrontierMerge merge_;
  DeviceArray<Word> bitsets_;
  DeviceArray<Vertex> queue_;
  DeviceArray<Vertex> parents_;
  DeviceArray<uint64_t> scratch_;
  DeviceTypes types_;
  SearchView view_{};

  SearchSpec spec_;  // Its spans last for Start() only.
  Role role_ = Role::kAlone;
  Frontier frontier_;  // This rank's part of `level_`.
  LevelStats level_;
  uint32_t sifted_ = 0;           // The entries of the queue that `passed` accounts for.
  bool visited_lags_ = false;     // In the other ranks' slices.
  bool visited_is_queue_ = true;  // No bit is set but those of the queue's vertices.
  std::vector<Segment> segments_;
  SearchOutcome outcome_;
};

}  // namespace hopwave
