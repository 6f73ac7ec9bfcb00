// NeighborKernels on a GPU. A warp fills a list.

#include "kernels/cuda/grid.cuh"
#include "kernels/neighbor_kernels.h"

namespace hopwave::gpu {
namespace {

// A graph is measured once, so a thread adds up a whole row, in the order that a CPU does.
__global__ void MeasureKernel(const __grid_constant__ InEdges in, uint32_t rows,
                              InDegree* degrees) {
  ForEachIndex(rows, [&](uint64_t row) { degrees[row] = MeasureRow(in, row); });
}

__global__ void ListInEdgesKernel(const __grid_constant__ InEdges in, uint32_t first_row,
                                  const GcnTerm* terms, EdgeLists lists) {
  ForEachByWarp(lists.count, [&](uint64_t list) {
    if (lists.offsets[list] == lists.offsets[list + 1]) return;
    const uint32_t row = first_row + list;
    const Vertex target = in.base + row;
    const auto write = [&](uint64_t at, Vertex source, double weight) {
      lists.sources[at] = source;
      if (lists.weights == nullptr) return;
      lists.weights[at] =
          terms != nullptr ? GcnWeight(terms[source], weight, terms[target]) : weight;
    };
    uint64_t at = lists.offsets[list] - lists.offsets[0];
    const RowArcs arcs = in.edges.ArcsOf(row);
    for (uint64_t first = 0; first < arcs.degree; first += kWarp) {
      const RowArc arc(in.edges, arcs, min(first + Lane(), arcs.degree - 1));
      const bool keeps =
          first + Lane() < arcs.degree && (terms == nullptr || arc.neighbor() != target);
      const uint32_t kept = __ballot_sync(kAllLanes, keeps);
      if (keeps) {
        write(at + __popc(kept & LanesBelow()), arc.neighbor(), in.WeightAt(arc.arrays, arc.index));
      }
      at += __popc(kept);
    }
    if (Lane() == 0 && terms != nullptr) write(at, target, terms[target].loop_weight);
  });
}

__global__ void MarkCrossingsKernel(const __grid_constant__ Crossings crossings) {
  ForEachByWarp(crossings.rows, [&](uint64_t row) { crossings.Mark<Atomics>(row, Lane(), kWarp); });
}

__global__ void RenumberKernel(SetNumbering set, const Vertex* vertices, uint64_t count,
                               uint32_t* numbers) {
  ForEachIndex(count, [&](uint64_t i) { numbers[i] = set.NumberOf(vertices[i]); });
}

__global__ void SampleKernel(const __grid_constant__ InEdges in, Sampling sampling) {
  ForEachByWarp(sampling.lists.count, [&](uint64_t list) {
    const SampledRow row(in, sampling, list);
    if (Lane() == 0) row.Choose();
    __syncwarp();
    for (uint64_t entry = Lane(); entry < row.count; entry += kWarp) row.Fetch(entry);
  });
}

__global__ void CountEdgesKernel(const __grid_constant__ ChosenRows rows, uint64_t* degrees) {
  ForEachIndex(rows.count,
               [&](uint64_t i) { degrees[i] = rows.edges.Degree(rows.vertices[i] - rows.base); });
}

__global__ void ListSubgraphKernel(const __grid_constant__ ChosenRows rows, SubgraphView subgraph,
                                   uint64_t* cursor, SubgraphEdge* out) {
  ForEachByWarp(rows.count, [&](uint64_t i) {
    const Vertex vertex = rows.vertices[i];
    for (uint32_t side = 0; side < rows.edges.sides; ++side) {
      const Adjacency& edges = rows.edges.side[side];
      const RowArcs row = edges.ArcsOf(vertex - rows.base);
      for (uint64_t first = 0; first < row.degree; first += kWarp) {
        const RowArc arc(edges, row, min(first + Lane(), row.degree - 1));
        const bool listed =
            first + Lane() < row.degree && subgraph.Lists(arc.arrays, side, vertex, arc.index);
        const uint64_t at = ReserveByWarp(*cursor, listed ? 1 : 0);
        if (listed) out[at] = subgraph.EdgeAt(arc.arrays, side, vertex, arc.index);
      }
    }
  });
}

class CudaNeighbors final : public NeighborKernels {
 public:
  explicit CudaNeighbors(const LaunchTarget& target) : target_(target) {
    Preload(MeasureKernel, ListInEdgesKernel, MarkCrossingsKernel, RenumberKernel, SampleKernel,
            CountEdgesKernel, ListSubgraphKernel);
  }

  void Measure(const InEdges& in, uint32_t rows, InDegree* degrees) override {
    Run(MeasureKernel, ShapeOfThreads(target_, rows), in, rows, degrees);
  }

  void ListInEdges(const InEdges& in, uint32_t first_row, const GcnTerm* terms,
                   const EdgeLists& lists) override {
    Run(ListInEdgesKernel, ShapeOf(lists), in, first_row, terms, lists);
  }

  void MarkCrossings(const Crossings& crossings) override {
    Run(MarkCrossingsKernel, ShapeOfThreads(target_, uint64_t{crossings.rows} * kWarp), crossings);
  }

  void Renumber(SetNumbering set, const Vertex* vertices, uint64_t count,
                uint32_t* numbers) override {
    Run(RenumberKernel, ShapeFor(target_, count), set, vertices, count, numbers);
  }

  void Sample(const InEdges& in, const Sampling& sampling) override {
    Run(SampleKernel, ShapeOf(sampling.lists), in, sampling);
  }

  void CountEdges(const ChosenRows& rows, uint64_t* degrees) override {
    Run(CountEdgesKernel, ShapeOfThreads(target_, rows.count), rows, degrees);
  }

  void ListSubgraph(const ChosenRows& rows, const SubgraphView& subgraph, uint64_t* cursor,
                    SubgraphEdge* out) override {
    Run(ListSubgraphKernel, ShapeOfThreads(target_, uint64_t{rows.count} * kWarp), rows, subgraph,
        cursor, out);
  }

 private:
  LaunchShape ShapeOf(const EdgeLists& lists) const {
    return ShapeOfThreads(target_, uint64_t{lists.count} * kWarp);
  }

  LaunchTarget target_;
};

}  // namespace
}  // namespace hopwave::gpu

std::unique_ptr<hopwave::NeighborKernels> hopwave::NeighborKernels::Load(
    const gpu::LaunchTarget& target) {
  return std::make_unique<gpu::CudaNeighbors>(target);
}
