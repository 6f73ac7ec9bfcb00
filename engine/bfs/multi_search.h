// One rank's part of up to 64 independent searches that share their passes over the graph.
//
// The method is the multi-source search of Then and others (VLDB 2014): a vertex has a bit for each
// search, and one OR carries them all across an edge. A level is pushed or pulled, and merged, as a
// single search's dense level is. Every level sweeps all the vertices, so this suits shallow
// searches that reach many.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/traversal/level_loop.h"
#include "engine/traversal/plan.h"
#include "engine/traversal/spec.h"
#include "kernels/bfs/multi_kernels.h"
#include "sharding/shard.h"

namespace hopwave {

struct MultiSpec {
  Rules rules;  // With no budget.
  bool distances = false;
  uint32_t most_levels = 0;  // A search that needs more is left unfinished.
};

// The same on every rank.
struct MultiOutcome {
  std::vector<std::array<uint64_t, kMultiSearches>>
      level_sizes;  // By distance, and then by search.
  Word unfinished = 0;
  SearchWork work;
};

// Owns all the memory that it needs, and serves one group after another. Every rank makes the same
// calls.
class MultiSearch {
 public:
  MultiSearch(Rank& rank, const ShardView& shard, const Tuning& tuning, const MultiSpec& spec);

  // Starts a search from each of at most kMultiSearches vertices, which may repeat.
  void Start(std::span<const Vertex> sources);

  // For RunLevels().
  bool Done();
  bool TakeLevel(const TimeSlice& slice);

  const MultiOutcome& outcome() const { return outcome_; }

  // Writes this rank's part of the vertices that one search reached, nearest first, on the host.
  void Export(uint32_t search, std::span<Label> vertices);

 private:
  void Spread();
  bool Commit(bool vote_to_pause);

  Rank& rank_;
  Device& device_;
  MultiKernels& kernels_;
  ShardView shard_;
  Tuning tuning_;
  MultiSpec spec_;  // Its spans last for the constructor only.

  FrontierMerge merge_;
  DeviceArray<Word> seen_;
  DeviceArray<Word> frontier_;
  DeviceArray<Word> next_;
  DeviceArray<Word> distances_;
  DeviceFilter filter_;
  DeviceArray<MultiMark> avoided_;
  DeviceArray<MultiMark> sources_;
  LevelReports<MultiReport> reports_;
  DeviceArray<uint64_t> cursors_;  // For an export, by distance.
  DeviceArray<Label> exported_;    // On their way from a GPU.
  MultiView view_{};

  Word running_ = 0;  // The searches that found something in the last level.
  uint64_t level_edges_ = 0;
  uint64_t open_edges_ = 0;           // The most that a pull would read.
  std::vector<MultiReport> history_;  // By distance, and then by rank.
  MultiOutcome outcome_;
};

}  // namespace hopwave
