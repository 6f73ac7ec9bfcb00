// Top-down kernels. SearchKernels says what each does.
#pragma once

#include "kernels/cuda/bfs/visit.cuh"

namespace hopwave::gpu {

// Kernels that carry parents through a tile of edges need more registers.
inline constexpr uint32_t kMinPushBlocks = kMinBlocks - 1;

template <typename View>
__global__ void __launch_bounds__(kThreads, kMinBlocks)
    SeedKernel(const __grid_constant__ View search, uint32_t level_begin, const Vertex* vertices,
               uint32_t count, LevelReport* report) {
  ForEachTile(count, [&](uint64_t first) {
    SeedTile(search, level_begin, vertices, first, count, *report, SharedMemory<AppendStorage>());
  });
}

template <typename View>
__device__ void PushLevel(const View& search, Frontier frontier, LevelReport& report,
                          PushStorage& storage) {
  ForEachEdgeTile(search, frontier, storage.tile, [&](Finds<>& edges) {
    ClaimAndAppend(search, frontier.end, edges, report, storage.append);
  });
}

static __global__ void __launch_bounds__(kThreads, kMinPushBlocks)
    PushKernel(const __grid_constant__ SearchView search, Frontier frontier, LevelReport* report) {
  PushLevel(search, frontier, *report, SharedMemory<PushStorage>());
}

// The threads that share a vertex of a flat level.
inline constexpr uint32_t kFan = 4;

// A level of a road network has no hubs and too few vertices to fill the GPU, so it takes as long
// as one thread's chain of loads. This keeps the chain short: it searches for no edge, looks at no
// bit before it claims it, and measures a neighbour meanwhile.
template <typename View>
__device__ void PushFlatLevel(const View& search, Frontier frontier, LevelReport& report,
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
    AppendMeasured(search, frontier.end, edge, report, storage);
  }
}

// Calls found(vertex, parent) once for each unvisited neighbour, having marked it in `next`.
template <typename View, typename Found>
__device__ void MarkNeighbors(const View& search, Frontier frontier, EdgeTileStorage& storage,
                              Found found) {
  ForEachEdgeTile(search, frontier, storage, [&](Finds<>& edges) {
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
  MarkNeighbors(search, frontier, SharedMemory<EdgeTileStorage>(),
                [](Vertex /*vertex*/, Vertex /*parent*/) {});
}

static __global__ void __launch_bounds__(kThreads, kMinPushBlocks)
    PostKernel(const __grid_constant__ SearchView search, Frontier frontier, Packets outbox) {
  MarkNeighbors(search, frontier, SharedMemory<EdgeTileStorage>(),
                [&](Vertex vertex, Vertex parent) {
                  outbox.Enclose<Atomics>(vertex / search.rows, Packets::Entry(vertex, parent));
                });
}

static __global__ void __launch_bounds__(kThreads, kMinBlocks)
    AcceptKernel(const __grid_constant__ SearchView search, Frontier frontier, Packets inbox,
                 Packets outbox, LevelReport* report) {
  if (inbox.Overflowed()) {
    if (blockIdx.x == 0 && threadIdx.x == 0) report->overflowed = 1;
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
  ForEachTile(slots, [&](uint64_t first) {
    Finds<> finds;
#pragma unroll
    for (uint32_t item = 0; item < kItems; ++item) {
      const uint64_t i = first + item * kThreads + threadIdx.x;
      const Word candidate = i < slots ? entry_of(inbox, i) : Packets::Entry(kNoVertex, kNoVertex);
      finds.vertex[item] = Packets::VertexOf(candidate);
      finds.parent[item] = Packets::ParentOf(candidate);
    }
    ClaimAndAppend(search, frontier.end, finds, *report, SharedMemory<AppendStorage>());
  });
}

}  // namespace hopwave::gpu
