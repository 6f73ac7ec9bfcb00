// The walk from a frontier. It is split by edges, so that a lone hub keeps the whole GPU busy.
//
// This is the merge-path split (Merrill and Garland, SC 2016). Each vertex counts as one item and
// each of its edges as another, so a tile has the same work whatever the degrees are, and touches
// at most kTile vertices. A block takes adjacent tiles, and so searches for its place only once.
//
// A View has the frontier in `queue`, and the prefix sums of its degrees beside it in `scratch`.
#pragma once

#include "kernels/cuda/grid.cuh"
#include "kernels/walk/arcs.h"
#include "kernels/walk/level.h"

namespace hopwave::gpu {

// A view of rows that have not changed, for a kernel that has no registers to spare for an overlay.
template <typename View>
struct AsBuilt : View {};

template <typename View>
__device__ bool ReadsOverlay(const View& search) {
  return search.forward.changed;
}
template <typename View>
__device__ constexpr bool ReadsOverlay(const AsBuilt<View>& /*search*/) {
  return false;
}

// Each item is a vertex that this thread found, or kNoVertex. Loops over the items start all of one
// step's loads before they use any, since a thread stalls only at the first use.
template <uint32_t kCount = kItems>
struct Finds {
  Vertex vertex[kCount];
  Vertex parent[kCount];
  uint64_t degree[kCount];

  template <typename View>
  __device__ void Measure(const View& search) {
#pragma unroll
    for (uint64_t& each : degree) each = 0;
    for (uint32_t side = 0; side < search.forward.sides; ++side) {
      const auto rows = search.RowsOf(side);
#pragma unroll
      for (uint32_t item = 0; item < kCount; ++item) {
        const Vertex measured = vertex[item] == kNoVertex ? search.base : vertex[item];
        const VertexRow row = rows[measured];
        degree[item] += ReadsOverlay(search) ? row.degree() : row.edges.AsBuilt(row.index).size();
      }
    }
    if (!search.filter.tests_vertices()) return;
#pragma unroll
    for (uint32_t item = 0; item < kCount; ++item) {
      if (vertex[item] != kNoVertex && search.IsCutOff(vertex[item])) degree[item] = 0;
    }
  }

