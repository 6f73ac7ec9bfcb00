// A GPU's share of many pairs, which it searches in one launch and with no other rank.
#pragma once

#include <cstdint>
#include <span>

#include "engine/resident/rank_shard.h"
#include "engine/runtime/job.h"
#include "engine/traversal/spec.h"

namespace hopwave {

// The most vertices that either end of such a pair reaches before its last level.
inline constexpr uint32_t kMostPairVertices = uint32_t{1} << 18;

// The ranks take equal runs of the pairs. The fields that it shares with PairLaunchView are as
// there.
struct ReachPairs {
  static constexpr JobKind kKind = JobKind::kBounded;
  ShardRef shards;
  Rules rules;
  uint64_t budget;
  bool typed;
  std::span<const uint32_t> starts;
  std::span<const Vertex> vertices;
  std::span<PairAnswer> answers;
  std::span<Array<PathStep>> steps;  // By rank, for its answers. Empty if paths are not wanted.

  void Run(RankWorker& worker) const;  // Allocates all that it needs before its kernel.
  void List(Routes& /*routes*/) { Routes::NeedOneProcess(); }
};

}  // namespace hopwave
