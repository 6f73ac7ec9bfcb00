// The traversals that can be asked for. They mean the same to the C++ client, whose ids are its
// own, and to the engine, which borrows them. `Ids` is a list of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/columns.h"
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

  std::vector<Condition> where;         // An edge that fails one is not there.
  std::vector<Condition> vertex_where;  // A vertex that fails one is avoided.

  // At most one of these says which edges may follow each other.
  std::string ordered_by;  // A column, whose values must rise along a path.
  bool strict = true;      // Whether two of them may not be equal.
  std::string pattern;     // Of edge types, as a property path of SPARQL.

  bool rules_walks() const { return !ordered_by.empty() || !pattern.empty(); }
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

  std::string cost;                  // A column of numbers, whose sum a path is to make least.
  std::vector<std::string> columns;  // Whose values the paths' edges come with. It implies `paths`.
  bool hops = true;  // Without them, the answer is yes or no alone, and has no paths.

  bool lists_paths() const { return paths || !columns.empty(); }

  const Ids& paired() const { return source_set.empty() ? sources : targets; }  // One a pair.
};

// Every path that repeats no vertex or, from a vertex to itself, every cycle through it.
template <typename Ids, typename Id>
struct BasicPathsQuery {
  Id source;
  Id target;
  uint32_t max_depth = 0;
  uint64_t max_results = 10'000;
  Direction direction = Direction::kOut;
  BasicFilter<Ids> filter;
  std::optional<uint64_t> max_edges;  // A budget for the edges that are read or tried.
  std::vector<std::string> columns;   // Whose values the paths' edges come with.
};

// The least cost of reaching each vertex from any of the sources.
template <typename Ids>
struct BasicCheapestQuery {
  BasicSelection<Ids> sources;
  std::string cost = "weight";  // A column of numbers.
  std::optional<double> max_cost;
  bool parents = false;
  Direction direction = Direction::kOut;
  BasicFilter<Ids> filter;
  std::optional<uint64_t> max_edges;    // A budget, as for a search.
  std::optional<uint64_t> max_results;  // The most vertices, cheapest first.
};

}  // namespace hopwave
