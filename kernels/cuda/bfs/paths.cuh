// The kernels by which two ends of a search meet, and a path is traced. SearchKernels says what
// each does.
#pragma once

#include "kernels/bfs/search_view.h"
#include "kernels/cuda/grid.cuh"

namespace hopwave::gpu {

__device__ inline void MarkPassedEntries(const SearchView& search, Frontier entries,
                                         const Word* goals, LevelReport* report) {
  ForEachIndex(entries.size(), [&](uint64_t i) {
    const Vertex vertex = search.queue[entries.begin + i];
    if (!search.Owns(vertex)) return;
    if (entries.begin + i < search.sources || !search.IsCutOff(vertex)) {
      Atomics::FetchOr(search.passed[vertex / kWordBits], BitOf(vertex));
    }
    if (goals != nullptr && TestBit(goals, vertex)) Atomics::Store(report->find, vertex + 1);
  });
}

static __global__ void MarkPassedKernel(const __grid_constant__ SearchView search, Frontier entries,
                                        const Word* goals, LevelReport* report) {
  MarkPassedEntries(search, entries, goals, report);
}

static __global__ void FindParentKernel(const __grid_constant__ SearchView search, Frontier level,
                                        Vertex vertex, LevelReport* report) {
  ForEachIndex(level.size(), [&](uint64_t i) {
    if (search.queue[level.begin + i] == vertex) report->find = search.parents[level.begin + i] + 1;
  });
}

// Follows FindParentKernel.
static __global__ void FindTypeKernel(const __grid_constant__ Adjacency side, EdgeFilter filter,
                                      uint32_t row, LevelReport* report) {
  const RowArcs arcs = side.ArcsOf(row);
  ForEachIndex(arcs.degree, [&](uint64_t number) {
    const RowArc arc(side, arcs, number);
    if (arc.Cross(filter) == report->find - 1) Atomics::Store(report->find_type, arc.type());
  });
}

}  // namespace hopwave::gpu
