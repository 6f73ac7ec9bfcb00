#include <fmt/format.h>

#include <cmath>
#include <queue>

#include "bench/benchmarks.h"
#include "bench/plain_graph.h"
#include "bench/samples.h"
#include "engine/paths/paths.h"

namespace hopwave::bench {
namespace {

constexpr uint32_t kMostValue = 255;
constexpr int64_t kLeastPassing = 128;

// Dijkstra's search, which shares no code with the engine.
class PlainCosts {
 public:
  explicit PlainCosts(const EdgeList& edges) : rows_(edges.ids.size()) {
    for (size_t chunk = 0; chunk < edges.chunks.size(); ++chunk) {
      const ChunkView<Cell> costs = edges.edge_columns.back().cells[chunk];
      for (size_t i = 0; const auto [from, to] : edges.chunks[chunk]) {
        const auto cost = static_cast<uint32_t>(costs[i++]);
        rows_[from].push_back({cost, to});
        if (edges.undirected) rows_[to].push_back({cost, from});
      }
    }
  }

  // By position.
  std::vector<double> From(uint32_t source) const {
    std::vector<double> least(rows_.size(), INFINITY);
    using Waiting = std::pair<double, uint32_t>;
    std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting;
    least[source] = 0;
    for (waiting.emplace(0, source); !waiting.empty();) {
      const auto [so_far, from] = waiting.top();
      waiting.pop();
      if (so_far > least[from]) continue;
      for (const auto [cost, to] : rows_[from]) {
        if (so_far + cost < least[to]) waiting.emplace(least[to] = so_far + cost, to);
      }
    }
    return least;
  }

 private:
  struct Arc {
    uint32_t cost;
    uint32_t to;
  };
  std::vector<std::vector<Arc>> rows_;
};

// Gives each edge a value, and returns those that pass the condition.
EdgeList AddValues(EdgeList& edges, Random& random) {
  EdgeList passing{.ids = edges.ids, .undirected = edges.undirected};
  ColumnCollector values({"value", ColumnKind::kInt64}, nullptr);
  for (const ChunkView<Edge>& chunk : edges.chunks.views()) {
    for (const Edge edge : chunk) {
      const int64_t value = 1 + random.Below(kMostValue);
      values.AddInteger(ColumnKind::kInt64, value);
      if (value >= kLeastPassing) passing.chunks.Append(edge);
    }
  }
  edges.edge_columns.push_back(std::move(values).Finish());
  return passing;
}

void CheckCosts(const IdMap& ids, const CheapestResult& found, std::span<const double> right) {
  IdStorage storage;
  const IdColumn reached = ids.Resolve(found.vertices, storage);
  std::vector<double> costs(right.size(), INFINITY);
  for (size_t i = 0; i < found.costs.size(); ++i) {
    costs[IndexOf(ids.Find(IdAt(reached, i)).value())] = found.costs[i];
  }
  Require(std::ranges::equal(costs, right), "the costs differ from Dijkstra's");
}

}  // namespace

void Run(const ValuesBenchmark& benchmark) {
  EdgeList edges = ReadEdges(benchmark.graph);
  Random random(benchmark.graph.seed);
  PlainGraph passing(AddValues(edges, random));
  const PlainCosts plain(edges);
  Subject subject(benchmark.engine, std::move(edges));
  subject.Introduce(benchmark.graph.name);

  std::vector<double> searching;
  std::vector<double> costing;
  BfsResult result;
  for (const uint32_t root : subject.ChooseRoots(benchmark.roots, benchmark.graph.seed)) {
    const IdList source(subject.ids(), {&root, 1});
    const Condition half{"value", Comparison::kAtLeast, {kLeastPassing}};
    Bfs(subject.graph(), {.sources = source.all(), .filter = {.where = {half}}}, result);
    searching.push_back(Seconds(result.elapsed));
    Require(std::ranges::equal(result.level_sizes, passing.Levels(root), {}, {}, std::ranges::size),
            "the levels differ from those of the edges that pass");

    CheapestQuery query{.sources = {source.all()}, .cost = "value", .max_cost = 0};
    Cheapest(subject.graph(), query);  // The first call surveys the column.
    query.max_cost.reset();
    const CheapestResult found = Cheapest(subject.graph(), query);
    costing.push_back(Seconds(found.elapsed));
    CheckCosts(subject.ids(), found, plain.From(root));
  }
  fmt::print("{} roots verified: a search under a condition {:.2f} ms, cheapest costs {:.2f} ms\n",
             searching.size(), Median(searching) * 1e3, Median(costing) * 1e3);
}

}  // namespace hopwave::bench
