// What every step of a search does with the vertices that it finds.
#pragma once

#include <span>

#include "kernels/bfs/search_view.h"
#include "kernels/cpu/walk/thread_group.h"

namespace hopwave::cpu {

// Reserves queue entries for `count` new vertices, and returns the first.
inline uint32_t Reserve(Frontier frontier, LevelReport& report, uint32_t count) {
  return frontier.end + static_cast<uint32_t>(Atomics::FetchAdd(report.vertices, count));
}

// How much of the degree sum of `vertices` does not count.
template <typename View>
uint64_t CutOffEdges(const View& search, std::span<const Vertex> vertices) {
  uint64_t edges = 0;
  for (size_t i = 0; search.filter.tests_vertices() && i < vertices.size(); ++i) {
    for (uint32_t side = 0; search.IsCutOff(vertices[i]) && side < search.forward.sides; ++side) {
      edges += search.RowsOf(side)[vertices[i]].degree();
    }
  }
  return edges;
}

// Once a level is complete: notes whether `bits` holds the target, if that is this rank's.
inline void NoteTarget(const SearchView& search, const Word* bits, LevelReport& report) {
  if (search.Owns(search.target)) report.found_target = TestBit(bits, search.target);
}

}  // namespace hopwave::cpu
