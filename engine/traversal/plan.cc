#include "engine/traversal/plan.h"

#include <algorithm>
#include <bit>

namespace hopwave {
namespace {

// A dense push ends in a sweep, which needs some edges for each vertex to be worth it.
constexpr uint64_t kVerticesPerMarkedEdge = 64;

// A small graph's sweep is so short that a level is not small beyond this share of its vertices.
constexpr uint64_t kVerticesPerSmallEdge = 4;
constexpr uint64_t kAlwaysSmallEdges = 1024;

// Far more than a GPU takes in a turn.
constexpr uint32_t kMostLevelsPerRun = uint32_t{1} << 18;

uint64_t MostSmallEdges(const Tuning& tuning, const Ownership& ownership) {
  return std::min(tuning.small_level_edges,
                  std::max(ownership.vertices() / kVerticesPerSmallEdge, kAlwaysSmallEdges));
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

StepRule PlanSteps(const Tuning& tuning, const Ownership& ownership, bool parents) {
  return {.vertices = ownership.vertices(),
          .pull_factor = tuning.pull_factor,
          .small_level_edges = tuning.small_level_edges,
          .most_sparse_edges = std::max(MostSmallEdges(tuning, ownership),
                                        ownership.vertices() / kVerticesPerMarkedEdge),
          .parents = parents,
          .forced = tuning.forced_step.has_value(),
          .forced_step = tuning.forced_step.value_or(Step::kSparsePush)};
}

LevelPlan PlanLevel(const Tuning& tuning, const Ownership& ownership, Step step,
                    uint64_t most_rank_edges) {
  if (step != Step::kSparsePush || ownership.ranks() == 1) return {step};
  const uint64_t capacity = PacketCapacity(ownership, most_rank_edges);
  if (tuning.allreduce_only || (capacity > tuning.max_packet_capacity && !tuning.forced_step)) {
    return {Step::kDensePush};
  }
  return {step, static_cast<uint32_t>(std::min<uint64_t>(capacity, tuning.max_packet_capacity))};
}

uint32_t PlanRunRoom(const Tuning& tuning, const Ownership& ownership) {
  if (ownership.ranks() == 1 || tuning.allreduce_only) return 0;
  return std::min(ownership.vertices(), tuning.max_run_vertices);
}

RunPlan PlanRuns(const Tuning& tuning, const Ownership& ownership) {
  const bool alone = ownership.ranks() == 1;
  const bool all_fit = alone || ownership.vertices() <= tuning.max_run_vertices;
  return {.most_edges = alone ? kNoLimit : MostSmallEdges(tuning, ownership),
          .most_queued = all_fit ? kNoLimit : tuning.max_run_vertices,
          .most_logged = std::min(ownership.padded_vertices(), kMostLevelsPerRun)};
}

bool PlanPairLaunches(const Tuning& tuning, const Ownership& ownership) {
  return tuning.pair_edges > 0 && !tuning.forced_step &&
         (ownership.ranks() == 1 || !tuning.allreduce_only);
}

MergeChoice PlanMerges(const Tuning& tuning, const Ownership& ownership) {
  return {.lanes = UsesLanes(tuning, ownership, ownership.words()),
          .sum_disjoint = tuning.allreduce_only,
          .packet_capacity = std::min(tuning.max_packet_capacity, ownership.rows())};
}

Step PlanMultiLevel(const Tuning& tuning, uint64_t edges, uint64_t open_edges) {
  // A pushed edge costs an atomic, and a pulled one a load that a finished row skips.
  constexpr uint64_t kPullFactor = 8;
  return tuning.forced_step.value_or(edges > open_edges / kPullFactor ? Step::kPull
                                                                      : Step::kDensePush);
}

MergeChoice PlanMultiMerges(const Tuning& tuning, const Ownership& ownership) {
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
