// MergeKernels on a GPU.

#include "kernels/cuda/grid.cuh"
#include "kernels/merge_kernels.h"

namespace hopwave::gpu {
namespace {

__global__ void FoldKernel(FoldOp op, Word* to, const Word* from, size_t words, uint32_t parts) {
  ForEachIndex(words, [&](uint64_t i) {
    Word word = to[i];
    for (uint32_t part = 0; part < parts; ++part) word = Apply(op, word, from[part * words + i]);
    to[i] = word;
  });
}

__global__ void WidenKernel(Lanes lanes, Word* wide, const Word* a, const Word* b, size_t words) {
  ForEachIndex(words, [&](uint64_t i) {
    const Word bits = a[i] | b[i];
    for (uint32_t lane = 0; lane < lanes.width; ++lane) {
      wide[i * lanes.width + lane] = lanes.Widen(bits, lane);
    }
  });
}

__global__ void NarrowKernel(Lanes lanes, Word* bits, const Word* wide, size_t words) {
  ForEachIndex(words, [&](uint64_t i) { bits[i] = lanes.Narrow(wide + i * lanes.width); });
}

class CudaMerge final : public MergeKernels {
 public:
  explicit CudaMerge(const LaunchTarget& target) : target_(target) {
    Preload(FoldKernel, WidenKernel, NarrowKernel);
  }

  void Fold(FoldOp op, Word* to, const Word* from, size_t words, uint32_t parts) override {
    Run(FoldKernel, ShapeFor(target_, words), op, to, from, words, parts);
  }

  void Widen(Lanes lanes, Word* wide, const Word* a, const Word* b, size_t words) override {
    Run(WidenKernel, ShapeFor(target_, words), lanes, wide, a, b, words);
  }

  void Narrow(Lanes lanes, Word* bits, const Word* wide, size_t words) override {
    Run(NarrowKernel, ShapeFor(target_, words), lanes, bits, wide, words);
  }

 private:
  LaunchTarget target_;
};

}  // namespace
}  // namespace hopwave::gpu

std::unique_ptr<hopwave::MergeKernels> hopwave::MergeKernels::Load(
    const gpu::LaunchTarget& target) {
  return std::make_unique<gpu::CudaMerge>(target);
}
