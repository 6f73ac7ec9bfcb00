// Aggregating features along in-edges.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "engine/neighborhood/neighborhood.h"
#include "engine/resident/row_reader.h"
#include "tensor/reduce.h"

namespace hopwave {

// Each vertex reduces the rows of its in-edges' sources, times the edges' weights, `hops` times
// over.
struct Aggregation {
  std::string features;
  Reduce reduce = Reduce::kSum;  // Or kMean, kMin or kMax.
  bool gcn = false;
  uint32_t hops = 1;
  bool ignore_weights = false;
  bool own_rows = false;
  ResultRoom room;  // For the rows that are returned.
};

struct AggregateQuery {
  Aggregation aggregation;
  std::optional<std::span<const Vertex>> vertices;  // Unset: all, in public order.
  std::string store_as;                             // If given, no rows are returned.
  Filter filter;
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

class Catalog;

// `catalog` takes a result that is to be stored.
AggregateResult Aggregate(Catalog& catalog, const Guests& guests, const AggregateQuery& query,
                          Checkpoint checkpoint = NeverStop);

// Raises what an aggregation would before it reads any edge.
void CheckAggregation(const Graph& graph, const Aggregation& what);

// Over edges that are listed `depth` hops out, for the nodes that have enough hops behind them.
AggregatedRows AggregateOver(const Aggregation& what, const Neighborhood& around, size_t depth,
                             KernelTimes times, Checkpoint checkpoint);

}  // namespace hopwave
