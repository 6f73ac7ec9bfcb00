#include "engine/inference.h"

#include "base/fail.h"

namespace hopwave {

InferenceResult SampleAndAggregate(const Guests& guests, const InferenceQuery& query,
                                   Checkpoint checkpoint) {
  CallTimer timer(guests.graph().scheduler());
  if (const std::optional<Aggregation>& what = query.aggregation) {
    if (what->hops > query.hops()) {
      Fail(ErrorCode::kInvalidArgument,
           "an aggregation of {} hops needs as many fan-outs, and there are {}", what->hops,
           query.hops());
    }
    if (query.direction != Direction::kIn || query.parts.group_shift) {
      Fail(ErrorCode::kInvalidArgument, "an aggregation needs a sample {}",
           query.direction != Direction::kIn ? "along in-edges" : "with no group_shift");
    }
    CheckAggregation(guests.graph(), *what);
  }
  InferenceResult result;
  const auto aggregate = [&](const Neighborhood& around) {
    if (!query.aggregation) return;
    result.aggregated =
        AggregateOver(*query.aggregation, around, query.hops(), timer.kernels(), checkpoint);
  };
  Sample(guests, query, result, aggregate, timer.kernels(), checkpoint);
  result.timing = timer.Read();
  return result;
}

}  // namespace hopwave
