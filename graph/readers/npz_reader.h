// Sparse matrices as scipy.sparse.save_npz writes them: a zip archive of .npy arrays.
#pragma once

#include "graph/edge_list.h"
#include "graph/readers/input.h"

namespace hopwave {

// Reads one part, in csr, csc or coo form. The entry (i, j) is an edge from i to j, with ids from
// 0.
EdgeList ReadNpz(Input& input, bool ignore_weights);

}  // namespace hopwave
