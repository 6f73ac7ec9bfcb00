// The right answers, from a plain serial search that shares no code with the engine.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/bfs/bfs.h"
#include "engine/reach/reach.h"
#include "tests/engine/graphs.h"

namespace hopwave::testing {

inline constexpr uint32_t kUnreached = UINT32_MAX;
inline constexpr char kUntyped = '-';

// A Filter, in plain terms.
struct Rules {
  std::string types;  // A letter each. Empty allows all.
  std::vector<uint32_t> avoid;
  std::optional<uint64_t> max_degree;
};

struct Query {
  std::vector<uint32_t> sources;
  Direction direction = Direction::kOut;
  BfsOutput output = BfsOutput::kParents;
  std::optional<uint32_t> max_depth;
  std::optional<uint32_t> target;
  std::optional<uint64_t> max_edges;
  Rules rules;
  std::optional<uint64_t> max_results;
  Subgraph subgraph = Subgraph::kNone;
  bool stored_sets = false;  // Lists of vertices reach the engine partly as stored sets.
};

// With one vertex on each side, it is sent as a pair if only pairs come before it.
struct Item {
  std::vector<uint32_t> sources;
  std::vector<uint32_t> targets;
};

struct Items {
  std::vector<Item> items;
  Direction direction = Direction::kOut;
  Rules rules;
  std::optional<uint32_t> max_depth;
  std::optional<uint64_t> max_edges;
  bool paths = true;
  bool stored_sets = false;
};

struct Answer {
  // By vertex. Where max_results cuts a level, all of it is here, since any of it may be kept.
  std::vector<uint32_t> distances;
  std::vector<bool> passed;  // By vertex: whether its edges were followed.
  std::vector<uint64_t> level_sizes;
  std::optional<uint32_t> target_distance;
  bool truncated = false;
  uint64_t edges = 0;  // The degree sum of the expanded levels.
};

struct Expansion {
  std::vector<uint32_t> neighbors;  // Ascending.
  uint64_t degree_sum = 0;

  bool operator==(const Expansion&) const = default;
};

struct TypedEdge {
  uint32_t from;
  uint32_t to;
  char type = kUntyped;

  auto operator<=>(const TypedEdge&) const = default;
};

// A graph as one direction and one set of rules see it. Those of a Query are not looked at.
class Reference {
 public:
  Reference(const TestGraph& graph, Direction direction, Rules rules = {});

  uint32_t vertices() const { return rows_.size(); }
  uint64_t Degree(uint32_t vertex) const { return rows_.at(vertex).size(); }
  uint64_t OutDegree(uint32_t vertex) const { return out_degrees_.at(vertex); }

  Answer Bfs(const Query& query) const;
  Expansion Expand(const std::vector<uint32_t>& frontier) const;

  // The edges on a shortest path of at most `max_depth`. Every id must be the graph's.
  std::optional<uint32_t> Hops(const Item& item, std::optional<uint32_t> max_depth) const;

  // The edges of a subgraph over the vertices that are `kept`, as Normalized() gives them.
  std::vector<TypedEdge> Edges(Subgraph subgraph, const Answer& answer,
                               const std::vector<bool>& kept) const;

  // Sorted, and each from its lesser end if the graph is undirected.
  std::vector<TypedEdge> Normalized(std::vector<TypedEdge> edges) const;

  // Whether `parent` is a right parent of `vertex`.
  bool IsParent(const Answer& answer, uint32_t parent, uint32_t vertex) const;

  // Whether a search may take this step, which points the way that it goes.
  bool IsStep(const TypedEdge& step, bool from_source) const;

 private:
  bool Allows(char type) const;
  bool IsHub(uint32_t vertex) const;

  bool undirected_;
  bool forward_;
  bool backward_;
  Rules rules_;
  std::set<uint32_t> avoided_;
  std::vector<TypedEdge> stored_;             // As the graph keeps them.
  std::vector<std::vector<TypedEdge>> rows_;  // The steps from each vertex, sorted.
  std::vector<uint64_t> out_degrees_;
};

}  // namespace hopwave::testing
