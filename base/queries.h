// The traversals that can be asked for. They mean the same to the C++ client, whose ids are its
// own, and to the engine, which borrows them. `Ids` is a list of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/terms.h"

namespace hopwave {

// What a traversal may not use. The rules on vertices do not apply to a source.
template <typename Ids>
struct BasicFilter {
  std::vector<std::string> edge_types;  // Empty allows all.
  Ids avoid;                            // Never entered. Those that the graph lacks are ignored.
  std::vector<std::string> avoid_sets;  // Stored sets, likewise.
  // A vertex with more edges in the search's direction is reached, but not passed through.
  std::optional<uint64_t> max_degree;
};

template <typename Ids, typename Id>
struct BasicBfsQuery {
  Ids sources;  // With `source_sets`, at least one. They share one frontier.
  std::optional<uint32_t> max_depth;
  Direction direction = Direction::kOut;
  BfsOutput output = BfsOutput::kLevelSizes;
  std::optional<Id> target;  // The search ends with the level that holds it.
  // The search ends, truncated, rather than let the degree sums of the levels that it expands add
  // up to more than this. An induced subgraph is cut short by the same sum over all its vertices.
  std::optional<uint64_t> max_edges;
  BasicFilter<Ids> filter;
  std::vector<std::string> source_sets;  // Stored sets. A batch takes none.
  std::optional<uint64_t> max_results;   // The most vertices, nearest first, and the most edges.
  Subgraph subgraph = Subgraph::kNone;   // Any other implies BfsOutput::kDistances at least.
};

// Some vertices: the union of these ids and stored sets. An id that the graph lacks matches
// nothing.
template <typename Ids>
struct BasicSelection {
  Ids ids;
  std::vector<std::string> sets;
};

// Asks for the shortest way from any of the sources to any of the targets.
template <typename Ids>
struct BasicSetPair {
  BasicSelection<Ids> sources;
  BasicSelection<Ids> targets;
};

// Independent items: the pairs (sources[i], targets[i]), and after them the pairs of sets.
template <typename Ids>
struct BasicReachQuery {
  Ids sources;
  Ids targets;
  std::vector<BasicSetPair<Ids>> set_pairs;
  Direction direction = Direction::kOut;
  BasicFilter<Ids> filter;
  std::optional<uint32_t> max_depth;
  std::optional<uint64_t> max_edges;  // A budget for each item, over the levels of both its ends.
  bool paths = false;
  // A stored set that every pair has on that side, in place of `sources` or of `targets`.
  std::string source_set;
  std::string target_set;

  const Ids& paired() const { return source_set.empty() ? sources : targets; }  // One a pair.
};

}  // namespace hopwave
