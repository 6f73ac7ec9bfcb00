#include "kernels/cpu/cpu_merge.h"

namespace hopwave::cpu {
namespace {

constexpr size_t kWordsPerTask = 8192;

}  // namespace

void CpuMerge::Fold(FoldOp op, Word* to, const Word* from, size_t words, uint32_t parts) {
  team_.ForEachRange(words, kWordsPerTask, [=](int /*member*/, IndexRange range) {
    for (uint32_t part = 0; part < parts; ++part) {
      for (size_t i = range.begin; i < range.end; ++i) {
        to[i] = Apply(op, to[i], from[part * words + i]);
      }
    }
  });
}

void CpuMerge::Widen(Lanes lanes, Word* wide, const Word* a, const Word* b, size_t words) {
  team_.ForEachRange(words, kWordsPerTask, [=](int /*member*/, IndexRange range) {
    for (size_t i = range.begin; i < range.end; ++i) {
      for (uint32_t lane = 0; lane < lanes.width; ++lane) {
        wide[i * lanes.width + lane] = lanes.Widen(a[i] | b[i], lane);
      }
    }
  });
}

void CpuMerge::Narrow(Lanes lanes, Word* bits, const Word* wide, size_t words) {
  team_.ForEachRange(words, kWordsPerTask, [=](int /*member*/, IndexRange range) {
    for (size_t i = range.begin; i < range.end; ++i) bits[i] = lanes.Narrow(wide + i * lanes.width);
  });
}

}  // namespace hopwave::cpu
