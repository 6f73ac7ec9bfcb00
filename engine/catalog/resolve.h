// Settling what a batch does to a graph: which edges go, and which of its own are repeats.
#pragma once

#include "base/checkpoint.h"
#include "engine/catalog/batch_plan.h"
#include "storage/change.h"

namespace hopwave {

// It reads only the edges between the ends that the batch names, unless that has conditions. It
// fills in the counts of `result`, but for new vertices, and changes nothing.
Change Resolve(const Graph& graph, const EdgeBatch& batch, const BatchPlan& plan,
               BatchResult& result, Checkpoint checkpoint);

}  // namespace hopwave
