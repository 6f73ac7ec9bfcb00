#include "tests/engine/reference.h"

#include <algorithm>
#include <utility>

namespace hopwave::testing {

Reference::Reference(const TestGraph& graph, Direction direction, Rules rules)
    : undirected_(graph.undirected),
      forward_(undirected_ || direction != Direction::kIn),
      backward_(undirected_ || direction != Direction::kOut),
      rules_(std::move(rules)),
      avoided_(rules_.avoid.begin(), rules_.avoid.end()),
      rows_(graph.vertices),
      out_degrees_(graph.vertices) {
  for (size_t i = 0; i < graph.edges.size(); ++i) {
    const auto [from, to] = graph.edges[i];
    stored_.push_back({from, to, graph.types.empty() ? kUntyped : graph.types.at(i)});
  }
  stored_ = Normalized(std::move(stored_));
  if (undirected_) stored_.erase(std::unique(stored_.begin(), stored_.end()), stored_.end());

  for (const auto [from, to, type] : stored_) {
    ++out_degrees_[from];
    if (undirected_ && from != to) ++out_degrees_[to];
    if (forward_) rows_[from].push_back({from, to, type});
    if (backward_ && !(undirected_ && from == to)) rows_[to].push_back({to, from, type});
  }
  for (std::vector<TypedEdge>& row : rows_) std::ranges::sort(row);
}

bool Reference::Allows(char type) const {
  return rules_.types.empty() || rules_.types.find(type) != std::string::npos;
}

bool Reference::IsHub(uint32_t vertex) const {
  return rules_.max_degree && Degree(vertex) > *rules_.max_degree;
}

Answer Reference::Bfs(const Query& query) const {
  Answer answer{.distances = std::vector<uint32_t>(vertices(), kUnreached),
                .passed = std::vector<bool>(vertices())};
  uint64_t room = query.max_results.value_or(UINT64_MAX);
  std::set<uint32_t> level(query.sources.begin(), query.sources.end());
  for (uint32_t depth = 0; !level.empty(); ++depth) {
    for (const uint32_t vertex : level) answer.distances.at(vertex) = depth;
    if (query.target && level.contains(*query.target)) answer.target_distance = depth;
    if (room > 0) answer.level_sizes.push_back(std::min<uint64_t>(level.size(), room));
    answer.truncated = level.size() > room;
    if (answer.truncated || answer.target_distance || depth == query.max_depth) break;
    room -= level.size();

    if (depth > 0) std::erase_if(level, [&](uint32_t vertex) { return IsHub(vertex); });
    uint64_t degree_sum = 0;
    for (const uint32_t vertex : level) degree_sum += Degree(vertex);
    answer.truncated = query.max_edges && answer.edges + degree_sum > *query.max_edges;
    if (answer.truncated) break;

    answer.edges += degree_sum;
    for (const uint32_t vertex : std::exchange(level, {})) {
      answer.passed[vertex] = true;
      for (const TypedEdge& step : rows_[vertex]) {
        if (answer.distances[step.to] != kUnreached) continue;
        if (Allows(step.type) && !avoided_.contains(step.to)) level.insert(step.to);
      }
    }
  }
  return answer;
}

Expansion Reference::Expand(const std::vector<uint32_t>& frontier) const {
  std::set<uint32_t> found;
  uint64_t degree_sum = 0;
  for (const uint32_t vertex : frontier) {
    for (const TypedEdge& step : rows_[vertex]) found.insert(step.to);
    degree_sum += Degree(vertex);
  }
  return {{found.begin(), found.end()}, degree_sum};
}

std::optional<uint32_t> Reference::Hops(const Item& item, std::optional<uint32_t> max_depth) const {
  const Answer answer = Bfs({.sources = item.sources, .max_depth = max_depth});
  uint32_t hops = kUnreached;
  for (const uint32_t target : item.targets) hops = std::min(hops, answer.distances.at(target));
  return hops == kUnreached ? std::nullopt : std::optional(hops);
}

std::vector<TypedEdge> Reference::Edges(Subgraph subgraph, const Answer& answer,
                                        const std::vector<bool>& kept) const {
  std::vector<TypedEdge> edges;
  if (subgraph == Subgraph::kNone) return edges;
  for (const TypedEdge& edge : stored_) {
    if (!Allows(edge.type) || !kept[edge.from] || !kept[edge.to]) continue;
    const bool followed =
        (forward_ && answer.passed[edge.from]) || (backward_ && answer.passed[edge.to]);
    if (followed || subgraph == Subgraph::kInduced) edges.push_back(edge);
  }
  return edges;
}

std::vector<TypedEdge> Reference::Normalized(std::vector<TypedEdge> edges) const {
  for (TypedEdge& edge : edges) {
    if (undirected_ && edge.from > edge.to) std::swap(edge.from, edge.to);
  }
  std::ranges::sort(edges);
  return edges;
}

bool Reference::IsParent(const Answer& answer, uint32_t parent, uint32_t vertex) const {
  if (answer.distances.at(vertex) == 0) return parent == vertex;
  if (answer.distances.at(parent) != answer.distances[vertex] - 1) return false;
  return answer.passed[parent] &&
         std::ranges::any_of(std::ranges::equal_range(rows_[parent], vertex, {}, &TypedEdge::to),
                             [&](const TypedEdge& step) { return Allows(step.type); });
}

bool Reference::IsStep(const TypedEdge& step, bool from_source) const {
  return std::ranges::binary_search(rows_.at(step.from), step) && Allows(step.type) &&
         !avoided_.contains(step.to) && (from_source || !IsHub(step.from));
}

}  // namespace hopwave::testing
