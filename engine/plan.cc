#include "engine/plan.h"

#include <algorithm>
#include <bit>

namespace hopwave {
namespace {

// A sweep reads every word of a bitset, so it needs some edges for each vertex to be worth it. This
// keeps the tail of a road network, where little is left unvisited, from turning to pulls.
constexpr uint64_t kVerticesPerPulledEdge = 16;
constexpr uint64_t kVerticesPerMarkedEdge = 64;

// A small level is cheap to push, so it is pulled only if it has this share of the unvisited edges.
constexpr uint64_t kSmallLevelPullFactor = 3;

// A small graph's sweep is so short that a level is not small beyond this share of its vertices.
constexpr uint64_t kVerticesPerSmallEdge = 4;
constexpr uint64_t kAlwaysSmallEdges = 1024;

// A frontier is of hubs if its mean degree is this many times the graph's.
constexpr double kHubFactor = 4;

// A bitset carries no parents, so a dense push has to look for them afterwards. That pays if they
// are hubs, which come first in a row, or if most of the level's edges lead to the same vertices.
bool FindsParentsQuickly(const Ownership& ownership, const LevelStats& level) {
  const double mean_degree =
      static_cast<double>(level.edges + level.unvisited_edges) / ownership.vertices();
  return level.edges > ownership.vertices() ||
         static_cast<double>(level.edges) >
             kHubFactor * mean_degree * static_cast<double>(level.vertices);
}

// Twice a fair share of the sender's edges, and some slack for small numbers. A packet never needs
// more than all of those edges, nor more than the receiver's rows.
uint64_t PacketCapacity(const Ownership& ownership, uint64_t sender_edges) {
  const uint64_t generous = 2 * sender_edges / ownership.ranks() + 64;
  return std::max<uint64_t>(1, std::min({generous, sender_edges, uint64_t{ownership.rows()}}));
}

bool UsesLanes(const Tuning& tuning, const Ownership& ownership, uint64_t words) {
  return tuning.allreduce_only ||
         words * sizeof(Word) * Lanes::For(ownership.ranks()).width <= tuning.max_lane_bytes;
}

}  // namespace

LevelPlan PlanLevel(const Tuning& tuning, const Ownership& ownership, const LevelStats& level,
                    bool parents) {
  const uint64_t vertices = ownership.vertices();
  const uint64_t most_to_push =
      std::max({level.unvisited_edges / tuning.pull_factor,
                std::min(level.unvisited_edges / kSmallLevelPullFactor, tuning.small_level_edges),
                vertices / kVerticesPerPulledEdge});
  const uint64_t most_small = std::min(
      tuning.small_level_edges, std::max(vertices / kVerticesPerSmallEdge, kAlwaysSmallEdges));
  const uint64_t most_sparse = std::max(most_small, vertices / kVerticesPerMarkedEdge);
  const uint64_t capacity = PacketCapacity(ownership, level.most_rank_edges);
  const bool alone = ownership.ranks() == 1;

  const bool sparse =
      (level.edges <= most_sparse || (parents && !FindsParentsQuickly(ownership, level))) &&
      (alone || capacity <= tuning.max_packet_capacity);
  const Step push = sparse ? Step::kSparsePush : Step::kDensePush;
  const Step step = tuning.forced_step.value_or(level.edges > most_to_push ? Step::kPull : push);
  if (step != Step::kSparsePush) return {step};

  if (alone) {
    const uint64_t run_edges =
        tuning.forced_step ? tuning.small_level_edges : std::min(most_small, most_to_push);
    return {.step = step, .run_edges = level.edges <= run_edges ? run_edges : 0};
  }
  if (tuning.allreduce_only) return {Step::kDensePush};
  return {.step = step,
          .packet_capacity =
              static_cast<uint32_t>(std::min<uint64_t>(capacity, tuning.max_packet_capacity))};
}

MergeChoice PlanMerges(const Tuning& tuning, const Ownership& ownership) {
  return {.lanes = UsesLanes(tuning, ownership, ownership.words()),
          .sum_disjoint = tuning.allreduce_only,
          .packet_capacity = std::min(tuning.max_packet_capacity, ownership.rows())};
}

Step PlanBatchLevel(const Tuning& tuning, uint64_t edges, uint64_t open_edges) {
  // A pushed edge costs an atomic, and a pulled one a load that a finished row skips.
  constexpr uint64_t kPullFactor = 8;
  return tuning.forced_step.value_or(edges > open_edges / kPullFactor ? Step::kPull
                                                                      : Step::kDensePush);
}

MergeChoice PlanBatchMerges(const Tuning& tuning, const Ownership& ownership) {
  return {.lanes = UsesLanes(tuning, ownership, ownership.padded_vertices()),
          .sum_disjoint = false,
          .packet_capacity = 0};
}

bool PlanSharing(const Ownership& ownership, size_t count, size_t levels, uint64_t edges) {
  // A shared pass costs as much as up to this many searches' passes, since it can seldom cut a row
  // short.
  constexpr size_t kFewest = 32;
  // Deep searches are seldom at one vertex in the same level, and so have little to share.
  constexpr size_t kDeepest = 30;
  // A level's sweeps cost as much as so many edges a vertex.
  constexpr uint64_t kEdgesPerSweptVertex = 8;
  return count >= kFewest && levels > 0 && levels <= kDeepest &&
         edges >= kEdgesPerSweptVertex * levels * ownership.vertices() / count;
}

uint32_t PlanSharedLevels(size_t levels) {
  // All that the bits of a distance can count to, with some to spare over `levels`.
  return static_cast<uint32_t>(std::bit_ceil(std::max<size_t>(levels + 6, 16)) - 2);
}

}  // namespace hopwave
