// Edge lists: one edge a row, as SNAP, KONECT, NetworkX and spreadsheets write them.
#pragma once

#include "graph/edge_collector.h"
#include "graph/readers/input.h"
#include "graph/readers/read_graph.h"

namespace hopwave {

// Reads this part and all later ones.
EdgeList ReadEdgeList(Input& input, EdgeCollector edges, const ReadOptions& options);

}  // namespace hopwave
