// A graph as it was read, before it is sharded.
#pragma once

#include <cstdint>
#include <vector>

#include "base/memory.h"
#include "graph/id_map.h"

namespace hopwave {

struct Edge {
  uint32_t from;
  uint32_t to;

  bool operator==(const Edge&) const = default;
};

// Edges are held, handed to ranks and freed in chunks of at most this many.
inline constexpr size_t kEdgesPerChunk = size_t{1} << 18;

struct EdgeList {
  IdMap ids;
  std::vector<Array<Edge>> chunks;  // In input order. The ends are positions in `ids`.
  bool undirected = false;          // The input says so itself, as a symmetric matrix does.
};

// Adds an edge to the last chunk, or to a new one. Only a small graph's chunk grows by steps.
inline void AppendEdge(std::vector<Array<Edge>>& chunks, Edge edge) {
  if (chunks.empty() || chunks.back().size() == kEdgesPerChunk) [[unlikely]] {
    const size_t room = chunks.empty() ? 1 : kEdgesPerChunk;
    chunks.emplace_back().reserve(room);
  }
  chunks.back().push_back(edge);
}

}  // namespace hopwave
