// Graphs for tests, as plain lists of edges between the ids 0, 1, 2, ...
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "graph/edge_list.h"

namespace hopwave::testing {

struct TestGraph {
  uint32_t vertices = 0;
  std::vector<Edge> edges;
  bool undirected = false;
  std::vector<double> weights;  // One for each edge, or none.
  std::string types;            // Likewise. Each letter is the name of a type.

  EdgeList ToEdgeList() const;
};

// 0 > 1 > ... > length - 1, among `vertices` or else no others.
TestGraph Chain(uint32_t length, uint32_t vertices = 0);

// 0 has an edge to every leaf, and the last leaf has one back.
TestGraph Star(uint32_t leaves);

// Of a random size, density and skew, with loops, repeats and isolated vertices.
TestGraph RandomGraph(uint64_t seed, bool undirected);

// The same but of at most `most_vertices`, sometimes undirected, and mostly with edge types.
TestGraph RandomTypedGraph(uint64_t seed, uint32_t most_vertices);

// Undirected, from a generator such as "kronecker:12".
TestGraph Generated(std::string_view spec);

// With positions for ids.
TestGraph FromFile(const std::filesystem::path& path);

}  // namespace hopwave::testing
