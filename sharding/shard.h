// One rank's part of a graph: the edges of its own vertices, on its device.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/terms.h"
#include "graph/layout.h"
#include "kernels/device.h"
#include "kernels/neighbor_kernels.h"
#include "sharding/csr_builder.h"
#include "sharding/direction.h"
#include "sharding/ownership.h"
#include "sharding/rank.h"
#include "sharding/row_heads.h"

namespace hopwave {

// What a rank must know of a graph before it is fed the edges.
struct ShardSpec {
  Ownership ownership;
  bool undirected;
  bool deduplicate;
  std::span<const uint64_t> out_degrees;  // As in Numbering.
  std::span<const uint64_t> in_degrees;
  Weights weights = Weights::kNone;
  bool typed = false;
  size_t columns = 0;
};

struct ShardCounts : ShardInfo {
  uint64_t loops = 0;
};

// An Adjacency and the memory behind it.
class DeviceCsr {
 public:
  DeviceCsr(Device& device, HostCsr csr, RowHeads heads);

  Adjacency view() const {
    return {.offsets = offsets_.data(),
            .neighbors = neighbors_.data(),
            .types = types_.data(),
            .heads = heads_.data(),
            .head_columns = static_cast<uint32_t>(heads_.size() / degrees_.size()),
            .degrees = degrees_.data(),
            .columns = table_.data()};
  }
  const double* weights() const { return weights_.data(); }  // One for each neighbour, or null.
  uint64_t arcs() const { return neighbors_.size() - kNeighborPadding; }
  uint64_t loops() const { return loops_; }

  // As in Adjacency.
  std::span<const DeviceArray<Cell>> columns() const { return columns_; }
  void SetWeightColumn(Device& device, Array<Cell> cells);

 private:
  DeviceArray<uint64_t> offsets_;
  DeviceArray<Vertex> neighbors_;
  DeviceArray<Vertex> heads_;
  DeviceArray<uint8_t> degrees_;
  DeviceArray<EdgeType> types_;
  DeviceArray<double> weights_;
  std::vector<DeviceArray<Cell>> columns_;
  DeviceArray<const Cell*> table_;  // Where they are.
  uint64_t loops_;
};

// Immutable, but for gaining its column of weights.
struct Shard {
  Ownership ownership;
  ShardCounts info;
  std::vector<DeviceCsr> csrs;  // Out-edges and in-edges, or the one set of an undirected graph.
  DeviceArray<Label> labels;    // Of every rank's vertices, since a parent may be anywhere.

  const DeviceCsr& out() const { return csrs.front(); }
  const DeviceCsr& in() const { return csrs.back(); }
  const DeviceCsr& side(Side side) const { return side == Side::kOut ? out() : in(); }
  bool undirected() const { return csrs.size() == 1; }
  ShardEdges edges() const { return {out().view(), in().view(), undirected()}; }

  // Only in-edges have weights, since only aggregations use them.
  InEdges in_edges(uint32_t rank, bool weighted) const {
    const Adjacency edges = in().view();
    return {edges.offsets, edges.neighbors, weighted ? in().weights() : nullptr,
            ownership.BaseOf(rank)};
  }
};

// Moves finished sets of edges to the rank's device. `labels` are by vertex.
Shard MakeShard(Rank& rank, const Ownership& ownership, std::vector<HostCsr> csrs,
                std::span<const Label> labels);

// A CsrBuilder for each set of edges that a shard needs. Its calls are the same.
class ShardBuilder {
 public:
  ShardBuilder(const ShardSpec& spec, Rank& rank);

  bool Touch();
  void Add(std::span<const Edge> edges, std::span<const double> weights = {},
           std::span<const EdgeType> types = {}, std::span<const Cell> cells = {});
  bool Sort();
  Shard Finish(std::span<const Label> labels) &&;

 private:
  Ownership ownership_;
  Rank& rank_;
  std::vector<CsrBuilder> builders_;
  size_t sorted_ = 0;
};

}  // namespace hopwave
