// METIS graph files: a header of counts, and then each vertex's neighbours on a line of its own.
#pragma once

#include "graph/edge_list.h"
#include "graph/readers/line_reader.h"

namespace hopwave {

// The graph is undirected. Its vertices' sizes and weights are checked, and not kept.
EdgeList ReadMetis(LineReader& lines, bool ignore_weights);

}  // namespace hopwave
