// Sampling the in-edges around some seeds, hop by hop.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/traversal/neighborhood.h"
#include "tensor/tensor.h"

namespace hopwave {

struct SampleQuery {
  std::span<const Vertex> seeds;
  std::vector<int64_t> fanouts;  // -1 takes every edge.
  uint64_t seed = 0;
};

// As in PyTorch Geometric.
struct SampleResult {
  Array<Label> nodes;  // For the graph's IdMap to resolve.
  Tensor row;          // Each edge's source, as an index into `nodes`.
  Tensor col;          // Its target.
  std::optional<Tensor> weights;
  std::vector<uint64_t> node_counts;  // The seeds, and then what each hop added.
  std::vector<uint64_t> edge_counts;
};

// Fills in `result`, and returns the same edges in internal numbers.
Neighborhood Sample(const Graph& graph, const SampleQuery& query, SampleResult& result,
                    KernelTimes times, Checkpoint checkpoint);

}  // namespace hopwave
