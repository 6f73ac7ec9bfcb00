// A graph as it was read, before it is sharded.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/memory.h"
#include "graph/id_map.h"

namespace hopwave {

struct Edge {
  uint32_t from;
  uint32_t to;

  bool operator==(const Edge&) const = default;
};

inline constexpr size_t kMaxTypeNameBytes = 256;

// Edges are held, handed to ranks and freed in chunks of at most this many.
inline constexpr size_t kEdgesPerChunk = size_t{1} << 18;

template <typename T>
using Chunks = std::vector<Array<T>>;

struct EdgeList {
  IdMap ids;
  Chunks<Edge> chunks;      // In input order. The ends are positions in `ids`.
  Chunks<double> weights;   // One for each edge, or none at all.
  bool undirected = false;  // The input says so itself, as a symmetric matrix does.
  bool skew = false;        // And the reverse of an edge has the opposite weight.

  Chunks<EdgeType> types;               // One for each edge, or none at all.
  std::vector<std::string> type_names;  // Distinct, and empty if there are no types.
};

template <typename T>
uint64_t CountOf(const Chunks<T>& chunks) {
  uint64_t count = 0;
  for (const Array<T>& chunk : chunks) count += chunk.size();
  return count;
}

// Adds an edge, weight or type to the last chunk, or to a new one. Only a small graph's chunk grows
// by steps.
template <typename T>
void AppendTo(Chunks<T>& chunks, T entry) {
  if (chunks.empty() || chunks.back().size() == kEdgesPerChunk) [[unlikely]] {
    const size_t room = chunks.empty() ? 1 : kEdgesPerChunk;
    chunks.emplace_back().reserve(room);
  }
  chunks.back().push_back(entry);
}

}  // namespace hopwave
