#include "engine/neighborhood.h"

#include <algorithm>

#include "base/fail.h"

namespace hopwave {
namespace {

void CheckCount(uint64_t count, const char* what) {
  if (count <= kMaxVertices) return;
  Fail(ErrorCode::kInvalidArgument, "a neighbourhood would have {} {}, and the limit is {}", count,
       what, kMaxVertices);
}

}  // namespace

Neighborhood::Neighborhood(const Graph& graph, std::span<const Vertex> seeds, bool weighted)
    : graph_(graph),
      weighted_(weighted),
      nodes_(seeds.begin(), seeds.end()),
      node_ends_{seeds.size()} {}

void Neighborhood::ListEdges(Scheduler& scheduler, uint64_t fanout, uint64_t seed,
                             KernelTimes times) {
  CheckCount(nodes_.size(), "nodes");
  const InEdgeIndex& index = graph_.in_edges(Scaling::kPlain);
  const size_t first = edges_.lists();
  const std::span<const Vertex> targets = std::span(nodes_).subspan(first);
  for (const Vertex target : targets) {
    CheckCount(index.Degree(target), "edges into one vertex");
    edges_.offsets.push_back(edges_.offsets.back() + std::min(index.Degree(target), fanout));
  }
  edges_.sources.resize(edges_.offsets.back());
  edges_.weights.resize(weighted_ ? edges_.sources.size() : 0);
  const SampleTask task{
      .targets = targets,
      .offsets = std::span(edges_.offsets).subspan(first),
      .seed = seed,
      .sources = std::span(edges_.sources).subspan(edges_.offsets[first]),
      .weights = std::span(edges_.weights).subspan(weighted_ ? edges_.offsets[first] : 0)};
  scheduler.Run(job::SampleInEdges{graph_.id(), task, times});
}

void Neighborhood::AddSources() {
  const auto sources = std::span(edges_.sources).subspan(known_sources_);
  node_of_.reserve(std::min<uint64_t>(nodes_.size() + sources.size(), graph_.info().vertices));
  for (uint32_t node = 0; node_ends_.size() == 1 && node < nodes_.size(); ++node) {
    node_of_.try_emplace(nodes_[node], node);
  }
  for (const Vertex source : sources) {
    if (node_of_.try_emplace(source, nodes_.size()).second) nodes_.push_back(source);
  }
  CheckCount(nodes_.size(), "nodes");
  known_sources_ = edges_.sources.size();
  node_ends_.push_back(nodes_.size());
}

}  // namespace hopwave
