// The kernels by which two ends of a search meet, and a path is traced. SearchKernels says what
// each does.
#pragma once

#include "kernels/cuda/grid.cuh"
#include "kernels/search_view.h"

namespace hopwave::gpu {

__device__ inline void SiftEntries(const SearchView& search, Frontier entries, const Word* goals,
                                   Tally* tally) {
  ForEachIndex(entries.size(), [&](uint64_t i) {
    const Vertex vertex = search.queue[entries.begin + i];
    if (!search.Owns(vertex)) return;
    if (entries.begin + i < search.sources || !search.IsCutOff(vertex)) {
      Atomics::FetchOr(search.passed[vertex / kWordBits], BitOf(vertex));
    }
    if (goals != nullptr && TestBit(goals, vertex)) Atomics::Store(tally->find, vertex + 1);
  });
}

static __global__ void SiftKernel(const __grid_constant__ SearchView search, Frontier entries,
                                  const Word* goals, Tally* tally) {
  SiftEntries(search, entries, goals, tally);
}

static __global__ void FindParentKernel(const __grid_constant__ SearchView search, Frontier level,
                                        Vertex vertex, Tally* tally) {
  ForEachIndex(level.size(), [&](uint64_t i) {
    if (search.queue[level.begin + i] == vertex) tally->find = search.parents[level.begin + i] + 1;
  });
}

// Follows FindParentKernel.
static __global__ void FindTypeKernel(Adjacency side, TypeFilter types, uint32_t row,
                                      Tally* tally) {
  ForEachIndex(side.Degree(row), [&](uint64_t i) {
    const uint64_t edge = side.offsets[row] + i;
    if (side.neighbors[edge] + 1 == tally->find && types.Allows(side, edge)) {
      Atomics::Store(tally->find_type, side.types[edge]);
    }
  });
}

}  // namespace hopwave::gpu
