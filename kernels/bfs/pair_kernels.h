// Many searches from both ends in one launch, each by a group of threads with memory of its own.
#pragma once

#include <cstdint>

#include "kernels/bfs/level_rules.h"
#include "kernels/bfs/peer_view.h"
#include "kernels/kernels.h"

namespace hopwave {

// A vertex of a path, and the type of the edge that leads to it.
struct PathStep {
  Vertex vertex;
  EdgeType type;
};

struct PairAnswer {
  PairProgress progress;  // With no ending, if the pair has outgrown its memory or its budget.
  uint32_t first_step;    // Of its path, if it has one.
};

// All pointers are to device memory.
struct PairLaunchView {
  // The searches from the sources and from the targets, in slot 0. Each further slot has as much
  // memory again, directly after. Their bitsets start as zeros, and are left so.
  PeerView ends[2];
  uint32_t slots;
  Limits limits;
  uint64_t budget;  // The edges that a pair may read. A level costs at least kLeastLevelCost.
  bool typed;       // Whether a path's steps get their types.

  // Pair i has the sources vertices[starts[2i], starts[2i + 1]), and its targets come next. Each
  // list ascends, and so does that of the avoided vertices.
  uint32_t pairs;
  const uint32_t* starts;
  const Vertex* vertices;
  const Vertex* avoided;
  uint32_t avoided_count;

  PairAnswer* answers;
  PathStep* steps;    // Null if paths are not wanted. It has room for the longest of every pair.
  uint64_t* cursors;  // Two zeros, which count the pairs that are taken and the steps.

  static constexpr uint32_t kLeastLevelCost = 1024;

  // An end stops once it has fewer free entries than this.
  static constexpr uint32_t kSpareEntries = 1024;
};

class PairKernels {
 public:
  static std::unique_ptr<PairKernels> Load(const gpu::LaunchTarget& target);
  virtual ~PairKernels() = default;

  // More slots than this would not be in use at once.
  virtual uint32_t most_slots() const = 0;

  virtual void Reach(const PairLaunchView& launch) = 0;
};

}  // namespace hopwave
