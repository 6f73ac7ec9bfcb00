#include "tests/engine/graphs.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <string>
#include <utility>

#include "base/random.h"
#include "graph/edge_collector.h"
#include "graph/generators.h"
#include "graph/readers/read_graph.h"
#include "graph/type_collector.h"

namespace hopwave::testing {
namespace {

TestGraph FromEdgeList(const EdgeList& list, bool undirected) {
  TestGraph graph{.vertices = list.ids.size(), .undirected = undirected};
  for (const ChunkView<Edge>& chunk : list.chunks.views()) {
    graph.edges.insert(graph.edges.end(), chunk.begin(), chunk.end());
  }
  return graph;
}

void AddRandomEdges(Random& random, uint32_t count, bool skewed, TestGraph& graph) {
  const auto pick = [&] {
    uint32_t vertex = random.Below(graph.vertices);
    for (int round = 0; skewed && round < 2; ++round) vertex = random.Below(vertex + 1);
    return vertex;
  };
  for (uint32_t edge = 0; edge < count; ++edge) graph.edges.push_back({pick(), pick()});
}

}  // namespace

EdgeList TestGraph::ToEdgeList() const {
  EdgeCollector collector(0, vertices);
  for (const Edge edge : edges) collector.AddEdge(int64_t{edge.from}, int64_t{edge.to});
  EdgeList list = std::move(collector).Finish();
  list.undirected = undirected;
  for (const double weight : weights) list.weights.Append(weight);
  TypeCollector names;
  for (const char type : types) names.Add(std::string(1, type));
  std::move(names).AttachTo(list);
  return list;
}

TestGraph Chain(uint32_t length, uint32_t vertices) {
  TestGraph graph{.vertices = std::max(length, vertices)};
  for (uint32_t v = 1; v < length; ++v) graph.edges.push_back({v - 1, v});
  return graph;
}

TestGraph Star(uint32_t leaves) {
  TestGraph graph{.vertices = leaves + 1, .edges = {{leaves, 0}}};
  for (uint32_t v = 1; v <= leaves; ++v) graph.edges.push_back({0, v});
  return graph;
}

TestGraph RandomGraph(uint64_t seed, bool undirected) {
  Random random(seed);
  TestGraph graph{.vertices = 2 + random.Below(seed % 3 == 0 ? 100 : 3000),
                  .undirected = undirected};
  AddRandomEdges(random, graph.vertices + random.Below(5 * graph.vertices), seed % 2 == 0, graph);
  return graph;
}

TestGraph RandomTypedGraph(uint64_t seed, uint32_t most_vertices) {
  Random random(seed);
  TestGraph graph{.vertices = most_vertices - random.Below(most_vertices * 3 / 4),
                  .undirected = seed % 3 == 0};
  AddRandomEdges(random, graph.vertices + random.Below(3 * graph.vertices), seed % 2 == 0, graph);
  // Parallel and opposite edges, which will often differ in type.
  for (uint32_t repeat = 0; repeat < graph.vertices / 4; ++repeat) {
    const Edge edge = graph.edges[random.Below(graph.edges.size())];
    graph.edges.push_back(repeat % 2 == 0 ? edge : Edge{edge.to, edge.from});
  }
  if (seed % 5 != 0) graph.types.resize(graph.edges.size());
  for (char& type : graph.types) type = "aaabbc"[random.Below(6)];
  return graph;
}

TestGraph Generated(std::string_view spec) {
  return FromEdgeList(GenerateEdgeList(ParseGeneratorSpec(spec)), /*undirected=*/true);
}

TestGraph FromFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  std::string_view unread = bytes;
  const EdgeList list =
      ReadGraph([&] { return std::exchange(unread, {}); }, {.file_name = path.string()});
  return FromEdgeList(list, list.undirected);
}

}  // namespace hopwave::testing
