// Edge lists: one edge a row, as SNAP, KONECT, NetworkX and spreadsheets write them.
#pragma once

#include "base/checkpoint.h"
#include "graph/edge_list.h"
#include "graph/readers/line_reader.h"
#include "graph/readers/read_graph.h"

namespace hopwave {

// A refusal gives the cause and the remedy, and is about lines.number().
EdgeList ReadEdgeList(LineReader& lines, const ReadOptions& options, Checkpoint checkpoint);

}  // namespace hopwave
