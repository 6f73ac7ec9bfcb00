// A run: levels that one rank takes back to back, with no collective and no return to the host.
#pragma once

#include <cstdint>

#include "kernels/bfs/level_rules.h"

namespace hopwave {

// Where a run starts from, and where it has stopped.
struct RunState {
  Progress progress;
  Frontier frontier;
  uint32_t passed_end;  // The entries of the queue that `passed` accounts for.
  uint32_t logged;      // The levels that it has found, but for an empty one.
  bool unseeded;        // It has yet to take level 0 from the first report.
  bool paused;          // Its turn is over.
  bool swept;           // It has taken a dense step.

  // Moves to the level just found. Returns whether that goes in the log, at `logged - 1`.
  HOPWAVE_HOST_DEVICE bool Advance(const LevelReport& found) {
    progress.Find(found.vertices, found.edges, found.found_target != 0);
    frontier = frontier.Next(found);
    unseeded = false;
    logged += found.vertices > 0 ? 1 : 0;
    return found.vertices > 0;
  }
};

struct RunPlan {
  StepRule steps;
  Limits limits;
  bool dense;            // Whether it may take dense steps too.
  uint64_t most_edges;   // Of a level that it expands, and most vertices too.
  uint64_t most_queued;  // The queue's entries that it may fill.
  uint32_t most_logged;
  int64_t turn_ns;  // It pauses after the first level that ends later than this from its start.

  // Whether the last level is one for a run to expand, by `step`.
  HOPWAVE_HOST_DEVICE bool Suits(const Progress& progress, Step step, uint64_t queued) const {
    return (dense || step == Step::kSparsePush) && progress.level_edges <= most_edges &&
           progress.level_vertices <= most_edges && queued + progress.level_edges <= most_queued;
  }

  HOPWAVE_HOST_DEVICE bool GoesOn(const RunState& state, Step step) const {
    return !state.paused && state.logged < most_logged &&
           limits.After(state.progress) == Ending::kNone &&
           Suits(state.progress, step, state.frontier.end);
  }
};

// The levels of a run take turns with so many reports, so that none is cleared while it is read.
inline constexpr uint32_t kRunReports = 3;

struct RunMemory {
  LevelReport* reports;  // In device memory. All but the first start as zeros.
  RunState* last;        // In device memory too: gets the state at the end.
  uint32_t* log;         // In pinned memory: gets the end in the queue of each level that is found.
};

}  // namespace hopwave
