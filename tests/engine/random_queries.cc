#include "tests/engine/random_queries.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/random.h"

namespace hopwave::testing {
namespace {

bool OneIn(uint32_t times, Random& random) { return random.Below(times) == 0; }

std::vector<uint32_t> RandomIds(Random& random, uint32_t count, const TestGraph& graph) {
  std::vector<uint32_t> ids(count);
  for (uint32_t& id : ids) id = random.Below(graph.vertices);
  return ids;
}

Rules RandomRules(Random& random, const TestGraph& graph) {
  Rules rules;
  if (!graph.types.empty() && OneIn(2, random)) {
    rules.types.resize(1 + random.Below(3));
    for (char& type : rules.types) type = graph.types[random.Below(graph.types.size())];
  }
  if (OneIn(2, random)) {
    rules.avoid = RandomIds(random, 1 + random.Below(1 + graph.vertices / 5), graph);
    if (OneIn(4, random)) rules.avoid.push_back(graph.vertices);
  }
  if (OneIn(2, random)) rules.max_degree = random.Below(12);
  return rules;
}

}  // namespace

Query RandomQuery(uint64_t seed, const TestGraph& graph) {
  Random random(~seed);
  const uint32_t sources = OneIn(3, random) ? 1 + random.Below(40) : 1;
  Query query{.direction = static_cast<Direction>(seed % 3),
              .output = static_cast<BfsOutput>(std::min(random.Below(4), 2U))};
  query.sources = RandomIds(random, sources, graph);
  if (OneIn(4, random)) query.max_depth = random.Below(5);
  if (OneIn(4, random)) query.target = random.Below(graph.vertices);
  if (OneIn(4, random)) query.max_edges = random.Below(graph.edges.size());
  return query;
}

Query RandomFilteredQuery(uint64_t seed, const TestGraph& graph) {
  Query query = RandomQuery(seed, graph);
  Random random(Mix(seed));
  // The end of an edge has somewhere to go, and in a skewed graph is often a hub.
  const Edge edge = graph.edges[random.Below(graph.edges.size())];
  query.sources.front() = query.direction == Direction::kIn ? edge.to : edge.from;
  query.rules = RandomRules(random, graph);
  if (OneIn(6, random)) query.rules.avoid.push_back(query.sources.front());
  if (OneIn(4, random)) query.max_results = random.Below(graph.vertices);
  query.subgraph = static_cast<Subgraph>(random.Below(3));
  query.stored_sets = OneIn(3, random);
  return query;
}

Query RandomBatch(uint64_t seed, const TestGraph& graph, uint32_t count) {
  Query query = RandomFilteredQuery(seed, graph);
  Random random(Mix(~seed));
  query.sources = RandomIds(random, count, graph);
  query.sources[random.Below(count)] = query.sources.front();
  query.sources[random.Below(count)] = graph.vertices;
  if (!OneIn(4, random)) {
    query.output = OneIn(3, random) ? BfsOutput::kLevelSizes : BfsOutput::kDistances;
    query.subgraph = Subgraph::kNone;
    query.target.reset();
    query.max_edges.reset();
    query.max_results.reset();
  }
  return query;
}

Items RandomItems(uint64_t seed, const TestGraph& graph, uint32_t pairs, uint32_t set_pairs) {
  Random random(~seed);
  Items query{.direction = static_cast<Direction>(seed % 3),
              .rules = RandomRules(random, graph),
              .paths = !OneIn(4, random),
              .stored_sets = OneIn(2, random)};
  if (OneIn(4, random)) query.max_depth = random.Below(6);
  if (OneIn(4, random)) query.max_edges = random.Below(1 + graph.edges.size() / 4);

  const Reference reference(graph, query.direction, query.rules);
  for (uint32_t i = 0; i < pairs + set_pairs; ++i) {
    // A side that is far larger than the other is searched in another way.
    const auto size = [&] { return i < pairs ? 1 : random.Below(OneIn(5, random) ? 120 : 7); };
    Item item{RandomIds(random, size(), graph), RandomIds(random, size(), graph)};
    if (!item.targets.empty() && OneIn(2, random)) {
      // Under filters few random targets are reachable, so this is the farthest one that is.
      const std::vector<uint32_t> distances = reference.Bfs({item.sources}).distances;
      const auto rank = [](uint32_t distance) { return distance == kUnreached ? 0 : distance; };
      item.targets.front() = std::ranges::max_element(distances, {}, rank) - distances.begin();
    }
    std::vector<uint32_t>& side = OneIn(2, random) ? item.sources : item.targets;
    if (!side.empty() && OneIn(12, random)) side.back() = graph.vertices;
    query.items.push_back(std::move(item));
  }
  return query;
}

}  // namespace hopwave::testing
