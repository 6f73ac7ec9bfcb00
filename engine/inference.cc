#include "engine/inference.h"

#include "base/fail.h"

namespace hopwave {

InferenceResult SampleAndAggregate(const Graph& graph, const InferenceQuery& query,
                                   Checkpoint checkpoint) {
  CallTimer timer(graph.scheduler());
  if (query.aggregation && query.aggregation->hops > query.fanouts.size()) {
    Fail(ErrorCode::kInvalidArgument,
         "an aggregation of {} hops needs as many fan-outs, and there are {}",
         query.aggregation->hops, query.fanouts.size());
  }
  if (query.aggregation) CheckAggregation(graph, *query.aggregation);

  InferenceResult result;
  const Neighborhood around = Sample(graph, query, result, timer.kernels(), checkpoint);
  if (query.aggregation) {
    result.aggregated = AggregateOver(graph, *query.aggregation, around, query.fanouts.size(),
                                      timer.kernels(), checkpoint);
  }
  result.timing = timer.Read();
  return result;
}

}  // namespace hopwave
