// How each level is run. The plan is a pure function of numbers that all ranks share, so they agree
// on it without a word.
#pragma once

#include <cstdint>

#include "engine/runtime/tuning.h"
#include "kernels/bfs/level_rules.h"
#include "kernels/bfs/level_run.h"
#include "kernels/walk/ownership.h"
#include "sharding/frontier_merge.h"

namespace hopwave {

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
bool PlanPairLaunches(const Tuning& tuning, const Ownership& ownership);

MergeChoice PlanMerges(const Tuning& tuning, const Ownership& ownership);

// The same for searches that share their passes. `edges` is their frontier's degree sum, and
// `open_edges` bounds the edges into the vertices that one of them has yet to see.
Step PlanMultiLevel(const Tuning& tuning, uint64_t edges, uint64_t open_edges);
MergeChoice PlanMultiMerges(const Tuning& tuning, const Ownership& ownership);

// Whether `count` searches should share their passes, if each is like one that had so many levels,
// with this degree sum in all.
bool PlanSharing(const Ownership& ownership, size_t count, size_t levels, uint64_t edges);

// After how many levels to give up on those that turn out to be deeper than that one.
uint32_t PlanSharedLevels(size_t levels);

}  // namespace hopwave
