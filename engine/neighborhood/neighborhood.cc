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

void Neighborhood::AddSources() {
  // Clearing an entry of an array costs about this share of adding one to a hash table.
  constexpr size_t kVerticesPerEntry = 64;
  const size_t vertices = guests_.vertex_bound();
  const bool many = !rules_.disjoint && edges_.sources.size() > vertices / kVerticesPerEntry;
  if (many && node_by_vertex_.empty()) {
    node_by_vertex_.assign(vertices, UINT32_MAX);
    for (auto node = static_cast<uint32_t>(nodes_.size()); node-- > 0;)
      node_by_vertex_[nodes_[node]] = node;
  }
  many ? NumberByVertex() : NumberByHash();
  CheckNeighborhoodSize(nodes_.size(), "nodes");
  node_ends_.push_back(nodes_.size());
}

// It has no branch.
void Neighborhood::NumberByVertex() {
  constexpr size_t kAhead = 32;
  const std::span<const Vertex> sources = edges_.sources;
  size_t entry = source_nodes_.size();
  auto count = static_cast<uint32_t>(nodes_.size());
  source_nodes_.resize(sources.size());
  nodes_.resize(count + std::min(sources.size() - entry, node_by_vertex_.size()) + 1);
  for (; entry < sources.size(); ++entry) {
    Prefetch(&node_by_vertex_[sources[std::min(entry + kAhead, sources.size() - 1)]]);
    uint32_t& node = node_by_vertex_[sources[entry]];
    source_nodes_[entry] = node = std::min(node, count);
    nodes_[count] = sources[entry];
    count += node == count ? 1 : 0;
  }
  nodes_.resize(count);
}

// Disjoint seeds come one after another, so a table of one's own nodes will do, and stays in the
// cache.
void Neighborhood::NumberByHash() {
  const size_t hops = node_ends_.size();
  const size_t known = nodes_.size();
  std::vector<size_t> next(hops, 0);  // By hop, the first node of a later seed.
  std::copy_n(node_ends_.begin(), hops - 1, next.begin() + 1);
  const auto batch_of = [&](size_t node) { return batches_.empty() ? 0 : batches_[node]; };
  source_nodes_.reserve(edges_.sources.size());
  while (next.back() < known) {
    const uint32_t batch = batch_of(next.back());
    const size_t first_list = next.back();
    node_of_.erase(node_of_.begin(), node_of_.end());
    for (size_t hop = 0; hop < hops; ++hop) {
      for (size_t& node = next[hop]; node < node_ends_[hop] && batch_of(node) <= batch; ++node) {
        if (batch_of(node) == batch) node_of_.try_emplace(nodes_[node], node);
      }
    }
    for (uint64_t entry = edges_.offsets[first_list]; entry < edges_.offsets[next.back()];
         ++entry) {
      const auto [found, is_new] = node_of_.try_emplace(edges_.sources[entry], nodes_.size());
      source_nodes_.push_back(found->second);
      if (is_new) nodes_.push_back(edges_.sources[entry]);
    }
    if (rules_.disjoint) batches_.resize(nodes_.size(), batch);
  }
}

}  // namespace hopwave
