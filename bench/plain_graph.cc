#include "bench/plain_graph.h"

#include <array>
#include <numeric>
#include <utility>

namespace hopwave::bench {

PlainGraph::Rows::Rows(const EdgeList& edges, bool forward, bool backward)
    : offsets(edges.ids.size() + size_t{1}, 0) {
  const auto for_each_arc = [&](auto take) {
    for (const ChunkView<Edge>& chunk : edges.chunks.views()) {
      for (const auto [from, to] : chunk) {
        if (forward) take(from, to);
        if (backward) take(to, from);
      }
    }
  };
  for_each_arc([&](uint32_t from, uint32_t /*to*/) { ++offsets[from]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  neighbors.resize(offsets.back());
  for_each_arc([&](uint32_t from, uint32_t to) { neighbors[--offsets[from]] = to; });
}

PlainGraph::PlainGraph(const EdgeList& edges) : marks_(edges.ids.size(), 0) {
  rows_.emplace_back(edges, /*forward=*/true, /*backward=*/edges.undirected);
  if (!edges.undirected) rows_.emplace_back(edges, /*forward=*/false, /*backward=*/true);
}

bool PlainGraph::Grow(End end, std::vector<uint32_t>& level) {
  const Rows& rows = end == kFromSource ? rows_.front() : rows_.back();
  for (const uint32_t vertex : std::exchange(level, {})) {
    for (uint64_t arc = rows.offsets[vertex]; arc < rows.offsets[vertex + 1]; ++arc) {
      const uint32_t neighbor = rows.neighbors[arc];
      if (marks_[neighbor] == search_ + end) continue;
      if (marks_[neighbor] >= search_) return true;
      Visit(end, neighbor);
      level.push_back(neighbor);
    }
  }
  return false;
}

std::vector<std::vector<uint32_t>> PlainGraph::Levels(uint32_t source, uint32_t depth) {
  search_ += 2;
  Visit(kFromSource, source);
  std::vector<std::vector<uint32_t>> levels;
  for (std::vector<uint32_t> level = {source}; !level.empty(); Grow(kFromSource, level)) {
    levels.push_back(level);
    if (levels.size() > depth) break;
  }
  return levels;
}

int32_t PlainGraph::HopsOf(uint32_t source, uint32_t target) {
  if (source == target) return 0;
  search_ += 2;
  Visit(kFromSource, source);
  Visit(kFromTarget, target);
  std::array<std::vector<uint32_t>, 2> levels = {{{source}, {target}}};
  for (int32_t hops = 1;; ++hops) {
    const End end = levels[0].size() <= levels[1].size() ? kFromSource : kFromTarget;
    if (Grow(end, levels[end])) return hops;
    if (levels[end].empty()) return -1;
  }
}

std::vector<int32_t> PlainGraph::Hops(std::span<const uint32_t> sources,
                                      std::span<const uint32_t> targets) {
  std::vector<int32_t> hops(sources.size());
  for (size_t i = 0; i < hops.size(); ++i) hops[i] = HopsOf(sources[i], targets[i]);
  return hops;
}

}  // namespace hopwave::bench
