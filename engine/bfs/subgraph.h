// The edges among the vertices that a search reached.
#pragma once

#include "engine/bfs/bfs.h"
#include "engine/resident/graph.h"

namespace hopwave {

// Fills in the edges of `result`, which has its vertices and has no edges yet.
void ListSubgraph(const Graph& graph, const SearchSpec& spec, Subgraph kind, BfsResult& result,
                  Checkpoint checkpoint);

}  // namespace hopwave
