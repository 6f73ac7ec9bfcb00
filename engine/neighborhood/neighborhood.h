// The edges around some seeds, sampled or whole, hop by hop.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>
#include <vector>

#include "engine/neighborhood/picky_draw.h"

namespace hopwave {

inline constexpr uint32_t kMaxHops = 64;

// The rules for a query's filter, whose memory is the compiler's. Raises as that does, and
// kInvalidArgument for a limit on degrees.
DrawRules RulesFor(const Graph& graph, const Filter& filter, FilterCompiler& compiler,
                   Checkpoint checkpoint);

// Nodes are numbered in the order found, and each has its edges listed once, in the hop after. So
// what lies within any number of hops is a prefix, of the nodes and of the edges alike.
class Neighborhood {
 public:
  // `guests` must outlive it.
  Neighborhood(const Guests& guests, const DrawRules& rules, std::span<const Vertex> seeds,
               Checkpoint checkpoint);
  Neighborhood(const Neighborhood&) = delete;

  // Lists edges for each node that has none listed yet.
  void ListEdges(Fanout fanout, KernelTimes times);
  // Makes a node of each new source.
  void AddSources();

  const Guests& guests() const { return guests_; }
  const DrawRules& rules() const { return rules_; }
  std::span<const Vertex> nodes() const { return nodes_; }
  std::span<const uint32_t> batches() const { return batches_; }  // As in Targets.
  const HostEdges& edges() const { return edges_; }               // List i is of node i's.

  // These two go as far as sources were added. Of a seed that was repeated, a source is the first.
  size_t NodesWithin(size_t hops) const { return node_ends_[hops]; }
  std::span<const uint32_t> source_nodes() const { return source_nodes_; }

 private:
  using NodeMap = absl::flat_hash_map<Vertex, uint32_t, absl::Hash<Vertex>, std::equal_to<>,
                                      HostAllocator<std::pair<const Vertex, uint32_t>>>;

  void NumberSources(uint64_t end, auto node_of);
  void AddSourcesBy(auto node_of, auto forget);

  const Guests& guests_;
  const DrawRules rules_;
  Checkpoint checkpoint_;
  std::optional<PickyDraw> picky_;
  Array<Vertex> nodes_;
  Array<uint32_t> batches_;
  std::vector<size_t> node_ends_;
  // By vertex, its node or UINT32_MAX, while sources are added. The second is for when they are
  // many.
  NodeMap node_of_;
  Array<uint32_t> node_by_vertex_;
  HostEdges edges_;
  Array<uint32_t> source_nodes_;
};

}  // namespace hopwave
