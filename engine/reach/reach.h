// Whether some vertices reach others, in how many hops, and by which path.
#pragma once

#include "base/checkpoint.h"
#include "engine/traversal/pairs.h"

namespace hopwave {

// Raises kNotFound for an unknown edge type or vertex set. Small searches run on host threads. A
// cost, a rule on walks and the paths' columns are for Answer(), in engine/traversals.h.
void Reach(const Graph& graph, const ReachQuery& query, ReachResult& result,
           Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
