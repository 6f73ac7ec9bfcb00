// The kernel that sweeps a rank's own vertices, for a pull and for the commit of a dense push.
#pragma once

#include "kernels/cuda/append.cuh"

namespace hopwave::gpu {

// A lane reads this many of its own neighbours. The warp shares out the rest of a longer row.
inline constexpr uint32_t kSoloEdges = 8;

// The warp scans neighbors[begin, end) together, and every lane gets the first that is visited.
__device__ inline Vertex ScanAsWarp(const Word* visited, const Vertex* neighbors, uint64_t begin,
                                    uint64_t end) {
  for (; begin < end; begin += kWarp) {
    const Vertex neighbor = begin + Lane() < end ? neighbors[begin + Lane()] : kNoVertex;
    const uint32_t hits =
        __ballot_sync(kAllLanes, neighbor != kNoVertex && TestBit(visited, neighbor));
    if (hits != 0) return __shfl_sync(kAllLanes, neighbor, __ffs(static_cast<int>(hits)) - 1);
  }
  return kNoVertex;
}

// A visited neighbour of this lane's row, other than its first, if the lane is `searching`. The
// whole warp calls this together.
__device__ inline Vertex ScanRow(const Word* visited, const Adjacency& edges, uint32_t row,
                                 bool searching) {
  uint64_t edge = searching ? edges.offsets[row] + 1 : 0;
  const uint64_t end = searching ? edges.offsets[row + 1] : 0;
  Vertex parent = kNoVertex;
  for (const uint64_t solo_end = min(end, edge + kSoloEdges);
       edge < solo_end && parent == kNoVertex; ++edge) {
    const Vertex neighbor = edges.neighbors[edge];
    if (TestBit(visited, neighbor)) parent = neighbor;
  }

  uint32_t unfinished = __ballot_sync(kAllLanes, parent == kNoVertex && edge < end);
  for (; unfinished != 0; unfinished &= unfinished - 1) {
    const int lane = __ffs(static_cast<int>(unfinished)) - 1;
    const Vertex found = ScanAsWarp(visited, edges.neighbors, __shfl_sync(kAllLanes, edge, lane),
                                    __shfl_sync(kAllLanes, end, lane));
    if (static_cast<int>(Lane()) == lane) parent = found;
  }
  return parent;
}

// Gives each `wanted` row that has no parent yet a visited neighbour in `edges`, if it has one.
// Item i of a thread is row + i * kWarp. All first neighbours are tried before any row is read.
__device__ inline void Probe(const Word* visited, const Adjacency& edges, uint32_t row,
                             const bool (&wanted)[kItems], Vertex (&parents)[kItems]) {
  bool missed[kItems];
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    const uint32_t own = row + item * kWarp;
    missed[item] = wanted[item] && parents[item] == kNoVertex && TestBit(edges.nonempty, own);
    if (missed[item] && TestBit(visited, edges.first[own])) {
      parents[item] = edges.first[own];
      missed[item] = false;
    }
  }
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    const Vertex parent = ScanRow(visited, edges, row + item * kWarp, missed[item]);
    if (missed[item]) parents[item] = parent;
  }
}

enum class Sweep { kPull, kCommit };

// A warp owns kItems * kWarp rows of a tile, which are whole words, so it writes them with no
// atomics.
template <Sweep kSweep>
__global__ void __launch_bounds__(kThreads, kMinBlocks)
    SweepKernel(const __grid_constant__ SearchView search, Frontier frontier, Tally* tally) {
  static_assert(kItems % 2 == 0 && kRowMultiple % (kItems * kWarp) == 0);
  ForEachTile(search.rows, [&](uint64_t first_row) {
    const uint32_t row = static_cast<uint32_t>(first_row) + Warp() * kItems * kWarp + Lane();
    const bool in_range = row < search.rows;

    bool wanted[kItems];
    Finds finds;
#pragma unroll
    for (uint32_t item = 0; item < kItems; ++item) {
      const Vertex vertex = search.base + row + item * kWarp;
      wanted[item] = in_range && !TestBit(search.visited, vertex) &&
                     (kSweep == Sweep::kPull || TestBit(search.next, vertex));
      finds.parent[item] = kNoVertex;
    }

    if (kSweep == Sweep::kPull || search.parents != nullptr) {
      for (uint32_t side = 0; side < search.backward.sides; ++side) {
        Probe(search.visited, search.backward.side[side], row, wanted, finds.parent);
      }
    }

    uint32_t ballots[kItems];
#pragma unroll
    for (uint32_t item = 0; item < kItems; ++item) {
      const bool found = kSweep == Sweep::kPull ? finds.parent[item] != kNoVertex : wanted[item];
      finds.vertex[item] = found ? search.base + row + item * kWarp : kNoVertex;
      ballots[item] = __ballot_sync(kAllLanes, found);
    }
    __syncwarp();  // Every lane has read its marks before lane 0 overwrites them.
    if (in_range && Lane() == 0) {
#pragma unroll
      for (uint32_t item = 0; item < kItems; item += 2) {
        const uint32_t word = (search.base + row + item * kWarp) / kWordBits;
        search.next[word] = search.visited[word] | Word{ballots[item + 1]} << kWarp | ballots[item];
      }
    }
    Append(search, frontier.end, finds, *tally, SharedMemory<AppendStorage>());
  });
}

}  // namespace hopwave::gpu
