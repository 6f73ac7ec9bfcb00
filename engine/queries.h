// What callers ask of the engine, and what they get back.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/memory.h"
#include "graph/id_map.h"

namespace hopwave {

struct LoadOptions {
  bool undirected = false;   // Add each edge's reverse, then drop repeats.
  bool deduplicate = false;  // Drop repeats.
  bool staged = false;       // Leave the active version serving until this one is activated.
};

enum class Direction { kOut, kIn, kBoth };

enum class BfsOutput { kLevelSizes, kDistances, kParents };  // Each includes those before it.

struct BfsQuery {
  IdColumn sources;  // At least one. They share one frontier.
  Direction direction = Direction::kOut;
  BfsOutput output = BfsOutput::kLevelSizes;
  std::optional<uint32_t> max_depth;
  // The search ends with the level that holds this vertex.
  std::optional<VertexId> target;
  // The search ends, truncated, rather than let the degree sums of the levels that it expands add
  // up to more than this.
  std::optional<uint64_t> max_edges;
};

// How the levels of one search were run.
struct SearchWork {
  uint64_t edges = 0;  // The degree sum of the expanded levels.
  uint32_t push_levels = 0;
  uint32_t pull_levels = 0;
};

// A result that is used again keeps its memory, so a warm search allocates nothing.
struct BfsResult {
  std::vector<uint64_t> level_sizes;
  std::optional<uint32_t> target_distance;  // Set if the target was reached.
  bool truncated = false;
  SearchWork work;
  std::chrono::nanoseconds elapsed{};  // From the start of the search until this was ready.

  // The reached vertices, nearest first and in any order within a level, as far as BfsOutput asks
  // for them. The columns borrow from this result and from the graph.
  IdColumn vertices;
  Array<uint32_t> distances;
  IdColumn parents;

  struct Storage {
    Array<Label> labels;
    IdStorage ids;
  };
  Storage vertex_storage;
  Storage parent_storage;
};

}  // namespace hopwave
