// Traversals in internal numbers: what is asked, what is found, and when to stop. Host threads and
// ranks both go by these, and so give the same answers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/queries.h"

namespace hopwave {

// Ascending and distinct.
using SortedVertices = std::span<const Vertex>;

inline bool Holds(SortedVertices vertices, Vertex vertex) {
  return std::ranges::binary_search(vertices, vertex);
}

// The part of `vertices` in [base, base + rows).
inline SortedVertices Within(SortedVertices vertices, Vertex base, uint32_t rows) {
  return {std::ranges::lower_bound(vertices, base),
          std::ranges::lower_bound(vertices, base + rows)};
}

struct Rules {
  Direction direction = Direction::kOut;
  std::span<const Word> types;  // A bit for each that is allowed. Empty allows all.
  SortedVertices avoid;
  uint64_t max_degree = kNoLimit;
  std::optional<uint32_t> max_depth;
  uint64_t max_edges = kNoLimit;

  TypeFilter host_types() const { return {types.empty() ? nullptr : types.data()}; }
  bool AtDepthLimit(size_t depth) const { return max_depth && depth >= *max_depth; }
  ReachStatus Miss() const {
    return max_depth ? ReachStatus::kNotWithinDepth : ReachStatus::kUnreachable;
  }
};

// The same on every rank.
struct SearchOutcome {
  std::vector<uint64_t> level_sizes;
  uint64_t reached = 0;
  bool found_target = false;
  bool truncated = false;
  SearchWork work;

  void Clear() {
    level_sizes.clear();
    *this = {.level_sizes = std::move(level_sizes)};
  }

  void AddLevel(uint64_t vertices) {
    if (vertices > 0) level_sizes.push_back(vertices);
    reached += vertices;
  }
};

struct SearchSpec {
  SortedVertices sources;
  Rules rules;
  bool parents = false;
  Vertex target = kNoVertex;  // Never an avoided one.
  uint64_t max_results = kNoLimit;

  // Whether a search is over, whose last level has this degree sum. Notes if a budget is the cause.
  bool Ends(uint64_t level_edges, SearchOutcome& outcome) const {
    outcome.truncated = outcome.reached > max_results;
    if (outcome.truncated || level_edges == 0 || outcome.found_target ||
        rules.AtDepthLimit(outcome.level_sizes.size() - 1)) {
      return true;
    }
    outcome.truncated = level_edges > rules.max_edges - outcome.work.edges;
    return outcome.truncated;
  }
};

// One item of a ReachQuery. Neither end is empty, they share no vertex, and no target is avoided.
//
// It is searched from both ends (Pohl, 1971), a level at a time. The ends have met when one finds a
// vertex that the other passes through or starts from. Both last levels then hold that vertex, or
// they would have met sooner, so any such vertex lies on a shortest path.
struct PairSpec {
  SortedVertices sources;
  SortedVertices targets;
  Rules rules;
  bool path = false;
};

// A vertex of a path, and the type of the edge that leads to it.
struct PathStep {
  Vertex vertex;
  EdgeType type;
};

struct PairOutcome {
  std::optional<ReachStatus> status;  // Once it is known.
  uint32_t hops = 0;                  // The levels expanded, at both ends together.
  uint64_t edges = 0;                 // Their degree sum.
  std::vector<PathStep> path;

  void Clear() {
    path.clear();
    *this = {.path = std::move(path)};
  }

  // Given the degree sums of the last levels of the sources' end, 0, and the targets', 1: charges
  // for the smaller and returns its end, or else settles the status.
  std::optional<int> NextEnd(const Rules& rules, uint64_t source_edges, uint64_t target_edges) {
    const uint64_t least = std::min(source_edges, target_edges);
    if (least == 0 || rules.AtDepthLimit(hops)) {
      status = rules.Miss();
    } else if (least > rules.max_edges - edges) {
      status = ReachStatus::kTruncated;
    }
    if (status) return std::nullopt;
    ++hops;
    edges += least;
    return source_edges == least ? 0 : 1;
  }
};

}  // namespace hopwave
