// ArcKernels on a GPU. Adjacent threads take adjacent arcs.

#include "kernels/cuda/grid.cuh"
#include "kernels/cuda/walk/rows.cuh"
#include "kernels/walk/arc_kernels.h"

namespace hopwave::gpu {
namespace {

template <typename Work>
__global__ void FillSlotsKernel(const __grid_constant__ Work work, uint64_t slots) {
  ForEachIndex(slots, [&](uint64_t slot) { work.Fill(slot); });
}

__global__ void SieveKernel(const __grid_constant__ ArcSieve sieve) {
  WalkRows(
      sieve.side, sieve.rows, sieve.filter, [](uint32_t /*row*/) { return true; },
      [&](uint32_t row, Vertex to) { sieve.Keep<Atomics>(row, to); });
}

class CudaArcs final : public ArcKernels {
 public:
  explicit CudaArcs(const LaunchTarget& target) : target_(target) {
    Preload(FillSlotsKernel<ArcListing>, FillSlotsKernel<CellLookup>, FillSlotsKernel<ArcSearch>,
            FillSlotsKernel<Stores<Word>>, FillSlotsKernel<Stores<Label>>, SieveKernel);
  }

  void Fill(const SlotWork& work, uint64_t slots) override {
    std::visit([&](const auto& one) { FillEach(one, slots); }, work);
  }

  void Keep(const ArcSieve& sieve) override {
    Run(SieveKernel, ShapeOfThreads(target_, uint64_t{sieve.rows} * kWarp), sieve);
  }

 private:
  template <typename Work>
  void FillEach(const Work& work, uint64_t slots) {
    Run(FillSlotsKernel<Work>, ShapeFor(target_, slots), work, slots);
  }

  LaunchTarget target_;
};

}  // namespace
}  // namespace hopwave::gpu

std::unique_ptr<hopwave::ArcKernels> hopwave::ArcKernels::Load(const gpu::LaunchTarget& target) {
  return std::make_unique<gpu::CudaArcs>(target);
}
