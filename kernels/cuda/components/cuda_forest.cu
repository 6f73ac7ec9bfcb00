// ForestKernels on a GPU. A thread takes a vertex, but for the walk over whole rows.

#include "kernels/components/forest_kernels.h"
#include "kernels/cuda/walk/rows.cuh"

namespace hopwave::gpu {
namespace {

using SharedForest = Forest<Atomics>;

__global__ void IsolateKernel(const __grid_constant__ SharedForest forest) {
  ForEachIndex(forest.rows / kWordBits, [&](uint64_t word) { forest.Isolate(word); });
}

__global__ void JoinSecondArcsKernel(const __grid_constant__ SharedForest forest) {
  ForEachIndex(forest.rows, [&](uint64_t row) { forest.JoinSecondArcs(forest.base + row); });
}

__global__ void JoinArcsOutsideKernel(const __grid_constant__ SharedForest forest, Vertex giant) {
  const auto outside = [&](uint32_t row) { return forest.IsOutside(giant, forest.base + row); };
  for (uint32_t side = 0; side < forest.edges.sides; ++side) {
    WalkRows(forest.edges.side[side], forest.rows, forest.filter, outside,
             [&](uint32_t row, Vertex to) {
               if (forest.IsOpen(to)) forest.Join(forest.base + row, to);
             });
  }
}

__global__ void PlantKernel(const __grid_constant__ SharedForest forest) {
  ForEachIndex(forest.vertices, [&](uint64_t vertex) { forest.Plant(vertex); });
}

__global__ void RejoinKernel(const __grid_constant__ SharedForest forest, const Vertex* own_parents,
                             ForestReport* report) {
  ForEachIndex(forest.vertices,
               [&](uint64_t vertex) { forest.Rejoin(vertex, own_parents[vertex], *report); });
}

__global__ void FlattenKernel(const __grid_constant__ SharedForest forest, ForestReport* report) {
  ForEachIndex(forest.vertices, [&](uint64_t vertex) { forest.Flatten(vertex); });
  ForEachIndex(ForestReport::kSamples, [&](uint64_t i) { forest.Sample(i, *report); });
}

class CudaForest final : public ForestKernels {
 public:
  explicit CudaForest(const LaunchTarget& target) : target_(target) {
    Preload(IsolateKernel, JoinSecondArcsKernel, JoinArcsOutsideKernel, PlantKernel, RejoinKernel,
            FlattenKernel);
  }

  void Isolate(const ForestView& view) override {
    Sweep(IsolateKernel, view.rows / kWordBits, view);
  }
  void JoinSecondArcs(const ForestView& view) override {
    Sweep(JoinSecondArcsKernel, view.rows, view);
  }
  void JoinArcsOutside(const ForestView& view, Vertex giant) override {
    Sweep(JoinArcsOutsideKernel, view.rows, view, giant);
  }
  void Plant(const ForestView& view) override { Sweep(PlantKernel, view.vertices, view); }
  void Rejoin(const ForestView& view, const Vertex* own_parents, ForestReport* report) override {
    Sweep(RejoinKernel, view.vertices, view, own_parents, report);
  }
  void FlattenAndSample(const ForestView& view, ForestReport* report) override {
    Sweep(FlattenKernel, view.vertices, view, report);
  }

 private:
  template <typename Kernel, typename... Rest>
  void Sweep(Kernel kernel, uint32_t count, const ForestView& view, Rest... rest) const {
    Run(kernel, ShapeOfThreads(target_, count), SharedForest{view}, rest...);
  }

  LaunchTarget target_;
};

}  // namespace
}  // namespace hopwave::gpu

std::unique_ptr<hopwave::ForestKernels> hopwave::ForestKernels::Load(
    const gpu::LaunchTarget& target) {
  return std::make_unique<gpu::CudaForest>(target);
}
