// The walk that pulls: each of a warp's rows looks for one arc from a set of vertices.
#pragma once

#include "kernels/cuda/grid.cuh"
#include "kernels/walk/arcs.h"

namespace hopwave::gpu {

// Neighbours are read a whole aligned group at a time, whichever rows they are in.
using NeighborGroup = Vector<Vertex, kLoadBytes / sizeof(Vertex)>;
inline constexpr uint32_t kGroupEdges = kLoadBytes / sizeof(Vertex);
static_assert(kGroupEdges <= kNeighborPadding);

// A lane reads this many groups of its own row. The warp shares out the rest of a longer one.
inline constexpr uint32_t kSoloGroups = 8;

// What a row looks among for its parent.
template <bool kFiltered>
struct Candidates {
  const Word* visited;
  const Adjacency& edges;
  EdgeFilter filter;

  __device__ bool Allows(uint64_t edge) const { return !kFiltered || filter.Follows(edges, edge); }
};

// The first visited one of the neighbours [begin, end) that is in the same group as `begin`.
template <bool kFiltered>
__device__ Vertex ScanGroup(const Candidates<kFiltered>& among, uint64_t begin, uint64_t end) {
  const uint64_t first = begin / kGroupEdges * kGroupEdges;
  const NeighborGroup group =
      *reinterpret_cast<const NeighborGroup*>(among.edges.neighbors + first);
  Word words[kGroupEdges];
#pragma unroll
  for (uint32_t i = 0; i < kGroupEdges; ++i) {
    const bool open = first + i >= begin && first + i < end && among.Allows(first + i);
    words[i] = open ? among.visited[group.at[i] / kWordBits] : 0;
  }
  Vertex parent = kNoVertex;
#pragma unroll
  for (uint32_t i = kGroupEdges; i > 0; --i) {
    if ((words[i - 1] & BitOf(group.at[i - 1])) != 0) parent = group.at[i - 1];
  }
  return parent;
}

// The warp scans the neighbours [begin, end) together, and every lane gets the first that is
// visited. `begin` starts a group.
template <bool kFiltered>
__device__ Vertex ScanAsWarp(const Candidates<kFiltered>& among, uint64_t begin, uint64_t end) {
  for (; begin < end; begin += uint64_t{kWarp} * kGroupEdges) {
    const uint64_t own = begin + uint64_t{Lane()} * kGroupEdges;
    const Vertex parent = own < end ? ScanGroup(among, own, end) : kNoVertex;
    const uint32_t hits = __ballot_sync(kAllLanes, parent != kNoVertex);
    if (hits != 0) return __shfl_sync(kAllLanes, parent, __ffs(static_cast<int>(hits)) - 1);
  }
  return kNoVertex;
}

// A visited neighbour of this lane's row, after the first `tried`, if the lane is `searching`. The
// whole warp calls this together.
template <bool kFiltered>
__device__ Vertex ScanRow(const Candidates<kFiltered>& among, uint32_t row, uint32_t tried,
                          bool searching) {
  uint64_t edge = searching ? among.edges.offsets[row] + tried : 0;
  const uint64_t end = searching ? among.edges.offsets[row + 1] : 0;
  Vertex parent = kNoVertex;
  for (uint32_t group = 0; group < kSoloGroups && edge < end && parent == kNoVertex; ++group) {
    parent = ScanGroup(among, edge, end);
    edge = RoundUp(edge + 1, kGroupEdges);
  }

  uint32_t unfinished = __ballot_sync(kAllLanes, parent == kNoVertex && edge < end);
  for (; unfinished != 0; unfinished &= unfinished - 1) {
    const int lane = __ffs(static_cast<int>(unfinished)) - 1;
    const Vertex found =
        ScanAsWarp(among, __shfl_sync(kAllLanes, edge, lane), __shfl_sync(kAllLanes, end, lane));
    if (static_cast<int>(Lane()) == lane) parent = found;
  }
  return parent;
}

// Gives each `wanted` row that has no parent yet a visited neighbour, if it has one. Item i of a
// thread is row + i * kWarp. All first neighbours are tried before any row is read.
__device__ inline void Probe(const Candidates<false>& among, uint32_t row,
                             const bool (&wanted)[kItems], Vertex (&parents)[kItems]) {
  const Adjacency& edges = among.edges;
  uint32_t degrees[kItems];
  Vertex firsts[kItems];
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    const uint32_t own = row + item * kWarp;
    firsts[item] = wanted[item] ? edges.heads.neighbors[own] : 0;
    degrees[item] = wanted[item] && parents[item] == kNoVertex ? edges.degrees[own] : 0;
  }
  Word words[kItems];
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    words[item] = degrees[item] > 0 ? among.visited[firsts[item] / kWordBits] : 0;
  }
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    const bool hit = (words[item] & BitOf(firsts[item])) != 0;
    const Vertex other = ScanRow(among, row + item * kWarp, 1, degrees[item] > 1 && !hit);
    if (degrees[item] > 0) parents[item] = hit ? firsts[item] : other;
  }
}

// The same for a row that has changed, which the whole warp reads, one arc to a lane.
__device__ inline Vertex ScanChangedRow(const Candidates<true>& among, uint32_t row) {
  const RowArcs arcs = among.edges.ArcsOf(row);
  for (uint64_t first = 0; first < arcs.degree; first += kWarp) {
    const uint64_t number = min(first + Lane(), arcs.degree - 1);
    const Vertex from = RowArc(among.edges, arcs, number).Cross(among.filter);
    const uint32_t hits =
        __ballot_sync(kAllLanes, from != kNoVertex && TestBit(among.visited, from));
    if (hits != 0) return __shfl_sync(kAllLanes, from, __ffs(static_cast<int>(hits)) - 1);
  }
  return kNoVertex;
}

// First neighbours are kept without what a filter tests, and as they were built, so this reads
// every row from its start.
__device__ inline void Probe(const Candidates<true>& among, uint32_t row,
                             const bool (&wanted)[kItems], Vertex (&parents)[kItems]) {
#pragma unroll
  for (uint32_t item = 0; item < kItems; ++item) {
    const bool searching = wanted[item] && parents[item] == kNoVertex;
    const uint32_t own = row + item * kWarp;
    const bool changed = searching && among.edges.changes.StateOf(own);
    Vertex parent = ScanRow(among, own, 0, searching && !changed);
    for (uint32_t rest = __ballot_sync(kAllLanes, changed); rest != 0; rest &= rest - 1) {
      const int lane = __ffs(static_cast<int>(rest)) - 1;
      const Vertex found = ScanChangedRow(among, __shfl_sync(kAllLanes, own, lane));
      if (static_cast<int>(Lane()) == lane) parent = found;
    }
    if (searching) parents[item] = parent;
  }
}

}  // namespace hopwave::gpu
