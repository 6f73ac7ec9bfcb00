// One rank's part of a graph: the edges of its own vertices, on its device.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/terms.h"
#include "graph/layout.h"
#include "kernels/device.h"
#include "kernels/neighbor_kernels.h"
#include "kernels/walk/ownership.h"
#include "sharding/csr_builder.h"
#include "sharding/direction.h"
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

  Adjacency view() const;
  uint64_t arcs() const { return arcs_.neighbors.size() - kNeighborPadding; }
  uint64_t loops() const { return loops_; }

  // As in Adjacency.
  std::span<const DeviceArray<Cell>> columns() const { return arcs_.columns; }
  void SetWeightColumn(Rank& rank, Array<Cell> cells);

 private:
  // The memory behind an ArcArrays.
  struct Arrays {
    Arrays(Device& device, Array<Vertex> ends, Array<EdgeType> kinds,
           std::vector<Array<Cell>> cells);
    ArcArrays view() const { return {neighbors.data(), types.data(), table.data()}; }
    void SetLastColumn(Device& device, Array<Cell> cells);

    DeviceArray<Vertex> neighbors;
    DeviceArray<EdgeType> types;
    std::vector<DeviceArray<Cell>> columns;
    DeviceArray<const Cell*> table;  // Where they are.
  };

  DeviceArray<uint64_t> offsets_;
  Arrays arcs_;
  Arrays heads_;
  DeviceArray<uint8_t> degrees_;
  DeviceArray<double> weights_;
  uint64_t loops_;
};

// Immutable, but for gaining its column of weights, and the labels of new vertices.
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
};

// A shard as one version of its graph has it.
struct ShardView {
  const ShardEdges& edges() const { return own; }
  const Adjacency& side(Side side) const { return side == Side::kOut ? own.out : own.in; }
  InEdges in_edges(uint32_t rank, bool weighted) const {
    return {own.in, ownership.BaseOf(rank), weighted};
  }

  Ownership ownership;
  ShardEdges own;
  const Label* labels;
  uint64_t arcs;  // The whole graph's.
  bool typed;
  std::array<RowChanges, 2> on_host;  // By side.
  // If the ranks can read each other's memory: each one's out-edges, and then each one's in-edges.
  std::span<const Adjacency> peers;
  std::pair<uint64_t, uint32_t> key;  // It differs between the versions of one shard.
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
