// NeighborKernels on a GPU. A warp fills a list.

#include "kernels/cuda/grid.cuh"
#include "kernels/neighbor_kernels.h"

namespace hopwave::gpu {
namespace {

// A graph is measured once, so a thread adds up a whole row, in the order that a CPU does.
__global__ void MeasureKernel(InEdges in, uint32_t rows, InDegree* degrees) {
  ForEachIndex(rows, [&](uint64_t row) { degrees[row] = MeasureRow(in, row); });
}

__global__ void ListGcnKernel(InEdges in, uint32_t first_row, const GcnTerm* terms,
                              EdgeLists lists) {
  ForEachByWarp(lists.count, [&](uint64_t list) {
    if (lists.offsets[list] == lists.offsets[list + 1]) return;
    const uint32_t row = first_row + list;
    const Vertex target = in.base + row;
    const auto write = [&](uint64_t at, Vertex source, double weight) {
      lists.sources[at] = source;
      lists.weights[at] = GcnWeight(terms, source, weight, target);
    };
    uint64_t at = lists.offsets[list] - lists.offsets[0];
    const uint64_t end = in.offsets[row + 1];
    for (uint64_t first = in.offsets[row]; first < end; first += kWarp) {
      const uint64_t edge = first + Lane();
      const Vertex source = edge < end ? in.sources[edge] : target;
      const uint32_t kept = __ballot_sync(kAllLanes, source != target);
      if (source != target) write(at + __popc(kept & LanesBelow()), source, in.WeightAt(edge));
      at += __popc(kept);
    }
    if (Lane() == 0) write(at, target, terms[target].loop_weight);
  });
}

__global__ void MarkCrossingsKernel(const __grid_constant__ Crossings crossings) {
  ForEachByWarp(crossings.rows, [&](uint64_t row) { crossings.Mark<Atomics>(row, Lane(), kWarp); });
}

__global__ void RenumberKernel(SetNumbering set, const Vertex* vertices, uint64_t count,
                               uint32_t* numbers) {
  ForEachIndex(count, [&](uint64_t i) { numbers[i] = set.NumberOf(vertices[i]); });
}

__global__ void SampleKernel(InEdges in, Sampling sampling) {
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
      const uint64_t* const row = rows.edges.side[side].offsets + (vertex - rows.base);
      for (uint64_t first = row[0]; first < row[1]; first += kWarp) {
        const uint64_t edge = first + Lane();
        const bool listed = edge < row[1] && subgraph.Lists(rows.edges, side, vertex, edge);
        const uint64_t at = ReserveByWarp(*cursor, listed ? 1 : 0);
        if (listed) out[at] = subgraph.EdgeAt(rows.edges, side, vertex, edge);
      }
    }
  });
}

class CudaNeighbors final : public NeighborKernels {
 public:
  explicit CudaNeighbors(const LaunchTarget& target) : target_(target) {
    Preload(MeasureKernel, ListGcnKernel, MarkCrossingsKernel, RenumberKernel, SampleKernel,
            CountEdgesKernel, ListSubgraphKernel);
  }

  void Measure(const InEdges& in, uint32_t rows, InDegree* degrees) override {
    Run(MeasureKernel, ShapeOfThreads(target_, rows), in, rows, degrees);
  }

  void ListGcnEdges(const InEdges& in, uint32_t first_row, const GcnTerm* terms,
                    const EdgeLists& lists) override {
    Run(ListGcnKernel, ShapeOf(lists), in, first_row, terms, lists);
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
