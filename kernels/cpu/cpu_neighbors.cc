#include "kernels/cpu/cpu_neighbors.h"

namespace hopwave::cpu {
namespace {

template <typename Visit>
void ForEachRow(ThreadTeam& team, uint32_t rows, Visit visit) {
  constexpr size_t kRowsPerTask = 512;
  team.ForEachRange(rows, kRowsPerTask, [&](int /*member*/, IndexRange range) {
    for (size_t row = range.begin; row < range.end; ++row) visit(static_cast<uint32_t>(row));
  });
}

}  // namespace

void CpuNeighbors::Measure(const InEdges& in, uint32_t rows, InDegree* degrees) {
  ForEachRow(team_, rows, [&](uint32_t row) { degrees[row] = MeasureRow(in, row); });
}

void CpuNeighbors::ListGcnEdges(const InEdges& in, uint32_t first_row, const GcnTerm* terms,
                                const EdgeLists& lists) {
  ForEachRow(team_, lists.count, [&](uint32_t i) {
    if (lists.offsets[i] == lists.offsets[i + 1]) return;
    uint64_t at = lists.offsets[i] - lists.offsets[0];
    const uint32_t row = first_row + i;
    ForEachGcnEdge(in, row, in.base + row, terms, [&](Vertex source, double weight) {
      lists.sources[at] = source;
      lists.weights[at++] = weight;
    });
  });
}

void CpuNeighbors::Sample(const InEdges& in, const Sampling& sampling) {
  ForEachRow(team_, sampling.lists.count, [&](uint32_t i) {
    const SampledRow row(in, sampling, i);
    row.Choose();
    for (uint32_t entry = 0; entry < row.count; ++entry) row.Fetch(entry);
  });
}

}  // namespace hopwave::cpu
