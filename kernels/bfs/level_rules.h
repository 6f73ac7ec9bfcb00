// How a search takes each level, and when it ends. Host threads, the ranks' level loop and the
// kernels that run many levels at once all call these, and so make the same choices.
#pragma once

#include <cstdint>

#include "kernels/bfs/search_view.h"
#include "kernels/walk/level.h"

namespace hopwave {

// How far a search has come, over all ranks.
struct Progress {
  uint64_t level_vertices;   // Of the last level that was found.
  uint64_t level_edges;      // Its degree sum.
  uint64_t unvisited_edges;  // The degree sum of what is not yet visited.
  uint64_t reached;
  uint64_t expanded_edges;  // The degree sum of the levels before the last.
  uint32_t pushes;
  uint32_t pulls;
  bool found_target;

  HOPWAVE_HOST_DEVICE uint32_t depth() const { return pushes + pulls; }

  HOPWAVE_HOST_DEVICE void Expand(Step step) {
    expanded_edges += level_edges;
    pushes += step == Step::kPull ? 0 : 1;
    pulls += step == Step::kPull ? 1 : 0;
  }

  HOPWAVE_HOST_DEVICE void Find(uint64_t vertices, uint64_t edges, bool target) {
    level_vertices = vertices;
    level_edges = edges;
    unvisited_edges -= edges;
    reached += vertices;
    found_target = target;
  }
};

enum class Ending : uint8_t {
  kNone,
  kFound,      // The target, or the other end.
  kExhausted,  // Nothing is left within the depth.
  kTruncated,
};

struct Limits {
  uint64_t max_depth = kNoLimit;
  uint64_t max_edges = kNoLimit;
  uint64_t max_results = kNoLimit;

  HOPWAVE_HOST_DEVICE Ending Before(uint64_t level_edges, uint32_t depth,
                                    uint64_t expanded_edges) const {
    if (level_edges == 0 || depth >= max_depth) return Ending::kExhausted;
    return level_edges > max_edges - expanded_edges ? Ending::kTruncated : Ending::kNone;
  }

  HOPWAVE_HOST_DEVICE Ending After(const Progress& progress) const {
    if (progress.reached > max_results) return Ending::kTruncated;
    if (progress.found_target) return Ending::kFound;
    return Before(progress.level_edges, progress.depth(), progress.expanded_edges);
  }
};

// A search from both ends (Pohl, 1971), which grows the one whose last level has fewer edges.
struct PairProgress {
  uint64_t edges;  // The degree sum of the levels expanded, at both ends together.
  uint32_t hops;   // Their number.
  Ending ending;

  // Given the degree sums of the last levels of the sources' end, 0, and the targets', 1: returns
  // the smaller end, and either charges for its level or notes an ending.
  HOPWAVE_HOST_DEVICE uint32_t ChooseEnd(const Limits& limits, uint64_t source_edges,
                                         uint64_t target_edges) {
    const uint32_t end = source_edges <= target_edges ? 0 : 1;
    const uint64_t least = end == 0 ? source_edges : target_edges;
    ending = limits.Before(least, hops, edges);
    if (ending != Ending::kNone) return end;
    ++hops;
    edges += least;
    return end;
  }
};

// The choice between pushing and pulling, for one search of one graph.
struct StepRule {
  uint64_t vertices;
  uint64_t pull_factor;  // As in Tuning, and so is the next.
  uint64_t small_level_edges;
  uint64_t most_sparse_edges;  // A push of more is dense, unless it wants parents.
  bool parents;
  bool forced;
  Step forced_step;

  HOPWAVE_HOST_DEVICE Step For(const Progress& progress) const {
    if (forced) return forced_step;
    if (Pulls(progress)) return Step::kPull;
    const bool sparse =
        progress.level_edges <= most_sparse_edges || (parents && !FindsParentsQuickly(progress));
    return sparse ? Step::kSparsePush : Step::kDensePush;
  }

 private:
  HOPWAVE_HOST_DEVICE bool Pulls(const Progress& progress) const {
    // A sweep reads every word of a bitset, so it needs some edges for each vertex to be worth it.
    // This keeps the tail of a road network, where little is left unvisited, from turning to pulls.
    constexpr uint64_t kVerticesPerPulledEdge = 16;
    // A small level is cheap to push, so it is pulled only with this share of the unvisited edges.
    constexpr uint64_t kSmallLevelPullFactor = 3;
    const uint64_t edges = progress.level_edges;
    return edges > vertices / kVerticesPerPulledEdge &&
           edges * pull_factor > progress.unvisited_edges &&
           (edges > small_level_edges || edges * kSmallLevelPullFactor > progress.unvisited_edges);
  }

  // A bitset carries no parents, so a dense push has to look for them afterwards. That pays if they
  // are hubs, which come first in a row, or if most of the level's edges lead to the same vertices.
  HOPWAVE_HOST_DEVICE bool FindsParentsQuickly(const Progress& progress) const {
    // A frontier is of hubs if its mean degree is this many times the graph's.
    constexpr double kHubFactor = 4;
    const auto real = [](uint64_t count) { return static_cast<double>(count); };
    const uint64_t edges = progress.level_edges;
    return edges > vertices ||
           real(edges) * real(vertices) >
               kHubFactor * real(edges + progress.unvisited_edges) * real(progress.level_vertices);
  }
};

}  // namespace hopwave
