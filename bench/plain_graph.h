// The right answers to small queries, by serial searches that share no code with the engine.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/edge_list.h"

namespace hopwave::bench {

// Vertices are positions, and searches follow out-edges.
class PlainGraph {
 public:
  explicit PlainGraph(const EdgeList& edges);

  // The vertices at each distance up to `depth`. No level is empty.
  std::vector<std::vector<uint32_t>> Levels(uint32_t source, uint32_t depth = UINT32_MAX);

  // For each pair, the edges on a shortest path, or -1.
  std::vector<int32_t> Hops(std::span<const uint32_t> sources, std::span<const uint32_t> targets);

 private:
  enum End { kFromSource, kFromTarget };

  struct Rows {
    Rows(const EdgeList& edges, bool forward, bool backward);

    Array<uint64_t> offsets;
    Array<uint32_t> neighbors;
  };

  // Replaces `level` with the next. Stops at once, and returns true, if it meets the other end.
  bool Grow(End end, std::vector<uint32_t>& level);
  void Visit(End end, uint32_t vertex) { marks_[vertex] = search_ + end; }
  int32_t HopsOf(uint32_t source, uint32_t target);

  std::vector<Rows> rows_;  // Out-edges and then, unless they are the same, in-edges.
  uint32_t search_ = 0;     // It rises by 2.
  Array<uint32_t> marks_;   // By vertex: the search that last visited it, plus the end.
};

}  // namespace hopwave::bench
