// What callers ask of the engine about tensors and features, and what they get back.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/row_reader.h"
#include "graph/ids.h"
#include "tensor/reduce.h"
#include "tensor/tensor.h"

namespace hopwave {

inline constexpr uint32_t kMaxHops = 64;

struct Timing {
  std::chrono::nanoseconds elapsed{};  // From the start of the call until its result was ready.
  std::chrono::nanoseconds kernels{};  // The slowest rank's part of it, in kernels and collectives.
};

struct TensorResult {
  Tensor out;
  std::optional<Tensor> arg;
  Timing timing;
};

// Each vertex reduces the rows of its in-edges' sources, times the edges' weights, `hops` times
// over.
struct Aggregation {
  std::string features;
  Reduce reduce = Reduce::kSum;  // Or kMean, kMin or kMax.
  bool gcn = false;
  uint32_t hops = 1;
  bool ignore_weights = false;
  bool own_rows = false;
};

struct AggregateQuery {
  Aggregation aggregation;
  std::optional<std::span<const Vertex>> vertices;  // Unset: all, in public order.
  std::string store_as;                             // If given, no rows are returned.
};

struct AggregatedRows {
  std::optional<RowReader> rows;
  std::optional<RowReader> own_rows;
};

struct AggregateResult {
  AggregatedRows aggregated;
  std::shared_ptr<const Features> stored;
  Timing timing;
};

struct SampleQuery {
  std::span<const Vertex> seeds;
  std::vector<int64_t> fanouts;  // -1 takes every edge.
  uint64_t seed = 0;
  std::optional<Aggregation> aggregation;
};

// As in PyTorch Geometric. The aggregated rows are for the first nodes: those with enough hops of
// the sample behind them.
struct SampleResult {
  Array<Label> nodes;  // For the graph's IdMap to resolve.
  Tensor row;          // Each edge's source, as an index into `nodes`.
  Tensor col;          // Its target.
  std::optional<Tensor> weights;
  std::vector<uint64_t> node_counts;  // The seeds, and then what each hop added.
  std::vector<uint64_t> edge_counts;
  AggregatedRows aggregated;
  Timing timing;
};

}  // namespace hopwave
