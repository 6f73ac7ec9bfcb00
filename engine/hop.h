// One rank's part in one hop of an aggregation, from one Matrix to another.
//
// Rows stay where they are. For a batch of every rank's targets, a rank reduces the sources whose
// rows it holds. The partial results go to the targets' owners, who reduce them in rank order. So
// the traffic is a row for each target and rank, however many edges there are, and nothing ever
// holds a row for each edge.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/plan.h"
#include "sharding/matrix.h"
#include "sharding/rank.h"

namespace hopwave {

// Which edges a vertex reduces over, and how they are scaled.
enum class Scaling { kPlain, kGcn, kGcnUnweighted };

// Target t has the entries [offsets[t], offsets[t + 1]). Targets are rows of the result, padding
// included, and sources are rows of the input.
struct HopEdges {
  std::span<const uint64_t> offsets;
  std::span<const uint32_t> sources;  // Empty for the whole graph, whose shards have them.
  std::span<const double> weights;    // Likewise, and if there are none.
  std::span<const GcnTerm> gcn;       // For the whole graph, if it is to be normalised.
};

struct HopSpec {
  Matrix from;
  Matrix to;
  Reduce reduce;
  HopEdges edges;  // They must last as long as the hop.
  bool whole_graph = false;
  Scaling scaling = Scaling::kPlain;  // Of the whole graph, and so is the next.
  bool weighted = false;

  // For ranks that share the host's memory: if set, row r goes straight to row host_rows[r] of
  // `host`, and `to` gives only the shape. kNoVertex drops a row.
  std::byte* host = nullptr;
  std::span<const uint32_t> host_rows;
};

// HopEdges, where kernels can reach them.
struct DeviceEdges {
  DeviceEdges(Device& device, const HopEdges& edges);

  Mirror<const uint64_t> offsets;
  Mirror<const uint32_t> sources;
  Mirror<const double> weights;
  Mirror<const GcnTerm> gcn;
};

class Hop {
 public:
  // This rank's parts of the two matrices.
  struct Memory {
    const std::byte* from;
    std::byte* to;
  };

  // `edges` mirrors the spec's. `in` is this rank's shard, for a hop over the whole graph.
  Hop(Rank& rank, const Tuning& tuning, const HopSpec& spec, Memory memory,
      std::shared_ptr<const DeviceEdges> edges, const InEdges& in);

  // Runs the next batch, together with the other ranks. Returns whether it was the last.
  bool Resume();

 private:
  void Prepare(const Tuning& tuning);
  std::span<const uint64_t> OffsetsOf(uint32_t owner) const;
  uint64_t MostEdges(IndexRange batch) const;
  bool lists_own_edges() const;
  bool has_weights() const;
  void ShareEdges(IndexRange batch);
  Segments SegmentsOf(uint32_t owner, IndexRange batch) const;

  Rank& rank_;
  HopSpec spec_;
  Memory memory_;
  std::shared_ptr<const DeviceEdges> edges_;
  InEdges in_;

  std::vector<IndexRange> batches_;  // Of rows, which are the same on every rank.
  size_t next_batch_ = 0;

  DeviceArray<Vertex> sources_;  // A batch's edges, with a part for each owner.
  DeviceArray<double> weights_;
  DeviceArray<std::byte> pieces_;
  DeviceArray<std::byte> sent_;  // Partial results, with a part for each rank.
  DeviceArray<std::byte> received_;
};

}  // namespace hopwave
