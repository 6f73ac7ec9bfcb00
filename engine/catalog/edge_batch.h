// Making a graph's next version from a batch of edges.
//
// The vertices keep their places, and new ones join the end of the line. So the old rows are still
// in order, and stream from the old shards to the new ones with the batch merged in on the way.
#pragma once

#include <memory>

#include "engine/graph.h"
#include "engine/versions.h"

namespace hopwave {

// The new graph has no features or vertex sets yet. It is also put in `result`. Raises
// kInvalidArgument for a batch that does not suit the graph.
std::shared_ptr<Graph> ApplyBatch(const Graph& graph, const EdgeBatch& batch, BatchResult& result,
                                  Checkpoint checkpoint);

}  // namespace hopwave
