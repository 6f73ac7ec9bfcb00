// MergeKernels on a team of threads.
#pragma once

#include "base/thread_team.h"
#include "kernels/merge_kernels.h"

namespace hopwave::cpu {

class CpuMerge final : public MergeKernels {
 public:
  explicit CpuMerge(ThreadTeam& team) : team_(team) {}

  void Fold(FoldOp op, Word* to, const Word* from, size_t words, uint32_t parts) override;
  void Widen(Lanes lanes, Word* wide, const Word* a, const Word* b, size_t words) override;
  void Narrow(Lanes lanes, Word* bits, const Word* wide, size_t words) override;

 private:
  ThreadTeam& team_;
};

}  // namespace hopwave::cpu
