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

#include "engine/plan.h"
#include "engine/queries.h"
#include "sharding/frontier_merge.h"
#include "sharding/shard.h"

namespace hopwave {

// A BfsQuery in internal numbers.
struct SearchSpec {
  std::span<const Vertex> sources;  // Ascending and distinct.
  Direction direction = Direction::kOut;
  bool parents = false;
  Vertex target = kNoVertex;
  uint32_t max_depth = UINT32_MAX;
  uint64_t max_edges = UINT64_MAX;
};

// The same on every rank.
struct SearchOutcome {
  std::vector<uint64_t> level_sizes;
  bool found_target = false;
  bool truncated = false;
  SearchWork work;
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
  void Start(const SearchSpec& spec);

  // Runs levels for one turn. Returns true if the search is over.
  bool Resume();

  const SearchOutcome& outcome() const { return outcome_; }
  void Export(const SearchColumns& columns);

  // Instead of a search: writes this rank's slice of the bitset of the out-neighbours of `sources`
  // to `neighbors`, on the host. Returns their degree sum.
  uint64_t Expand(std::span<const Vertex> sources, std::span<Word> neighbors);

 private:
  // Where this rank's part of a level is, in its queue and among all the reached vertices.
  struct Segment {
    uint32_t queue_end;
    uint64_t result_begin;
  };

  bool Over();
  bool Level(bool vote_to_pause);
  std::span<const Tally> PushLevels(const LevelPlan& plan, bool vote_to_pause);
  std::span<const Tally> PushPackets(const LevelPlan& plan, bool vote_to_pause);
  std::span<const Tally> CommitMarks(Frontier frontier, Tally* tally);
  std::span<const Tally> Pull(Tally* tally);
  void Record(std::span<const Tally> tallies);
  void Advance(std::span<const Tally> tallies, Step step);

  void RefreshVisited();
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
  SearchView view_{};

  uint32_t max_depth_ = 0;
  uint64_t max_edges_ = 0;
  Frontier frontier_;  // This rank's part of `level_`.
  LevelStats level_;
  uint64_t reached_ = 0;
  bool visited_lags_ = false;     // In the other ranks' slices.
  bool visited_is_queue_ = true;  // No bit is set but those of the queue's vertices.
  std::vector<Segment> segments_;
  SearchOutcome outcome_;
};

}  // namespace hopwave
