// The right answers, from a plain serial search that shares no code with the engine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "tests/engine/graphs.h"

namespace hopwave::testing {

inline constexpr uint32_t kUnreached = UINT32_MAX;

struct Query {
  std::vector<uint32_t> sources;
  Direction direction = Direction::kOut;
  BfsOutput output = BfsOutput::kParents;
  std::optional<uint32_t> max_depth;
  std::optional<uint32_t> target;
  std::optional<uint64_t> max_edges;
};

struct Answer {
  std::vector<uint32_t> distances;  // By vertex.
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

class Reference {
 public:
  Reference(const TestGraph& graph, Direction direction);

  Answer Bfs(const Query& query) const;
  Expansion Expand(const std::vector<uint32_t>& frontier) const;

  // Whether `parent` is a right parent of `vertex`.
  bool IsParent(const Answer& answer, uint32_t parent, uint32_t vertex) const;

 private:
  std::vector<std::vector<uint32_t>> neighbors_;  // Each ascending.
};

// A graph in an engine, beside its plain form.
class Loaded {
 public:
  Loaded(Engine& engine, TestGraph plain);

  const Graph& graph() const { return *graph_; }

  // The result lasts until the next call.
  const BfsResult& Bfs(const Query& query, Checkpoint checkpoint = NeverStop);
  std::vector<uint32_t> Distances(const Query& query);
  Expansion Expand(const std::vector<uint32_t>& frontier);

  // How the engine's answer differs from the reference's, or "" if it is right.
  std::string FaultIn(const Query& query);

 private:
  Engine& engine_;
  TestGraph plain_;
  std::shared_ptr<const Graph> graph_;
  BfsResult result_;
};

// Any mix of sources, direction, output and limits.
Query RandomQuery(uint64_t seed, const TestGraph& graph);

}  // namespace hopwave::testing
