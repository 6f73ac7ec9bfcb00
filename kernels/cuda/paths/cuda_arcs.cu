// ArcKernels on a GPU. Adjacent threads take adjacent arcs.

#include "kernels/cuda/grid.cuh"
#include "kernels/paths/arc_kernels.h"

namespace hopwave::gpu {
namespace {

template <typename Work>
__global__ void FillSlotsKernel(const __grid_constant__ Work work, uint64_t slots) {
  ForEachIndex(slots, [&](uint64_t slot) { work.Fill(slot); });
}

class CudaArcs final : public ArcKernels {
 public:
  explicit CudaArcs(const LaunchTarget& target) : target_(target) {
    Preload(FillSlotsKernel<ArcListing>, FillSlotsKernel<CellLookup>);
  }

  void Fill(const ArcListing& listing, uint64_t slots) override {
    Run(FillSlotsKernel<ArcListing>, ShapeFor(target_, slots), listing, slots);
  }

  void Fill(const CellLookup& lookup, uint64_t slots) override {
    Run(FillSlotsKernel<CellLookup>, ShapeFor(target_, slots), lookup, slots);
  }

 private:
  LaunchTarget target_;
};

}  // namespace
}  // namespace hopwave::gpu

std::unique_ptr<hopwave::ArcKernels> hopwave::ArcKernels::Load(const gpu::LaunchTarget& target) {
  return std::make_unique<gpu::CudaArcs>(target);
}
