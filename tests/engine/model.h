// Graphs with types and weights as plain lists of named edges, and what a batch does to such a
// list.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "base/random.h"
#include "engine/engine.h"

namespace hopwave::testing {

struct NamedEdge {
  std::string from;
  std::string to;
  std::string type;   // Empty in a list with no types.
  double weight = 0;  // 0 in a list with no weights.

  bool operator==(const NamedEdge&) const = default;
};
using NamedEdges = std::vector<NamedEdge>;

std::ostream& operator<<(std::ostream& out, const NamedEdge& edge);

EdgeList ListOf(const NamedEdges& edges);

struct Model {
  // Returns the counts of a BatchResult, in its order.
  std::vector<uint64_t> Apply(const NamedEdges& add, const NamedEdges& remove);

  // As ArcsIn() is to list them.
  NamedEdges Arcs(Side side) const;

  bool undirected = false;
  bool deduplicated = false;
  bool skew = false;
  NamedEdges edges;
  std::vector<std::string> vertices;
};

// What the ranks hold on one side, sorted by ends and type. Repeats stay in the ranks' order.
NamedEdges ArcsIn(const Graph& graph, Side side);

// Among `vertices` ids that start with `prefix`, with hubs, loops and repeats.
NamedEdges RandomEdges(Random& random, size_t count, uint32_t vertices, const std::string& prefix,
                       bool typed, bool weighted);

// Stores these ids as a vertex set.
void PutSet(Catalog& catalog, const Graph& graph, const std::string& name,
            const std::vector<std::string>& ids);

// A stored set's ids, in public order.
std::vector<std::string> MembersOf(const Graph& graph, const std::string& name);

// Every graph's version, ids, edges, features and vertex sets, one to a line.
std::string Summary(Engine& engine);

}  // namespace hopwave::testing