  // Whether any thread of the block has a vertex. All call this together.
  __device__ bool AnyInBlock() const {
    bool any = false;
#pragma unroll
    for (const Vertex each : vertex) any |= each != kNoVertex;
    return __syncthreads_or(any) != 0;
  }
};

struct EdgeTileStorage {
  // The tile's vertices, after the last of the tile before if that ended with it.
  int64_t starts[kTile + 1];  // Counted from the tile's first item.
  Vertex vertices[kTile + 1];
};

HOPWAVE_HOST_DEVICE inline uint64_t ItemsOf(Frontier frontier) {
  return frontier.edges + frontier.size();
}

// The first item of the frontier's vertex `index`.
template <typename View>
__device__ uint64_t StartOf(const View& search, Frontier frontier, uint64_t index) {
  return search.scratch[frontier.begin + index] + index;
}

// The frontier vertex that holds `item`. The block probes kThreads places at once, so two rounds
// settle 65,536 vertices.
template <typename View>
__device__ uint32_t FindVertex(const View& search, Frontier frontier, uint64_t item) {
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

// Lists the frontier's vertices from `first` to the last that starts in the tile, and counts them.
template <typename View>
__device__ uint32_t ListVertices(const View& search, Frontier frontier, uint32_t first,
                                 uint64_t first_item, EdgeTileStorage& storage) {
  uint32_t count = 0;
  for (uint32_t added = kThreads; added == kThreads; count += added) {
    const uint32_t i = count + threadIdx.x;
    bool inside = false;
    if (i < frontier.size() - first) {
      const Vertex vertex = search.queue[frontier.begin + first + i];
      const auto start = static_cast<int64_t>(StartOf(search, frontier, first + i) - first_item);
      inside = start < int64_t{kTile};
      if (inside) {
        storage.starts[i] = start;
        storage.vertices[i] = vertex;
      }
    }
    added = __syncthreads_count(inside);
  }
  return count;
}

// Apart, so that it takes no registers from the walks of a graph that has not changed.
static __device__ __attribute__((noinline)) uint64_t IndexInChanged(RowChanges changes,
                                                                    uint64_t begin, uint32_t row,
                                                                    uint64_t number) {
  return RowArcs::Of({begin, begin}, changes, row).IndexOf(number);
}

// Sets each vertex to its parent's neighbour of that number, counting through both sides, or to
// kNoVertex past the last or along an arc that may not be followed.
template <typename View, uint32_t kCount>
__device__ void Follow(const View& search, const uint64_t (&numbers)[kCount],
                       Finds<kCount>& edges) {
  uint64_t left[kCount];
#pragma unroll
  for (uint32_t item = 0; item < kCount; ++item) {
    edges.vertex[item] = kNoVertex;
    left[item] = numbers[item];
  }
  for (uint32_t side = 0; side < search.forward.sides; ++side) {
    const auto rows = search.RowsOf(side);
    uint64_t begins[kCount];
    uint64_t ends[kCount];
#pragma unroll
    for (uint32_t item = 0; item < kCount; ++item) {
      const VertexRow row = rows[edges.parent[item]];
      begins[item] = row.edges.offsets[row.index];
      ends[item] = row.edges.offsets[row.index + 1];
    }
#pragma unroll
    for (uint32_t item = 0; item < kCount; ++item) {
      const VertexRow row = rows[edges.parent[item]];
      const RowState state =
          ReadsOverlay(search) ? row.edges.changes.StateOf(row.index) : RowState{};
      const uint64_t degree = state ? state.degree() : ends[item] - begins[item];
      if (left[item] < degree) {
        uint64_t edge = begins[item] + left[item];
        if (state) edge = IndexInChanged(row.edges.changes, begins[item], row.index, left[item]);
        const ArcArrays arrays = state ? row.edges.Locate(edge) : ArcArrays(row.edges);
        edges.vertex[item] = Cross(arrays, edge, search.filter);
      }
      left[item] -= degree;  // Once it is found, this wraps far past any degree.
    }
  }
}

// Calls visit(edges) on every thread of the block, for the tiles of the items [begin, end), until
// it returns true, and returns whether it did. An edge's head is in `vertex` and its tail in
// `parent`. Adjacent threads get adjacent edges, so their loads coalesce.
template <typename View, typename Visit>
__device__ bool AnyEdgeTile(const View& search, Frontier frontier, uint64_t begin, uint64_t end,
                            EdgeTileStorage& storage, Visit visit) {
  if (begin >= end) return false;
  uint32_t first = FindVertex(search, frontier, begin);
  for (uint64_t first_item = begin; first_item < end; first_item += kTile) {
    const uint32_t count = ListVertices(search, frontier, first, first_item, storage);
    first += count - 1;

    // An item past the frontier's end falls past the last vertex's last edge.
    const auto item_at = [](uint32_t slot) { return int64_t{slot * kThreads + threadIdx.x}; };
    uint32_t owners[kItems] = {};
    for (uint32_t span = count; span > 1; span -= span / 2) {
#pragma unroll
      for (uint32_t slot = 0; slot < kItems; ++slot) {
        if (storage.starts[owners[slot] + span / 2] <= item_at(slot)) owners[slot] += span / 2;
      }
    }
    Finds<> edges;
    uint64_t numbers[kItems];
#pragma unroll
    for (uint32_t slot = 0; slot < kItems; ++slot) {
      edges.parent[slot] = storage.vertices[owners[slot]];
      numbers[slot] = static_cast<uint64_t>(item_at(slot) - storage.starts[owners[slot]]);
    }
    __syncthreads();
    Follow(search, numbers, edges);
    // A vertex that is cut off still has its one item.
    if (search.filter.tests_vertices() && frontier.begin >= search.sources) {
#pragma unroll
      for (uint32_t slot = 0; slot < kItems; ++slot) {
        if (search.IsCutOff(edges.parent[slot])) edges.vertex[slot] = kNoVertex;
      }
    }
    if (visit(edges)) return true;
  }
  return false;
}

// Calls visit(edges) likewise for this block's share of all the frontier's tiles.
template <typename View, typename Visit>
__device__ void ForEachEdgeTile(const View& search, Frontier frontier, EdgeTileStorage& storage,
                                Visit visit) {
  const uint64_t share = CeilDiv(CeilDiv(ItemsOf(frontier), kTile), gridDim.x) * kTile;
  const uint64_t begin = share * blockIdx.x;
  const uint64_t end = min(begin + share, ItemsOf(frontier));
  AnyEdgeTile(search, frontier, begin, end, storage, [&](Finds<>& edges) {
    visit(edges);
    return false;
  });
}

}  // namespace hopwave::gpu
