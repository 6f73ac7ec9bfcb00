#include "engine/neighborhood/neighborhood.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "base/prefetch.h"

namespace hopwave {

void CheckNeighborhoodSize(uint64_t count, const char* what) {
  if (count <= kMaxVertices) return;
  Fail(ErrorCode::kInvalidArgument, "a neighbourhood would have {} {}, and the limit is {}", count,
       what, kMaxVertices);
}

DrawRules RulesFor(const Graph& graph, const Filter& filter, FilterCompiler& compiler,
                   Checkpoint checkpoint) {
  if (filter.max_degree) {
    Fail(ErrorCode::kInvalidArgument,
         "max_degree is for traversals; bound a hub with a fan-out instead");
  }
  const CompiledFilter compiled = compiler.Compile(graph, filter, checkpoint);
  return {.filter = compiled, .avoid = compiler.avoided().view()};
}

Neighborhood::Neighborhood(const Guests& guests, const DrawRules& rules,
                           std::span<const Vertex> seeds, Checkpoint checkpoint)
    : guests_(guests),
      rules_(rules),
      checkpoint_(checkpoint),
      nodes_(seeds.begin(), seeds.end()),
      batches_(rules.disjoint ? seeds.size() : 0),
      node_ends_{seeds.size()} {
  std::iota(batches_.begin(), batches_.end(), 0);
}

void Neighborhood::ListEdges(Fanout fanout, KernelTimes times) {
  CheckNeighborhoodSize(nodes_.size(), "nodes");
  const bool inwards = rules_.direction == Direction::kIn || guests_.graph().info().undirected;
  const bool plain = inwards && fanout.by_type.empty() && !rules_.filters() &&
                     rules_.time == kNoColumn && rules_.chances == kNoColumn;
  const auto is_picky = [&](size_t node) { return !plain || guests_.Touches(nodes_[node]); };
  for (size_t begin = edges_.lists(), end = begin; begin < nodes_.size(); begin = end) {
    constexpr size_t kNodesPerCheckpoint = size_t{1} << 16;
    checkpoint_();
    const size_t most = std::min(nodes_.size(), begin + kNodesPerCheckpoint);
    while (end < most && is_picky(end) == is_picky(begin)) ++end;
    const Targets targets = Targets{nodes_, batches_}.Part(begin, end - begin);
    if (!is_picky(begin)) {
      DrawPlainly(guests_, rules_, targets, fanout.of_all, edges_, times);
      continue;
    }
    if (!picky_) picky_.emplace(guests_, rules_, !fanout.by_type.empty(), checkpoint_);
    picky_->Draw(targets, fanout, edges_);
  }
}

// It has no branch.
void Neighborhood::NumberSources(uint64_t end, auto node_of) {
  constexpr size_t kAhead = 32;
  const std::span<const Vertex> sources = edges_.sources;
  size_t entry = source_nodes_.size();
  auto count = static_cast<uint32_t>(nodes_.size());
  source_nodes_.resize(end);
  nodes_.resize(count + std::min(end - entry, guests_.vertex_bound()) + 1);
  for (; entry < end; ++entry) {
    if (!node_by_vertex_.empty())
      Prefetch(&node_by_vertex_[sources[std::min(entry + kAhead, sources.size() - 1)]]);
    uint32_t& node = node_of(sources[entry]);
    source_nodes_[entry] = node = std::min(node, count);
    nodes_[count] = sources[entry];
    count += node == count ? 1 : 0;
  }
  nodes_.resize(count);
}

// Within a hop, disjoint seeds' nodes come one seed after another, so one seed is known at a time.
void Neighborhood::AddSourcesBy(auto node_of, auto forget) {
  const size_t known = nodes_.size();
  const auto batch_of = [&](size_t node) { return batches_.empty() ? 0 : batches_[node]; };
  std::vector<IndexRange> own(node_ends_.size() + 1, {0, 0});  // The seed's nodes, by hop.
  for (size_t hop = 1; hop < node_ends_.size(); ++hop) own[hop].end = node_ends_[hop - 1];
  source_nodes_.reserve(edges_.sources.size());
  for (const IndexRange& last = own[own.size() - 2]; last.end < known;) {
    const uint32_t batch = batch_of(last.end);
    for (size_t hop = 0; hop < node_ends_.size(); ++hop) {
      auto& [begin, end] = own[hop];
      for (begin = end; begin < node_ends_[hop] && batch_of(begin) < batch;) ++begin;
      for (end = begin; end < node_ends_[hop] && batch_of(end) == batch; ++end) {
        uint32_t& node = node_of(nodes_[end]);
        node = std::min<size_t>(node, end);
      }
    }
    own.back().begin = nodes_.size();
    NumberSources(edges_.offsets[last.end], node_of);
    own.back().end = nodes_.size();
    if (!rules_.disjoint) return;
    batches_.resize(nodes_.size(), batch);
    for (const IndexRange some : own) forget(std::span(nodes_).subspan(some.begin, some.size()));
  }
}

void Neighborhood::AddSources() {
  // Clearing an entry of an array costs about this share of adding one to a hash table.
  constexpr size_t kVerticesPerEntry = 64;
  if (edges_.sources.size() > guests_.vertex_bound() / kVerticesPerEntry) {
    node_by_vertex_.resize(guests_.vertex_bound(), UINT32_MAX);
    AddSourcesBy([all = node_by_vertex_.data()](Vertex one) -> uint32_t& { return all[one]; },
                 [&](std::span<const Vertex> some) {
                   for (const Vertex one : some) node_by_vertex_[one] = UINT32_MAX;
                 });
  } else {
    AddSourcesBy(
        [&](Vertex one) -> uint32_t& {
          return node_of_.try_emplace(one, UINT32_MAX).first->second;
        },
        [&](std::span<const Vertex> /*some*/) { node_of_.clear(); });
  }
  CheckNeighborhoodSize(nodes_.size(), "nodes");
  node_ends_.push_back(nodes_.size());
}

}  // namespace hopwave
