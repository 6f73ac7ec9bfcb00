// A sample and an aggregation over it, in one call.
#pragma once

#include <optional>

#include "engine/aggregate/aggregate.h"
#include "engine/sample/sample.h"

namespace hopwave {

struct InferenceQuery : SampleQuery {
  std::optional<Aggregation> aggregation;
};

// The aggregated rows are for the first nodes: those with enough hops of the sample behind them.
struct InferenceResult : SampleResult {
  AggregatedRows aggregated;
  Timing timing;
};

InferenceResult SampleAndAggregate(const Guests& guests, const InferenceQuery& query,
                                   Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
