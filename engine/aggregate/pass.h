// One rank's part in one pass of an aggregation, which takes a Matrix one hop on.
//
// Edges stay where they are. A rank gathers the rows that its own targets' edges come from (see
// Halo), and reduces them as a lone rank would, so the result does not depend on the ranks. If it
// has no room for whole rows, the pass goes a slice of the columns at a time. CPU ranks of one
// process gather nothing, and read each other's rows where they lie.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/aggregate/halo.h"
#include "engine/neighborhood/in_edge_index.h"
#include "kernels/reduce/tensor_kernels.h"
#include "sharding/matrix.h"
#include "sharding/rank.h"

namespace hopwave {

// Target t has the entries [offsets[t], offsets[t + 1]). Targets are rows of the result, padding
// included, and sources are rows of the input.
struct PassEdges {
  std::span<const uint64_t> offsets;
  std::span<const uint32_t> sources;  // Empty for the whole graph, whose shards have them.
  std::span<const double> weights;    // Likewise, and if there are none.
  std::span<const GcnTerm> gcn;       // For the whole graph, if it is to be normalised.

  void List(Routes& routes) { routes.ToAll(offsets, sources, weights, gcn); }
};

struct PassSpec {
  Matrix from;
  Matrix to;
  Reduce reduce;
  uint32_t slice_width;  // The most columns at a time. As bytes, a power of two or the whole row.
  PassEdges edges;  // Every rank's, unless it is over the whole graph. They must outlast the pass.
  bool whole_graph = false;
  Scaling scaling = Scaling::kPlain;  // Of the whole graph, and so is the next.
  bool weighted = false;

  // For ranks that share the host's memory: if set, row r goes straight to row host_rows[r] of
  // `host`, and `to` gives only the shape. kNoVertex drops a row.
  std::byte* host = nullptr;
  std::span<const uint32_t> host_rows;

  std::span<const std::byte* const> from_parts;  // By rank, for those that gather nothing.
};

// The part of some PassEdges that leads to one rank's targets, where its kernels can reach it.
struct OwnEdges {
  // Of the whole graph.
  OwnEdges(Rank& rank, const PassEdges& all, uint32_t rows);

  // Of a pass that lists them.
  OwnEdges(Rank& rank, const PassSpec& spec);

  // Copies, where the caller's arrays will not do or are in another process.
  Array<uint64_t> kept_offsets;
  Array<double> kept_weights;
  Array<GcnTerm> kept_gcn;
  Array<uint32_t> kept_sources;

  std::span<const uint64_t> host_offsets;
  Mirror<const uint64_t> offsets;
  Mirror<const uint32_t> sources;  // From entry offsets[0] on, and so are the weights.
  Mirror<const double> weights;
  Mirror<const GcnTerm> gcn;
  std::shared_ptr<const Halo> halo;  // Null unless the rank gathers rows.
};

class Pass {
 public:
  // This rank's parts of the two matrices.
  struct Memory {
    const std::byte* from;
    std::byte* to;
  };

  // `in` is this rank's shard, for a pass over the whole graph.
  Pass(Rank& rank, const Tuning& tuning, const PassSpec& spec, Memory memory,
       std::shared_ptr<const OwnEdges> edges, const InEdges& in);

  // Starts on the slice that begins with this column, together with the other ranks.
  void Start(uint32_t first_column);

  // Reduces the slice for the next run of targets, if one is left. Returns whether none is now.
  bool Resume();

 private:
  // Whether the shard's edges will not do as they lie.
  bool lists_edges() const { return spec_.scaling != Scaling::kPlain || in_.edges.changes; }
  Segments SegmentsOf(IndexRange run);
  void PointAtValues(Reduction& reduction) const;

  Rank& rank_;
  NeighborKernels& neighbors_;
  TensorKernels& tensors_;
  PassSpec spec_;
  Memory memory_;
  std::shared_ptr<const OwnEdges> edges_;
  InEdges in_;

  std::vector<IndexRange> runs_;
  size_t next_run_ = 0;
  IndexRange columns_{};

  DeviceArray<uint32_t> sources_;  // A run's edges, where the shard's will not do as they are.
  DeviceArray<double> weights_;
  DeviceArray<std::byte> pieces_;
  DeviceArray<std::byte> sent_;
  DeviceArray<std::byte> gathered_;
};

}  // namespace hopwave
