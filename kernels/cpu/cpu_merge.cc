// MergeKernels on a team of threads.

#include "base/thread_team.h"
#include "kernels/merge_kernels.h"

namespace hopwave::cpu {
namespace {

constexpr size_t kWordsPerMerge = 8192;

class CpuMerge final : public MergeKernels {
 public:
  explicit CpuMerge(ThreadTeam& team) : team_(team) {}

  void Fold(FoldOp op, Word* to, const Word* from, size_t words, uint32_t parts) override {
    team_.ForEachRange(words, kWordsPerMerge, [=](int /*member*/, IndexRange range) {
      for (uint32_t part = 0; part < parts; ++part) {
        for (size_t i = range.begin; i < range.end; ++i) {
          to[i] = Apply(op, to[i], from[part * words + i]);
        }
      }
    });
  }

  void Widen(Lanes lanes, Word* wide, const Word* a, const Word* b, size_t words) override {
    team_.ForEachIndex(words, kWordsPerMerge, [=](size_t i) {
      for (uint32_t lane = 0; lane < lanes.width; ++lane) {
        wide[i * lanes.width + lane] = lanes.Widen(a[i] | b[i], lane);
      }
    });
  }

  void Narrow(Lanes lanes, Word* bits, const Word* wide, size_t words) override {
    team_.ForEachIndex(words, kWordsPerMerge,
                       [=](size_t i) { bits[i] = lanes.Narrow(wide + i * lanes.width); });
  }

 private:
  ThreadTeam& team_;
};

}  // namespace
}  // namespace hopwave::cpu

std::unique_ptr<hopwave::MergeKernels> hopwave::MergeKernels::Load(const cpu::Threads& threads) {
  return std::make_unique<cpu::CpuMerge>(threads.team);
}
