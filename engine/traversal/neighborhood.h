// The in-edges around some seeds, sampled or whole, hop by hop.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <vector>

#include "engine/resident/graph.h"
#include "engine/runtime/timing.h"

namespace hopwave {

inline constexpr uint32_t kMaxHops = 64;

// Lists of edges on the host: list i is the entries [offsets[i], offsets[i + 1]).
struct HostEdges {
  Array<uint64_t> offsets = Array<uint64_t>(1, 0);
  Array<Vertex> sources;
  Array<double> weights;  // Empty if there are none.

  size_t lists() const { return offsets.size() - 1; }
};

// Nodes are numbered in the order found, and each has its edges listed once, in the hop after. So
// what lies within any number of hops is a prefix, of the nodes and of the edges alike.
class Neighborhood {
 public:
  Neighborhood(const Graph& graph, std::span<const Vertex> seeds, bool weighted);

  // Lists up to `fanout` edges for each node that has none listed yet.
  void ListEdges(uint64_t fanout, uint64_t seed, KernelTimes times);

  // Makes a node of each new source.
  void AddSources();

  std::span<const Vertex> nodes() const { return nodes_; }
  const HostEdges& edges() const { return edges_; }  // List i is of the edges into node i.

  // The number of nodes within `hops` of the seeds, for as many as sources were added.
  size_t NodesWithin(size_t hops) const { return node_ends_[hops]; }

  // A seed that was repeated is its first node.
  uint32_t NodeOf(Vertex vertex) const { return node_of_.at(vertex); }

 private:
  using NodeMap = absl::flat_hash_map<Vertex, uint32_t, absl::Hash<Vertex>, std::equal_to<>,
                                      HostAllocator<std::pair<const Vertex, uint32_t>>>;

  const Graph& graph_;
  bool weighted_;
  Array<Vertex> nodes_;
  std::vector<size_t> node_ends_;
  NodeMap node_of_;
  HostEdges edges_;
  size_t known_sources_ = 0;  // The entries whose sources are nodes.
};

}  // namespace hopwave
