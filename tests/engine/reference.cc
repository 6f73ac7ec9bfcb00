#include "tests/engine/reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/random.h"

namespace hopwave::testing {
namespace {

std::span<const uint32_t> Ids(const IdColumn& column) {
  return std::get<std::span<const uint32_t>>(column);
}

std::vector<uint32_t> DistancesOf(const BfsResult& result, uint32_t vertices) {
  std::vector<uint32_t> distances(vertices, kUnreached);
  for (size_t i = 0; i < result.distances.size(); ++i) {
    distances.at(Ids(result.vertices)[i]) = result.distances[i];
  }
  return distances;
}

}  // namespace

Reference::Reference(const TestGraph& graph, Direction direction) : neighbors_(graph.vertices) {
  for (const Edge edge : graph.edges) {
    if (graph.undirected || direction != Direction::kIn) neighbors_[edge.from].push_back(edge.to);
    if (graph.undirected || direction != Direction::kOut) neighbors_[edge.to].push_back(edge.from);
  }
  for (std::vector<uint32_t>& row : neighbors_) {
    std::ranges::sort(row);
    if (graph.undirected) row.erase(std::unique(row.begin(), row.end()), row.end());
  }
}

Answer Reference::Bfs(const Query& query) const {
  Answer answer{.distances = std::vector<uint32_t>(neighbors_.size(), kUnreached)};
  std::set<uint32_t> level(query.sources.begin(), query.sources.end());
  for (uint32_t depth = 0; !level.empty(); ++depth) {
    uint64_t degree_sum = 0;
    for (const uint32_t vertex : level) {
      answer.distances[vertex] = depth;
      degree_sum += neighbors_[vertex].size();
    }
    answer.level_sizes.push_back(level.size());
    if (query.target && level.contains(*query.target)) answer.target_distance = depth;
    if (answer.target_distance || depth == query.max_depth) break;
    answer.truncated = query.max_edges && answer.edges + degree_sum > *query.max_edges;
    if (answer.truncated) break;

    answer.edges += degree_sum;
    for (const uint32_t vertex : std::exchange(level, {})) {
      for (const uint32_t neighbor : neighbors_[vertex]) {
        if (answer.distances[neighbor] == kUnreached) level.insert(neighbor);
      }
    }
  }
  return answer;
}

Expansion Reference::Expand(const std::vector<uint32_t>& frontier) const {
  std::set<uint32_t> found;
  uint64_t degree_sum = 0;
  for (const uint32_t vertex : frontier) {
    found.insert(neighbors_[vertex].begin(), neighbors_[vertex].end());
    degree_sum += neighbors_[vertex].size();
  }
  return {{found.begin(), found.end()}, degree_sum};
}

bool Reference::IsParent(const Answer& answer, uint32_t parent, uint32_t vertex) const {
  if (answer.distances.at(vertex) == 0) return parent == vertex;
  return answer.distances.at(parent) == answer.distances[vertex] - 1 &&
         std::ranges::binary_search(neighbors_[parent], vertex);
}

Loaded::Loaded(Engine& engine, TestGraph plain)
    : engine_(engine), plain_(std::move(plain)), graph_(engine.Load("test", plain_.ToEdgeList())) {}

const BfsResult& Loaded::Bfs(const Query& query, Checkpoint checkpoint) {
  BfsQuery asked{.sources = std::span(query.sources),
                 .direction = query.direction,
                 .output = query.output,
                 .max_depth = query.max_depth,
                 .max_edges = query.max_edges};
  if (query.target) asked.target = int64_t{*query.target};
  engine_.Bfs(*graph_, asked, result_, checkpoint);
  return result_;
}

std::vector<uint32_t> Loaded::Distances(const Query& query) {
  return DistancesOf(Bfs(query), plain_.vertices);
}

Expansion Loaded::Expand(const std::vector<uint32_t>& frontier) {
  std::vector<uint32_t> bits((plain_.vertices + 31) / 32);
  for (const uint32_t vertex : frontier) bits[vertex / 32] |= 1U << vertex % 32;
  Array<uint32_t> found;
  Expansion expansion{.degree_sum = engine_.ExpandFrontier(*graph_, bits, found)};
  for (uint32_t vertex = 0; vertex < found.size() * 32; ++vertex) {
    if ((found[vertex / 32] >> vertex % 32 & 1) != 0) expansion.neighbors.push_back(vertex);
  }
  return expansion;
}

std::string Loaded::FaultIn(const Query& query) {
  const Reference reference(plain_, query.direction);
  const Answer right = reference.Bfs(query);
  const BfsResult& result = Bfs(query);
  if (result.level_sizes != right.level_sizes) {
    return fmt::format("levels {}, not {}", fmt::join(result.level_sizes, " "),
                       fmt::join(right.level_sizes, " "));
  }
  if (result.target_distance != right.target_distance) return "the target's distance is wrong";
  if (result.truncated != right.truncated) return "`truncated` is wrong";
  if (result.work.edges != right.edges) return "the degree sums are wrong";

  const size_t reached = plain_.vertices - std::ranges::count(right.distances, kUnreached);
  const size_t listed = query.output == BfsOutput::kLevelSizes ? 0 : reached;
  if (SizeOf(result.vertices) != listed || result.distances.size() != listed ||
      SizeOf(result.parents) != (query.output == BfsOutput::kParents ? listed : 0)) {
    return "a column has the wrong length";
  }
  if (listed > 0 && DistancesOf(result, plain_.vertices) != right.distances) {
    return "the distances are wrong";
  }
  if (!std::ranges::is_sorted(result.distances)) return "the vertices are not nearest first";
  for (size_t i = 0; i < SizeOf(result.parents); ++i) {
    if (!reference.IsParent(right, Ids(result.parents)[i], Ids(result.vertices)[i])) {
      return fmt::format("{} is no parent of {}", Ids(result.parents)[i], Ids(result.vertices)[i]);
    }
  }
  return "";
}

Query RandomQuery(uint64_t seed, const TestGraph& graph) {
  Random random(~seed);
  Query query{.sources = std::vector<uint32_t>(random.Below(3) == 0 ? 1 + random.Below(40) : 1),
              .direction = static_cast<Direction>(seed % 3),
              .output = static_cast<BfsOutput>(std::min(random.Below(4), 2U))};
  for (uint32_t& source : query.sources) source = random.Below(graph.vertices);
  if (random.Below(4) == 0) query.max_depth = random.Below(5);
  if (random.Below(4) == 0) query.target = random.Below(graph.vertices);
  if (random.Below(4) == 0) query.max_edges = random.Below(graph.edges.size());
  return query;
}

}  // namespace hopwave::testing
