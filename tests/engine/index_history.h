// Small graphs that change, and a check of all that their index says.
#pragma once

#include <gtest/gtest.h>

#include "base/random.h"
#include "engine/engine.h"
#include "engine/index/keeper.h"
#include "tests/engine/graphs.h"
#include "tests/engine/reference.h"

namespace hopwave::testing {

// Most edges lead a short way down, and some kinds have others.
class History {
 public:
  History(uint64_t seed, uint32_t vertices)
      : plain{.vertices = vertices, .undirected = seed % 7 == 6},
        random_(seed),
        upward_percent_(std::array{0, 0, 4, 30}[seed % 4]),
        span_(2 + random_.Below(vertices)) {
    const uint32_t edges = vertices * (plain.undirected ? 1 : 2 + random_.Below(5)) / 2;
    for (uint32_t i = 0; i < edges; ++i) AddOne(plain);
    plain.types.replace(0, 2, "ab");
  }

  EdgeBatch Next() {
    TestGraph gone{.vertices = plain.vertices};
    for (uint32_t count = random_.Below(3); count > 0 && plain.edges.size() > 4; --count) {
      const Edge edge = gone.edges.emplace_back(plain.edges[random_.Below(plain.edges.size())]);
      for (size_t i = plain.edges.size(); i-- > 0;) {
        const Edge one = plain.edges[i];
        if (one != edge && !(plain.undirected && one == Edge{edge.to, edge.from})) continue;
        plain.edges.erase(plain.edges.begin() + static_cast<ptrdiff_t>(i));
        plain.types.erase(i, 1);
      }
    }
    plain.vertices += random_.Below(6) == 0 ? 1 : 0;
    TestGraph added{.vertices = plain.vertices};
    for (uint32_t count = random_.Below(3); count > 0; --count) AddOne(added);
    plain.edges.insert(plain.edges.end(), added.edges.begin(), added.edges.end());
    plain.types += added.types;
    return {added.ToEdgeList(), gone.ToEdgeList()};
  }

  TestGraph plain;

 private:
  void AddOne(TestGraph& graph) {
    const uint32_t from = random_.Below(graph.vertices);
    const uint32_t to = from - std::min(from, 1 + random_.Below(span_));
    graph.edges.push_back(random_.Below(100) < upward_percent_ ? Edge{to, from} : Edge{from, to});
    graph.types += random_.Below(4) == 0 ? 'b' : 'a';
  }

  Random random_;
  uint32_t upward_percent_;
  uint32_t span_;
};

// Checks what the labels say of every pair, and returns the share that they settle.
inline double ShareProven(const Graph& graph, const TestGraph& plain) {
  const auto index = IndexKeeper::Of(graph).For(graph);
  if (!index) return 0;
  const Reference reference(plain, Direction::kOut);
  const std::span<const Vertex> vertices = graph.topology().vertices();
  double settled = 0;
  for (uint32_t from = 0; from < plain.vertices; ++from) {
    const std::vector<uint32_t> distances = reference.Bfs({{from}}).distances;
    for (uint32_t to = 0; to < plain.vertices; ++to) {
      const Verdict verdict = index->Read(
          [&](const ReachLabels& labels) { return labels.Judge(vertices[from], vertices[to]); });
      if (verdict == Verdict::kOpen) continue;
      ++settled;
      if (verdict == (distances[to] != kUnreached ? Verdict::kYes : Verdict::kNo)) continue;
      ADD_FAILURE() << "the labels are wrong about " << from << " > " << to;
      return 0;
    }
  }
  return settled / plain.vertices / plain.vertices;
}

}  // namespace hopwave::testing
