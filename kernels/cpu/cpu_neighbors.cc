// NeighborKernels on a team of threads.

#include <array>

#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/walk/thread_group.h"
#include "kernels/neighbor_kernels.h"

namespace hopwave::cpu {
namespace {

constexpr size_t kRowsPerTask = 512;
constexpr size_t kEdgesPerTask = size_t{1} << 16;

HOPWAVE_HOT void RenumberRange(SetNumbering set, const Vertex* vertices, IndexRange range,
                               uint32_t* numbers) {
  for (size_t i = range.begin; i < range.end; ++i) numbers[i] = set.NumberOf(vertices[i]);
}

class CpuNeighbors final : public NeighborKernels {
 public:
  explicit CpuNeighbors(ThreadTeam& team) : team_(team) {}

  void Measure(const InEdges& in, uint32_t rows, InDegree* degrees) override {
    team_.ForEachIndex(rows, kRowsPerTask,
                       [&](uint32_t row) { degrees[row] = MeasureRow(in, row); });
  }

  void ListInEdges(const InEdges& in, uint32_t first_row, const GcnTerm* terms,
                   const EdgeLists& lists) override {
    team_.ForEachIndex(lists.count, kRowsPerTask, [&](uint32_t i) {
      if (lists.offsets[i] == lists.offsets[i + 1]) return;
      uint64_t at = lists.offsets[i] - lists.offsets[0];
      const uint32_t row = first_row + i;
      const auto list = [&](Vertex source, double weight) {
        if (lists.weights != nullptr) lists.weights[at] = weight;
        lists.sources[at++] = source;
      };
      terms != nullptr ? ForEachGcnEdge(in, row, in.base + row, terms, list)
                       : in.ForEach(row, list);
    });
  }

  void MarkCrossings(const Crossings& crossings) override {
    team_.ForEachIndex(crossings.rows, kRowsPerTask,
                       [&](uint32_t row) { crossings.Mark<Atomics>(row, 0, 1); });
  }

  void Renumber(SetNumbering set, const Vertex* vertices, uint64_t count,
                uint32_t* numbers) override {
    team_.ForEachRange(count, kEdgesPerTask, [=](int /*member*/, IndexRange range) {
      RenumberRange(set, vertices, range, numbers);
    });
  }

  void Sample(const InEdges& in, const Sampling& sampling) override {
    team_.ForEachIndex(sampling.lists.count, kRowsPerTask, [&](uint32_t i) {
      const SampledRow row(in, sampling, i);
      row.Choose();
      for (uint32_t entry = 0; entry < row.count; ++entry) row.Fetch(entry);
    });
  }

  void CountEdges(const ChosenRows& rows, uint64_t* degrees) override {
    team_.ForEachIndex(rows.count, kRowsPerTask, [&](uint32_t i) {
      degrees[i] = rows.edges.Degree(rows.vertices[i] - rows.base);
    });
  }

  void ListSubgraph(const ChosenRows& rows, const SubgraphView& subgraph, uint64_t* cursor,
                    SubgraphEdge* out) override {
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

 private:
  ThreadTeam& team_;
};

}  // namespace
}  // namespace hopwave::cpu

std::unique_ptr<hopwave::NeighborKernels> hopwave::NeighborKernels::Load(
    const cpu::Threads& threads) {
  return std::make_unique<cpu::CpuNeighbors>(threads.team);
}
