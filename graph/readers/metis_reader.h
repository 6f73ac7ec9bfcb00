// METIS graph files: a header of counts, and then each vertex's neighbours on a line of its own.
#pragma once

#include "graph/edge_list.h"
#include "graph/readers/input.h"

namespace hopwave {

// The graph is undirected. Its vertices' sizes and weights are checked, and not kept. It goes on
// into later parts for as long as vertices are missing.
EdgeList ReadMetis(Input& input, bool ignore_weights);

}  // namespace hopwave
