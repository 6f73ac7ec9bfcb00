// How each level is run. The plan is a pure function of numbers that all ranks share, so they agree
// on it without a word.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "kernels/level_run.h"
#include "sharding/frontier_merge.h"
#include "sharding/ownership.h"

namespace hopwave {

// The server's default for Tuning::small_query_edges: about a millisecond of one core.
inline constexpr uint64_t kSmallQueryEdges = uint64_t{1} << 17;

struct Tuning {
  // Merge every level through an all-reduce.
  bool allreduce_only = false;

  // Pull a large level if its degree sum is more than 1/pull_factor of the unvisited vertices'.
  uint64_t pull_factor = 15;

  // A level with a degree sum up to this is small, and is pulled less readily. Unless it is large
  // for its graph, it is pushed sparsely, and by one rank for all if that can read the others'
  // rows.
  uint64_t small_level_edges = uint64_t{1} << 16;

  // The most vertices that one rank queues for all in a search, which bounds its memory for that.
  // With 0 it never works for the others.
  uint32_t max_run_vertices = uint32_t{1} << 26;

  // Lanes take one collective where slices take two, but more bytes. They are used up to this many.
  uint64_t max_lane_bytes = uint64_t{256} << 10;

  // The most vertices that one rank sends another in a sparse level. At least 1.
  uint32_t max_packet_capacity = uint32_t{1} << 16;

  // How long a search keeps the devices before it lets others in and heeds a cancellation.
  std::chrono::microseconds turn = std::chrono::milliseconds(10);

  // A job of a search or an aggregation is about a turn or a level long. If one takes this long, a
  // rank is stuck, and the devices count as failed.
  std::chrono::milliseconds stall_limit = std::chrono::minutes(2);

  // An aggregation goes in batches of rows, which bound its scratch and let other calls in. A batch
  // has at most this many edges on a rank, unless it is one row.
  uint64_t batch_edges = uint64_t{1} << 22;

  // Ranks gather at most so many bytes of each row at a time: a power of two, and at least 8.
  uint64_t slice_bytes = 1024;

  // Run every level this way, to test or time one kernel.
  std::optional<Step> forced_step;

  // A search starts on its caller's thread, and moves to the devices rather than read more edges
  // than this. With 0 all run on the devices, and the host keeps no copy of a GPU's edges.
  uint64_t small_query_edges = 0;

  // On GPUs, pairs share launches for as long as each reads at most this many edges, or fewer in a
  // small batch. With 0 each has all the ranks to itself.
  uint64_t pair_edges = uint64_t{1} << 20;

  // Whether the searches of a batch share passes wherever they can, or never, to test or time that.
  std::optional<bool> forced_sharing;
};

StepRule PlanSteps(const Tuning& tuning, const Ownership& ownership, bool parents);

// How the ranks take a level together.
struct LevelPlan {
  Step step;
  uint32_t packet_capacity = 0;  // For a sparse push between ranks.
};

// `step` is the StepRule's, and `most_rank_edges` the largest part of the level on one rank.
LevelPlan PlanLevel(const Tuning& tuning, const Ownership& ownership, Step step,
                    uint64_t most_rank_edges);

// The entries that rank 0's queue needs beyond its rows, to run small levels for ranks that it can
// read. With 0 it runs none.
uint32_t PlanRunRoom(const Tuning& tuning, const Ownership& ownership);

// All of a plan that is the same for each search of a graph.
RunPlan PlanRuns(const Tuning& tuning, const Ownership& ownership);

// Whether pairs may share launches. Settings that say how each level is run rule that out.
bool PlanPairBatches(const Tuning& tuning, const Ownership& ownership);

MergeChoice PlanMerges(const Tuning& tuning, const Ownership& ownership);

// The same for searches that share their passes. `edges` is their frontier's degree sum, and
// `open_edges` bounds the edges into the vertices that one of them has yet to see.
Step PlanBatchLevel(const Tuning& tuning, uint64_t edges, uint64_t open_edges);
MergeChoice PlanBatchMerges(const Tuning& tuning, const Ownership& ownership);

// Whether `count` searches should share their passes, if each is like one that had so many levels,
// with this degree sum in all.
bool PlanSharing(const Ownership& ownership, size_t count, size_t levels, uint64_t edges);

// After how many levels to give up on those that turn out to be deeper than that one.
uint32_t PlanSharedLevels(size_t levels);

}  // namespace hopwave
