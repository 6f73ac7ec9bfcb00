// The numbers by which the engine chooses how to do its work. None changes an answer.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "kernels/walk/level.h"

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

  // Work on many rows is cut into jobs, which bound its scratch and let other calls in. One has at
  // most this many edges on a rank, unless it is one row.
  uint64_t edges_per_job = uint64_t{1} << 22;

  // On a CPU a job also reduces or copies at most this many values, and on a GPU 16 times as many.
  uint64_t values_per_job = uint64_t{1} << 24;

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

  // Whether a graph gets a reachability index unasked, once its pairs have cost as much.
  bool indexes_by_itself = false;

  // A graph is compacted once this many changes are pending, and also this share of its edges.
  uint64_t least_to_compact = uint64_t{1} << 15;
  uint64_t edges_per_pending = 256;

  // Whether the searches of a batch share passes wherever they can, or never, to test or time that.
  std::optional<bool> forced_sharing;

  // How many rows of this width make those values. A row costs at least a cache line.
  uint64_t RowsPerJob(uint64_t width, bool on_gpu) const {
    return std::max<uint64_t>(values_per_job * (on_gpu ? 16 : 1) / std::max<uint64_t>(width, 16),
                              1);
  }
};

}  // namespace hopwave
