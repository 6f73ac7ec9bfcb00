#include "tests/engine/faults.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace hopwave::testing {
namespace {

char LetterAt(const Array<EdgeType>& types, size_t index, const GraphInfo& info) {
  return info.type_names.empty() ? kUntyped : info.type_names.at(types.at(index)).at(0);
}

bool Contains(std::span<const uint32_t> ids, uint32_t id) {
  return std::ranges::find(ids, id) != ids.end();
}

std::string FaultInVertices(const BfsResult& result, const Query& query, const Reference& reference,
                            const Answer& right) {
  const bool unlisted = query.output == BfsOutput::kLevelSizes && query.subgraph == Subgraph::kNone;
  const size_t listed =
      unlisted ? 0 : std::reduce(right.level_sizes.begin(), right.level_sizes.end());
  if (SizeOf(result.vertices) != listed || result.distances.size() != listed ||
      SizeOf(result.parents) != (query.output == BfsOutput::kParents ? listed : 0)) {
    return "a column has the wrong length";
  }
  if (!std::ranges::is_sorted(result.distances)) return "the vertices are not nearest first";

  std::vector<bool> seen(reference.vertices());
  std::vector<uint64_t> level_sizes(right.level_sizes.size());
  for (size_t i = 0; i < listed; ++i) {
    const uint32_t vertex = Ids(result.vertices)[i];
    if (seen.at(vertex)) return fmt::format("{} is listed twice", vertex);
    seen[vertex] = true;
    const uint32_t distance = result.distances[i];
    if (distance != right.distances[vertex] || distance >= level_sizes.size()) {
      return fmt::format("{} is at {}, not {}", vertex, distance, right.distances[vertex]);
    }
    ++level_sizes[distance];
  }
  if (!unlisted && level_sizes != right.level_sizes) return "a near vertex gave way to a far one";

  for (size_t i = 0; i < SizeOf(result.parents); ++i) {
    if (!reference.IsParent(right, Ids(result.parents)[i], Ids(result.vertices)[i])) {
      return fmt::format("{} is no parent of {}", Ids(result.parents)[i], Ids(result.vertices)[i]);
    }
  }
  return "";
}

// Also judges `truncated`, which a cut in the edges alone sets.
std::string FaultInEdges(const BfsResult& result, const Query& query, const Reference& reference,
                         const Answer& right, const GraphInfo& info) {
  const size_t count = SizeOf(result.edge_sources);
  if (SizeOf(result.edge_targets) != count ||
      result.edge_types.size() != (info.type_names.empty() ? 0 : count)) {
    return "the columns of edges differ in length";
  }
  std::vector<bool> kept(reference.vertices());
  uint64_t degree_sum = 0;
  for (const uint32_t vertex : Ids(result.vertices)) {
    kept[vertex] = true;
    degree_sum += reference.OutDegree(vertex);
  }
  const std::vector<TypedEdge> all = reference.Edges(query.subgraph, right, kept);
  if (!std::ranges::includes(all, reference.Normalized(EdgesOf(result, info)))) {
    return "an edge is not of the subgraph, or comes too often";
  }

  const size_t most = std::min<uint64_t>(all.size(), query.max_results.value_or(UINT64_MAX));
  const bool over_budget =
      query.subgraph == Subgraph::kInduced && degree_sum > query.max_edges.value_or(UINT64_MAX);
  if (count > most || (count < most && !over_budget)) {
    return fmt::format("{} edges, not {}", count, most);
  }
  const bool cut = right.truncated || count < all.size();
  if (cut && !result.truncated) return "it is cut short, and does not say so";
  if (!cut && !over_budget && result.truncated) return "it is whole, and says it is truncated";
  return "";
}

std::string FaultInStatus(ReachStatus status, int32_t hops, const Item& item, const Items& query,
                          const Reference& reference, const GraphInfo& info) {
  const auto unknown = [&](uint32_t id) { return id >= reference.vertices(); };
  ReachStatus right_status = ReachStatus::kUnknownVertex;
  int32_t right_hops = -1;
  if (std::ranges::none_of(item.sources, unknown) && std::ranges::none_of(item.targets, unknown)) {
    // Each end reads an arc at most twice, so a larger budget cannot run out.
    const bool may_run_out = query.max_edges && *query.max_edges < 4 * info.arcs;
    if (may_run_out && status == ReachStatus::kTruncated) {
      right_status = status;
    } else if (const std::optional<uint32_t> found = reference.Hops(item, query.max_depth)) {
      right_status = ReachStatus::kReachable;
      right_hops = static_cast<int32_t>(*found);
    } else {
      right_status = query.max_depth ? ReachStatus::kNotWithinDepth : ReachStatus::kUnreachable;
    }
  }
  if (status == right_status && hops == right_hops) return "";
  return fmt::format("status {} and {} hops, not {} and {}", static_cast<int>(status), hops,
                     static_cast<int>(right_status), right_hops);
}

std::string FaultInPath(std::span<const uint32_t> path, const std::string& types, const Item& item,
                        const Reference& reference) {
  bool right = Contains(item.sources, path.front()) && Contains(item.targets, path.back());
  for (size_t i = 0; right && i < types.size(); ++i) {
    right = reference.IsStep({path[i], path[i + 1], types[i]}, /*from_source=*/i == 0);
  }
  return right ? "" : fmt::format("{} by \"{}\" is no path", fmt::join(path, ">"), types);
}

}  // namespace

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

