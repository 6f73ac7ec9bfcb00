// TensorKernels on a team of threads.
#pragma once

#include "base/thread_team.h"
#include "kernels/reduce/tensor_kernels.h"

namespace hopwave::cpu {

// GPU ranks use this too, on the host's side of a transfer.
void CopyRows(ThreadTeam& team, const RowCopy& copy);

class CpuTensor final : public TensorKernels {
 public:
  explicit CpuTensor(ThreadTeam& team) : team_(team) {}

  size_t ScratchFor(const Grouping& grouping) const override;
  uint32_t StepsFor(const Grouping& grouping) const override;
  void Group(const Grouping& grouping, uint32_t step) override;
  void ReduceRows(const Reduction& reduction) override;
  void CopyRows(const RowCopy& copy) override { cpu::CopyRows(team_, copy); }

 private:
  ThreadTeam& team_;
};

}  // namespace hopwave::cpu
