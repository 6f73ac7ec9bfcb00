// The reachability index, as the engine's callers see it. Queries use it through an IndexGuide.
#pragma once

#include "base/terms.h"
#include "engine/resident/graph.h"

namespace hopwave {

IndexInfo DescribeIndex(const Graph& graph);

// Returns once there is one that was built from this version or a later. Raises kResourceExhausted
// if there is no room. If the caller gives up, the build goes on.
void BuildIndex(const Graph& graph, Checkpoint checkpoint = NeverStop);

// Frees an index that the server built by itself, for work that needs the room.
void DropUnaskedIndex(const Graph& graph);

}  // namespace hopwave
