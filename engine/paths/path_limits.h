// What every search of this folder goes by, and how it hands over a path.
#pragma once

#include <limits>
#include <span>

#include "engine/traversal/arc_reader.h"
#include "engine/traversal/guide.h"
#include "engine/traversal/pairs.h"

namespace hopwave {

struct PathLimits {
  Rules rules;
  VertexUnion avoid;
  SortedVertices sources;  // The rules on vertices do not apply to these.
  Guide* guide = nullptr;

  bool Blocks(Vertex vertex) const {
    return (avoid.Holds(vertex) && !Holds(sources, vertex)) ||
           (guide != nullptr && guide->RulesOut(vertex));
  }
  bool has_hubs() const { return rules.filter.OnHost().tests_vertices(); }

  // Removes those of `items` whose vertex(item) is reached, but not passed through.
  template <typename Item>
  void RemoveHubs(Array<Item>& items, ArcReader& reader, auto vertex) const {
    if (!has_hubs()) return;
    Array<Vertex> vertices(items.size());
    std::ranges::transform(items, vertices.begin(), vertex);
    const ListedDegrees degrees{reader.Degrees(vertices, rules.direction)};
    size_t kept = 0;
    for (uint32_t i = 0; i < items.size(); ++i) {
      if (rules.filter.OnHost().StopsAt(degrees, i) && !Holds(sources, vertices[i])) continue;
      items[kept++] = items[i];
    }
    items.resize(kept);
  }
};

// Paths, end to end. Each has one more vertex than edges.
struct FoundPaths {
  Array<Vertex> vertices;
  Array<ArcName> edges;
};

// What a search says about one item.
struct PairFinding {
  ReachStatus status;
  int32_t hops = -1;
  double cost = std::numeric_limits<double>::infinity();
};

}  // namespace hopwave
