// A GPU's share of many pairs, which it searches in one launch and with no other rank.
#pragma once

#include <cstdint>
#include <span>

#include "engine/traversal.h"
#include "sharding/peer_rows.h"
#include "sharding/rank.h"

namespace hopwave {

// The most vertices that either end of such a pair reaches before its last level.
inline constexpr uint32_t kMostPairVertices = uint32_t{1} << 18;

// The ranks take equal runs of the pairs. The fields that it shares with PairBatchView are as
// there.
struct PairTask {
  Rules rules;
  uint64_t budget;
  bool typed;
  std::span<const uint32_t> starts;
  std::span<const Vertex> vertices;
  std::span<PairAnswer> answers;
  std::span<Array<PathStep>> steps;  // By rank, for its answers. Empty if paths are not wanted.
};

// Allocates all that it needs before its kernel.
void ReachPairsOnRank(Rank& rank, const Ownership& ownership, const PeerRows& peers,
                      const PairTask& task);

}  // namespace hopwave
