#include "kernels/cpu/cpu_neighbors.h"

#include <array>

#include "kernels/cpu/crew.h"
#include "kernels/cpu/dispatch.h"

namespace hopwave::cpu {
namespace {

constexpr size_t kRowsPerTask = 512;
constexpr size_t kEdgesPerTask = size_t{1} << 16;

HOPWAVE_HOT void RenumberRange(SetNumbering set, const Vertex* vertices, IndexRange range,
                               uint32_t* numbers) {
  for (size_t i = range.begin; i < range.end; ++i) numbers[i] = set.NumberOf(vertices[i]);
}

template <typename Visit>
void ForEachRow(ThreadTeam& team, uint32_t rows, Visit visit) {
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

void CpuNeighbors::MarkCrossings(const Crossings& crossings) {
  ForEachRow(team_, crossings.rows, [&](uint32_t row) { crossings.Mark<Atomics>(row, 0, 1); });
}

void CpuNeighbors::Renumber(SetNumbering set, const Vertex* vertices, uint64_t count,
                            uint32_t* numbers) {
  team_.ForEachRange(count, kEdgesPerTask, [=](int /*member*/, IndexRange range) {
    RenumberRange(set, vertices, range, numbers);
  });
}

void CpuNeighbors::Sample(const InEdges& in, const Sampling& sampling) {
  ForEachRow(team_, sampling.lists.count, [&](uint32_t i) {
    const SampledRow row(in, sampling, i);
    row.Choose();
    for (uint32_t entry = 0; entry < row.count; ++entry) row.Fetch(entry);
  });
}

void CpuNeighbors::CountEdges(const ChosenRows& rows, uint64_t* degrees) {
  ForEachRow(team_, rows.count,
             [&](uint32_t i) { degrees[i] = rows.edges.Degree(rows.vertices[i] - rows.base); });
}

void CpuNeighbors::ListSubgraph(const ChosenRows& rows, const SubgraphView& subgraph,
                                uint64_t* cursor, SubgraphEdge* out) {
  team_.ForEachRange(rows.count, kRowsPerTask, [&](int /*member*/, IndexRange range) {
    std::array<SubgraphEdge, 1024> held;
    size_t count = 0;
    const auto flush = [&] {
      std::copy_n(held.data(), count, out + Atomics::FetchAdd(*cursor, count));
      count = 0;
    };
    for (const Vertex vertex : std::span(rows.vertices + range.begin, range.size())) {
      subgraph.ForEachEdge(rows.edges, vertex - rows.base, vertex, [&](SubgraphEdge edge) {
        held[count++] = edge;
        if (count == held.size()) flush();
      });
    }
    flush();
  });
}

}  // namespace hopwave::cpu
