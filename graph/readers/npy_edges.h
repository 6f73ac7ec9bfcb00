// Edges and vertices in NumPy's .npy files, and in the .npz archives of them that SciPy writes.
#pragma once

#include "graph/edge_collector.h"
#include "graph/edge_list.h"
#include "graph/readers/input.h"
#include "graph/readers/npy_stream.h"

namespace hopwave {

// Reads this part and all later ones, each an array of integers of shape (2, E) or (E, 2).
EdgeList ReadNpyEdges(Input& input, EdgeCollector edges);

// Reads a list of vertices, of shape (V,) or (V, 1).
IdMap ReadNpyVertices(Input& input);

// Takes `count` ids from `array`, in pieces that AddTargets() pairs up with later ones.
Chunks<int64_t> TakeSources(NpyStream& array, uint64_t count, ChunkStore* store);
void AddTargets(Chunks<int64_t> sources, NpyStream& targets, EdgeCollector& edges);

// Adds the edges of an array of two axes. `edge_axis` is the one along which they lie.
void AddEdgeArray(NpyStream& array, size_t edge_axis, EdgeCollector& edges);

// Reads one part, in csr, csc or coo form. The entry (i, j) is an edge from i to j, with ids from
// 0.
EdgeList ReadNpz(Input& input, bool ignore_weights);

}  // namespace hopwave
