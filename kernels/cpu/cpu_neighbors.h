// NeighborKernels on a team of threads.
#pragma once

#include "base/thread_team.h"
#include "kernels/neighbor_kernels.h"

namespace hopwave::cpu {

class CpuNeighbors final : public NeighborKernels {
 public:
  explicit CpuNeighbors(ThreadTeam& team) : team_(team) {}

  void Measure(const InEdges& in, uint32_t rows, InDegree* degrees) override;
  void ListGcnEdges(const InEdges& in, uint32_t first_row, const GcnTerm* terms,
                    const EdgeLists& lists) override;
  void MarkCrossings(const Crossings& crossings) override;
  void Renumber(SetNumbering set, const Vertex* vertices, uint64_t count,
                uint32_t* numbers) override;
  void Sample(const InEdges& in, const Sampling& sampling) override;
  void CountEdges(const ChosenRows& rows, uint64_t* degrees) override;
  void ListSubgraph(const ChosenRows& rows, const SubgraphView& subgraph, uint64_t* cursor,
                    SubgraphEdge* out) override;

 private:
  ThreadTeam& team_;
};

}  // namespace hopwave::cpu
