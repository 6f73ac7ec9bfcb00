// Sampling the edges around some seeds, hop by hop.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/neighborhood/neighborhood.h"
#include "engine/sample/parts.h"
#include "engine/traversal/spec.h"

namespace hopwave {

// As SampleRequest describes them.
struct SampleQuery {
  std::span<const Vertex> seeds;
  std::vector<int64_t> fanouts;  // -1 takes every edge.
  uint64_t seed = 0;
  std::vector<std::pair<std::string, std::vector<int64_t>>> type_fanouts;
  Direction direction = Direction::kIn;
  Filter filter;
  std::string weight;
  bool disjoint = false;
  std::string time;
  std::optional<ColumnValues> until;
  bool latest = false;
  PartsQuery parts;

  size_t hops() const {
    return type_fanouts.empty() ? fanouts.size() : type_fanouts[0].second.size();
  }
};

// As in PyTorch Geometric. With groups, it has only the counts and the parts.
struct SampleResult {
  IdColumn nodes;             // It borrows from this result, the graph and the guests.
  std::optional<Tensor> row;  // Each edge's source, as an index into `nodes`.
  std::optional<Tensor> col;  // Its target.
  std::optional<Tensor> weights;
  std::vector<uint64_t> node_counts;  // The seeds, and then what each hop added.
  std::vector<uint64_t> edge_counts;
  SampleParts parts;

  ColumnStorage storage;
};

// Fills in `result`, and calls also() with the same edges in internal numbers.
void Sample(const Guests& guests, const SampleQuery& query, SampleResult& result,
            absl::FunctionRef<void(const Neighborhood&)> also, KernelTimes times,
            Checkpoint checkpoint);

}  // namespace hopwave
