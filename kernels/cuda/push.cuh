// Top-down kernels. SearchKernels says what each does.
#pragma once

#include <cooperative_groups.h>

#include "kernels/cuda/edge_tiles.cuh"

namespace hopwave::gpu {

struct PushStorage {
  EdgeTileStorage tile;
  AppendStorage append;
};

// Visits those of a tile's candidates that no other thread has.
__device__ inline void ClaimAndAppend(const SearchView& search, uint32_t level_begin, Finds& finds,
                                      Tally& tally, AppendStorage& storage) {
#pragma unroll
  for (Vertex& vertex : finds.vertex) {
    if (vertex != kNoVertex && !Claim(search.visited, vertex)) vertex = kNoVertex;
  }
  Append(search, level_begin, finds, tally, storage);
}

// Visits the candidates entry(0) to entry(count - 1), which are packet entries.
template <typename Entry>
__device__ void VisitEntries(const SearchView& search, uint32_t level_begin, uint64_t count,
                             Tally& tally, Entry entry) {
  ForEachTile(count, [&](uint64_t first) {
    Finds finds;
#pragma unroll
    for (uint32_t item = 0; item < kItems; ++item) {
      const uint64_t i = first + item * kThreads + threadIdx.x;
      const Word candidate = i < count ? entry(i) : Packets::Entry(kNoVertex, kNoVertex);
      finds.vertex[item] = Packets::VertexOf(candidate);
      finds.parent[item] = Packets::ParentOf(candidate);
    }
    ClaimAndAppend(search, level_begin, finds, tally, SharedMemory<AppendStorage>());
  });
}

static __global__ void __launch_bounds__(kThreads, kMinBlocks)
    SeedKernel(const __grid_constant__ SearchView search, const Vertex* sources, uint32_t count,
               Tally* tally) {
  VisitEntries(search, 0, count, *tally,
               [&](uint64_t i) { return Packets::Entry(sources[i], sources[i]); });
}

// A cooperative launch: between levels the grid meets, where it would otherwise end and wait for
// the host.
static __global__ void __launch_bounds__(kThreads, kMinBlocks)
    PushLevelsKernel(const __grid_constant__ SearchView search, Frontier frontier, RunLimits limits,
                     Tally* tallies) {
  auto& storage = SharedMemory<PushStorage>();
  for (Tally* tally = tallies;; ++tally) {
    ForEachEdgeTile(search, frontier, storage.tile, [&](Finds& edges) {
      ClaimAndAppend(search, frontier.end, edges, *tally, storage.append);
    });
    if (limits.levels == 0) return;
    cooperative_groups::this_grid().sync();
    if (!limits.Admit(*tally)) return;
    frontier = frontier.Next(*tally);
  }
}

// Calls found(vertex, parent) once for each unvisited neighbour, having marked it in `next`.
template <typename Found>
__device__ void MarkNeighbors(const SearchView& search, Frontier frontier, Found found) {
  ForEachEdgeTile(search, frontier, SharedMemory<EdgeTileStorage>(), [&](const Finds& edges) {
#pragma unroll
    for (uint32_t item = 0; item < kItems; ++item) {
      const Vertex vertex = edges.vertex[item];
      if (vertex != kNoVertex && !TestBit(search.visited, vertex) && Claim(search.next, vertex)) {
        found(vertex, edges.parent[item]);
      }
    }
  });
}

static __global__ void __launch_bounds__(kThreads, kMinBlocks)
    MarkKernel(const __grid_constant__ SearchView search, Frontier frontier) {
  MarkNeighbors(search, frontier, [](Vertex /*vertex*/, Vertex /*parent*/) {});
}

static __global__ void __launch_bounds__(kThreads, kMinBlocks)
    PostKernel(const __grid_constant__ SearchView search, Frontier frontier, Packets outbox) {
  MarkNeighbors(search, frontier, [&](Vertex vertex, Vertex parent) {
    outbox.Enclose<Atomics>(vertex / search.rows, Packets::Entry(vertex, parent));
  });
}

static __global__ void __launch_bounds__(kThreads, kMinBlocks)
    AcceptKernel(const __grid_constant__ SearchView search, Frontier frontier, Packets inbox,
                 Packets outbox, Tally* tally) {
  if (inbox.Overflowed()) {
    if (blockIdx.x == 0 && threadIdx.x == 0) tally->overflowed = 1;
    return;
  }
  const auto entry_of = [](Packets packets, uint64_t i) {
    const auto rank = static_cast<uint32_t>(i / packets.capacity);
    const uint64_t slot = i % packets.capacity;
    return slot < packets.header(rank) ? packets.entries(rank)[slot]
                                       : Packets::Entry(kNoVertex, kNoVertex);
  };
  const uint64_t slots = uint64_t{inbox.ranks} * inbox.capacity;
  ForEachIndex(slots, [&](uint64_t i) {
    const Vertex sent = Packets::VertexOf(entry_of(outbox, i));
    if (sent != kNoVertex) Atomics::Store(search.next[sent / kWordBits], 0);
  });
  VisitEntries(search, frontier.end, slots, *tally, [&](uint64_t i) { return entry_of(inbox, i); });
}

}  // namespace hopwave::gpu
