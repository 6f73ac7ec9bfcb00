// How each level is run. The plan is a pure function of numbers that all ranks share, so they agree
// on it without a word.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "sharding/frontier_merge.h"
#include "sharding/ownership.h"

namespace hopwave {

enum class Step {
  kSparsePush,  // From the queue to the queue, by way of packets between ranks.
  kDensePush,   // From the queue to a bitset, which the owners then sweep.
  kPull,
};

// The server's default for Tuning::small_query_edges: about a millisecond of one core.
inline constexpr uint64_t kSmallQueryEdges = uint64_t{1} << 17;

struct Tuning {
  // Merge every level through an all-reduce.
  bool allreduce_only = false;

  // Pull a large level if its degree sum is more than 1/pull_factor of the unvisited vertices'.
  uint64_t pull_factor = 15;

  // A level with a degree sum up to this is small, and is pulled less readily. Unless it is large
  // for its graph, it is pushed sparsely, and a lone rank runs such levels back to back.
  uint64_t small_level_edges = uint64_t{1} << 16;

  // Lanes take one collective where slices take two, but more bytes. They are used up to this many.
  uint64_t max_lane_bytes = uint64_t{256} << 10;

  // The most vertices that one rank sends another in a sparse level. At least 1.
  uint32_t max_packet_capacity = uint32_t{1} << 16;

  // How long a search keeps the devices before it lets others in and heeds a cancellation.
  std::chrono::microseconds turn = std::chrono::milliseconds(10);

  // A job that runs collectives is a turn or a level long. If one takes this long, a rank is stuck,
  // and the devices count as failed.
  std::chrono::milliseconds stall_limit = std::chrono::minutes(2);

  // An aggregation goes in batches of rows, which bound its scratch and let other calls in. A batch
  // has at most this many edges on a rank, unless it is one row, and this many bytes to exchange.
  uint64_t batch_edges = uint64_t{1} << 22;
  uint64_t batch_bytes = uint64_t{16} << 20;

  // Run every level this way, to test or time one kernel.
  std::optional<Step> forced_step;

  // A search starts on its caller's thread, and moves to the devices rather than read more edges
  // than this. With 0 all run on the devices, and the host keeps no copy of a GPU's edges.
  uint64_t small_query_edges = 0;

  // Whether the searches of a batch share passes wherever they can, or never, to test or time that.
  std::optional<bool> forced_sharing;
};

// The level about to be expanded, over all ranks.
struct LevelStats {
  uint64_t vertices = 0;
  uint64_t edges = 0;            // The degree sum.
  uint64_t most_rank_edges = 0;  // The largest part of it on one rank.
  uint64_t unvisited_edges = 0;  // The degree sum of what is not yet visited.
};

struct LevelPlan {
  Step step;
  uint32_t packet_capacity = 0;  // For a sparse push between ranks.
  uint64_t run_edges = 0;        // For a lone rank's: it may go on through levels up to this size.
};

LevelPlan PlanLevel(const Tuning& tuning, const Ownership& ownership, const LevelStats& level,
                    bool parents);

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
