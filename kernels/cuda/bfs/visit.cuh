// What a block does with a tile of vertices that it has come to.
#pragma once

#include "kernels/cuda/bfs/append.cuh"

namespace hopwave::gpu {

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
template <typename View>
__device__ void ClaimAndAppend(const View& search, uint32_t level_begin, Finds<>& finds,
                               LevelReport& report, AppendStorage& storage) {
  Claim(search.visited, finds);
  Append(search, level_begin, finds, report, storage);
}

// Seeds the tile of `vertices` that starts at `first`.
template <typename View>
__device__ void SeedTile(const View& search, uint32_t level_begin, const Vertex* vertices,
                         uint64_t first, uint32_t count, LevelReport& report,
                         AppendStorage& storage) {
  Finds<> finds;
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    const uint64_t i = first + item * kThreads + threadIdx.x;
    const Vertex vertex = i < count && search.Owns(vertices[i]) ? vertices[i] : kNoVertex;
    if (vertex != kNoVertex) Atomics::FetchOr(search.visited[vertex / kWordBits], BitOf(vertex));
    finds.vertex[item] = finds.parent[item] = vertex;
  }
  Append(search, level_begin, finds, report, storage);
}

}  // namespace hopwave::gpu
