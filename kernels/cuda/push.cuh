// Top-down kernels. SearchKernels says what each does.
#pragma once

#include <cooperative_groups.h>

#include "kernels/cuda/edge_tiles.cuh"

namespace hopwave::gpu {

// Kernels that carry parents through a tile of edges need more registers.
inline constexpr uint32_t kMinPushBlocks = kMinBlocks - 1;

struct PushStorage {
  EdgeTileStorage tile;
  AppendStorage append;
};

// Drops the vertices whose bits are set in read(vertex), the word that holds them.
template <typename Read>
__device__ void DropSet(Finds<>& finds, Read read) {
  Word words[kItems];
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    words[item] = finds.vertex[item] == kNoVertex ? 0 : read(finds.vertex[item]);
  }
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    if ((words[item] & BitOf(finds.vertex[item])) != 0) finds.vertex[item] = kNoVertex;
  }
}

// Sets the vertices' bits, and keeps those for which this thread was the first to. Most are set
// already, and a load is far cheaper than an atomic.
__device__ inline void Claim(Word* bits, Finds<>& finds) {
  DropSet(finds, [&](Vertex vertex) { return Atomics::Load(bits[vertex / kWordBits]); });
  DropSet(finds,
          [&](Vertex vertex) { return Atomics::FetchOr(bits[vertex / kWordBits], BitOf(vertex)); });
}

// Visits those of a tile's candidates that no other thread has.
__device__ inline void ClaimAndAppend(const SearchView& search, uint32_t level_begin,
                                      Finds<>& finds, Tally& tally, AppendStorage& storage) {
  Claim(search.visited, finds);
  Append(search, level_begin, finds, tally, storage);
}

// Visits the candidates entry(0) to entry(count - 1), which are packet entries.
template <typename Entry>
__device__ void VisitEntries(const SearchView& search, uint32_t level_begin, uint64_t count,
                             Tally& tally, Entry entry) {
  ForEachTile(count, [&](uint64_t first) {
    Finds<> finds;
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

// The threads that share a vertex of a flat level.
inline constexpr uint32_t kFan = 4;

// A level of a road network has no hubs and too few vertices to fill the GPU, so it takes as long
// as one thread's chain of loads. This keeps the chain short: it searches for no edge, looks at no
// bit before it claims it, and measures a neighbour meanwhile.
__device__ inline void PushFlatLevel(const SearchView& search, Frontier frontier, Tally& tally,
                                     AppendStorage& storage) {
  if (blockIdx.x * kThreads / kFan >= frontier.size()) return;
  const uint32_t entry = (blockIdx.x * kThreads + threadIdx.x) / kFan;
  Finds<1> edge;
  edge.parent[0] = search.queue[frontier.begin + min(entry, frontier.size() - 1)];
  const uint32_t own = entry < frontier.size() ? threadIdx.x % kFan : kFlatDegree;
  for (uint32_t done = 0; done < kFlatDegree; done += kFan) {
    Follow(search, {uint64_t{done + own}}, edge);
    if (done > 0 && !edge.AnyInBlock()) return;
    const Vertex vertex = edge.vertex[0];
    const Word seen = vertex == kNoVertex
                          ? 0
                          : Atomics::FetchOr(search.visited[vertex / kWordBits], BitOf(vertex));
    edge.Measure(search);
    if ((seen & BitOf(vertex)) != 0) edge.vertex[0] = kNoVertex;
    AppendMeasured(search, frontier.end, edge, tally, storage);
  }
}

// A cooperative launch: between levels the grid meets, where it would otherwise end and wait for
// the host.
static __global__ void __launch_bounds__(kThreads, kMinPushBlocks)
    PushLevelsKernel(const __grid_constant__ SearchView search, Frontier frontier, RunLimits limits,
                     Tally* tallies) {
  auto& storage = SharedMemory<PushStorage>();
  bool flat = false;
  for (Tally* tally = tallies;; ++tally) {
    if (flat) {
      PushFlatLevel(search, frontier, *tally, storage.append);
    } else {
      ForEachEdgeTile(search, frontier, storage.tile, [&](Finds<>& edges) {
        ClaimAndAppend(search, frontier.end, edges, *tally, storage.append);
      });
    }
    if (limits.levels == 0) return;
    cooperative_groups::this_grid().sync();
    const Tally found = *tally;
    if (!limits.Admit(found)) return;
    frontier = frontier.Next(found);
    flat = found.found_hub == 0 && !search.filters_edges() &&
           frontier.size() <= gridDim.x * (kThreads / kFan);
  }
}

// Calls found(vertex, parent) once for each unvisited neighbour, having marked it in `next`.
template <typename Found>
__device__ void MarkNeighbors(const SearchView& search, Frontier frontier, Found found) {
  ForEachEdgeTile(search, frontier, SharedMemory<EdgeTileStorage>(), [&](Finds<>& edges) {
    DropSet(edges, [&](Vertex vertex) { return search.visited[vertex / kWordBits]; });
    Claim(search.next, edges);
#pragma unroll
    for (uint32_t item = 0; item < kItems; ++item) {
      if (edges.vertex[item] != kNoVertex) found(edges.vertex[item], edges.parent[item]);
    }
  });
}

static __global__ void __launch_bounds__(kThreads, kMinBlocks)
    MarkKernel(const __grid_constant__ SearchView search, Frontier frontier) {
  MarkNeighbors(search, frontier, [](Vertex /*vertex*/, Vertex /*parent*/) {});
}

static __global__ void __launch_bounds__(kThreads, kMinPushBlocks)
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
