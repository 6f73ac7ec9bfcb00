// Splitting a frontier's work by edges, so that a lone hub keeps the whole GPU busy.
//
// This is the merge-path split (Merrill and Garland, SC 2016). Each vertex counts as one item and
// each of its edges as another, so a tile has the same work whatever the degrees are, and touches
// at most kTile vertices.
#pragma once

#include "kernels/cuda/append.cuh"

namespace hopwave::gpu {

struct EdgeTileStorage {
  int64_t starts[kTile];  // Of the tile's vertices, counted from the tile's first item.
  Vertex vertices[kTile];
};

HOPWAVE_HOST_DEVICE inline uint64_t ItemsOf(Frontier frontier) {
  return frontier.edges + frontier.size();
}

// The first item of the frontier's vertex `index`.
__device__ inline uint64_t StartOf(const SearchView& search, Frontier frontier, uint64_t index) {
  return search.scratch[frontier.begin + index] + index;
}

// The frontier vertex that holds `item`. The block probes kThreads places at once, so two rounds
// settle 65,536 vertices.
__device__ inline uint32_t FindVertex(const SearchView& search, Frontier frontier, uint64_t item) {
  uint32_t low = 0;
  for (uint32_t span = frontier.size(); span > 1;) {
    const auto step = static_cast<uint32_t>(CeilDiv(span, kThreads));
    const uint64_t probe = uint64_t{threadIdx.x} * step;
    const int passed =
        __syncthreads_count(probe < span && StartOf(search, frontier, low + probe) <= item);
    const uint32_t skipped = static_cast<uint32_t>(passed - 1) * step;
    low += skipped;
    span = min(step, span - skipped);
  }
  return low;
}

// A row's neighbour number `edge`, counting through both sides, or kNoVertex past the last.
__device__ inline Vertex NeighborAt(const Edges& edges, uint32_t row, uint64_t edge) {
#pragma unroll
  for (uint32_t side = 0; side < 2; ++side) {
    if (side == edges.sides) break;
    const Adjacency& adjacency = edges.side[side];
    const uint64_t degree = adjacency.Degree(row);
    if (edge < degree) return adjacency.neighbors[adjacency.offsets[row] + edge];
    edge -= degree;
  }
  return kNoVertex;
}

// Calls visit(edges) on every thread of the block, for each of its tiles. An edge's head is in
// `vertex` and its tail in `parent`. Adjacent threads get adjacent edges, so their loads coalesce.
template <typename Visit>
__device__ void ForEachEdgeTile(const SearchView& search, Frontier frontier,
                                EdgeTileStorage& storage, Visit visit) {
  const uint64_t items = ItemsOf(frontier);
  ForEachTile(items, [&](uint64_t first_item) {
    const uint32_t first = FindVertex(search, frontier, first_item);
    const uint32_t count = min(kTile, frontier.size() - first);
    for (uint32_t i = threadIdx.x; i < count; i += kThreads) {
      storage.starts[i] = static_cast<int64_t>(StartOf(search, frontier, first + i) - first_item);
      storage.vertices[i] = search.queue[frontier.begin + first + i];
    }
    __syncthreads();

    Finds edges;
#pragma unroll
    for (uint32_t slot = 0; slot < kItems; ++slot) {
      const uint32_t item = slot * kThreads + threadIdx.x;
      edges.vertex[slot] = edges.parent[slot] = kNoVertex;
      if (first_item + item >= items) continue;
      uint32_t low = 0;
      for (uint32_t span = count; span > 1; span -= span / 2) {
        if (storage.starts[low + span / 2] <= item) low += span / 2;
      }
      edges.parent[slot] = storage.vertices[low];
      edges.vertex[slot] = NeighborAt(search.forward, edges.parent[slot] - search.base,
                                      static_cast<uint64_t>(item - storage.starts[low]));
    }
    __syncthreads();
    visit(edges);
  });
}

}  // namespace hopwave::gpu