std::vector<TypedEdge> EdgesOf(const BfsResult& result, const GraphInfo& info) {
  std::vector<TypedEdge> edges(SizeOf(result.edge_sources));
  for (size_t i = 0; i < edges.size(); ++i) {
    edges[i] = {Ids(result.edge_sources)[i], Ids(result.edge_targets)[i],
                LetterAt(result.edge_types, i, info)};
  }
  return edges;
}

std::string FaultIn(const BfsResult& result, const Query& query, const Reference& reference,
                    const GraphInfo& info) {
  const Answer right = reference.Bfs(query);
  if (result.level_sizes != right.level_sizes) {
    return fmt::format("levels {}, not {}", fmt::join(result.level_sizes, " "),
                       fmt::join(right.level_sizes, " "));
  }
  if (result.target_distance != right.target_distance) return "the target's distance is wrong";
  if (result.work.shared_by == 0 && result.work.edges != right.edges) {
    return fmt::format("degree sums of {}, not {}", result.work.edges, right.edges);
  }
  const std::string fault = FaultInVertices(result, query, reference, right);
  return fault.empty() ? FaultInEdges(result, query, reference, right, info) : fault;
}

std::string FaultIn(const ReachResult& result, const Items& query, const Reference& reference,
                    const GraphInfo& info) {
  if (result.statuses.size() != query.items.size() || result.hops.size() != query.items.size()) {
    return "the answers are not one an item";
  }
  std::span<const uint32_t> paths = Ids(result.path_vertices);
  size_t steps = 0;
  bool in_sets = false;
  for (size_t i = 0; i < query.items.size(); ++i) {
    Item item = query.items[i];
    // From the first pair of sets on, an unknown id matches nothing.
    in_sets = in_sets || item.sources.size() != 1 || item.targets.size() != 1;
    for (std::vector<uint32_t>* side : {&item.sources, &item.targets}) {
      std::erase_if(*side, [&](uint32_t id) { return in_sets && id >= reference.vertices(); });
    }
    std::string fault =
        FaultInStatus(result.statuses[i], result.hops[i], item, query, reference, info);
    if (fault.empty() && query.paths && result.hops[i] >= 0) {
      std::string types(result.hops[i], kUntyped);
      if (paths.size() <= types.size()) return "a path is missing";
      for (char& type : types) type = LetterAt(result.path_types, steps++, info);
      fault = FaultInPath(paths.first(types.size() + 1), types, item, reference);
      paths = paths.subspan(types.size() + 1);
    }
    if (!fault.empty()) {
      return fmt::format("item {}, from {} to {}: {}", i, fmt::join(item.sources, ","),
                         fmt::join(item.targets, ","), fault);
    }
  }
  if (!paths.empty() || result.path_types.size() != (info.type_names.empty() ? 0 : steps)) {
    return "there are more paths or types than answers";
  }
  return "";
}

}  // namespace hopwave::testing
