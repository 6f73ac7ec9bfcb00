#include "tests/engine/loaded.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tests/engine/faults.h"

namespace hopwave::testing {

Loaded::Loaded(Engine& engine, TestGraph plain)
    : engine_(engine), plain_(std::move(plain)), graph_(engine.Load("test", plain_.ToEdgeList())) {}

Loaded::Loaded(Engine& engine, TestGraph plain, std::shared_ptr<const Graph> graph)
    : engine_(engine), plain_(std::move(plain)), graph_(std::move(graph)) {}

// A third of the ids stay as they are, and two sets hold the rest. No set can hold an unknown id.
Selection Loaded::Select(std::span<const uint32_t> ids, bool stored_sets) {
  if (!stored_sets || std::ranges::any_of(ids, [&](auto id) { return id >= plain_.vertices; })) {
    return {ids};
  }
  const size_t third = ids.size() / 3;
  Selection selection{ids.first(third)};
  for (const auto part : {ids.subspan(third, third), ids.subspan(2 * third)}) {
    Array<Vertex> vertices;
    graph_->Find(part, vertices);
    selection.sets.push_back(fmt::format("set{}", ++sets_stored_));
    graph_ = engine_.catalog()
                 .PutVertexSet(*graph_, selection.sets.back(), VertexSet(std::move(vertices)))
                 .graph;
  }
  return selection;
}

Filter Loaded::FilterOf(const Rules& rules, bool stored_sets) {
  Selection avoid = Select(rules.avoid, stored_sets);
  Filter filter{
      .avoid = avoid.ids, .avoid_sets = std::move(avoid.sets), .max_degree = rules.max_degree};
  for (const char type : rules.types) filter.edge_types.emplace_back(1, type);
  return filter;
}

BfsQuery Loaded::Translate(const Query& query) {
  BfsQuery asked{.sources = std::span(query.sources),
                 .max_depth = query.max_depth,
                 .direction = query.direction,
                 .output = query.output,
                 .max_edges = query.max_edges,
                 .filter = FilterOf(query.rules, query.stored_sets),
                 .max_results = query.max_results,
                 .subgraph = query.subgraph};
  if (query.target) asked.target = int64_t{*query.target};
  return asked;
}

const BfsResult& Loaded::Bfs(const Query& query, Checkpoint checkpoint) {
  BfsQuery asked = Translate(query);
  Selection sources = Select(query.sources, query.stored_sets);
  asked.sources = sources.ids;
  asked.source_sets = std::move(sources.sets);
  hopwave::Bfs(*graph_, asked, search_, checkpoint);
  return search_;
}

const ReachResult& Loaded::Reach(const Items& query, Checkpoint checkpoint) {
  ReachQuery asked{.direction = query.direction,
                   .filter = FilterOf(query.rules, query.stored_sets),
                   .max_depth = query.max_depth,
                   .max_edges = query.max_edges,
                   .paths = query.paths};
  std::vector<uint32_t> sources;
  std::vector<uint32_t> targets;
  for (const Item& item : query.items) {
    if (asked.set_pairs.empty() && item.sources.size() == 1 && item.targets.size() == 1) {
      sources.push_back(item.sources.front());
      targets.push_back(item.targets.front());
    } else {
      asked.set_pairs.push_back(
          {Select(item.sources, query.stored_sets), Select(item.targets, query.stored_sets)});
    }
  }
  asked.sources = std::span<const uint32_t>(sources);
  asked.targets = std::span<const uint32_t>(targets);
  hopwave::Reach(*graph_, asked, reach_, checkpoint);
  return reach_;
}

void Loaded::BfsBatch(const Query& query, BatchSink sink, Checkpoint checkpoint) {
  batch_work_.clear();
  const auto note = [&](size_t item, const BfsResult* result) {
    if (result != nullptr) batch_work_.push_back(result->work);
    sink(item, result);
  };
  const BfsQuery asked = Translate(query);
  hopwave::BfsBatch(*graph_, asked, note, checkpoint);
}

std::vector<uint32_t> Loaded::Distances(const Query& query) {
  return DistancesOf(Bfs(query), plain_.vertices);
}

std::vector<TypedEdge> Loaded::Edges(const Query& query) {
  return Reference(plain_, query.direction).Normalized(EdgesOf(Bfs(query), graph_->info()));
}

Expansion Loaded::Expand(const std::vector<uint32_t>& frontier) {
  std::vector<uint32_t> bits((plain_.vertices + 31) / 32);
  for (const uint32_t vertex : frontier) bits[vertex / 32] |= 1U << vertex % 32;
  Array<uint32_t> found;
  Expansion expansion{.degree_sum = hopwave::ExpandFrontier(*graph_, bits, found)};
  for (uint32_t vertex = 0; vertex < found.size() * 32; ++vertex) {
    if ((found[vertex / 32] >> vertex % 32 & 1) != 0) expansion.neighbors.push_back(vertex);
  }
  return expansion;
}

std::string Loaded::FaultIn(const Query& query) {
  const Reference reference(plain_, query.direction, query.rules);
  return testing::FaultIn(Bfs(query), query, reference, graph_->info());
}

std::string Loaded::FaultInReach(const Items& query) {
  const Reference reference(plain_, query.direction, query.rules);
  return testing::FaultIn(Reach(query), query, reference, graph_->info());
}

std::string Loaded::FaultInBatch(const Query& query) {
  const Reference reference(plain_, query.direction, query.rules);
  std::vector<std::string> faults(query.sources.size(), "no answer");
  std::vector<int> answers(query.sources.size());
  BfsBatch(query, [&](size_t item, const BfsResult* result) {
    Query single = query;
    single.sources = {query.sources.at(item)};
    if (++answers[item] > 1) {
      faults[item] = "two answers";
    } else if ((result == nullptr) != (query.sources[item] >= plain_.vertices)) {
      faults[item] = "a known source is taken for an unknown one, or the reverse";
    } else {
      faults[item] =
          result == nullptr ? "" : testing::FaultIn(*result, single, reference, graph_->info());
    }
  });
  for (size_t item = 0; item < faults.size(); ++item) {
    if (!faults[item].empty()) {
      return fmt::format("item {}, from {}: {}", item, query.sources[item], faults[item]);
    }
  }
  return "";
}

}  // namespace hopwave::testing
