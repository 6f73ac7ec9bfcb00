// Making a graph's next version from a batch of edges.
//
// The vertices keep their places, and new ones take the last. So the old rows are still
// in order, and stream from the old shards to the new ones with the batch merged in on the way.
#pragma once

#include <memory>

#include "engine/catalog/versions.h"
#include "engine/resident/graph.h"

namespace hopwave {

// Fills in the counts of `result`. Raises kInvalidArgument for a batch that does not suit the
// graph.
std::shared_ptr<const Topology> ApplyBatch(const Graph& graph, const EdgeBatch& batch,
                                           BatchResult& result, Checkpoint checkpoint);

}  // namespace hopwave
