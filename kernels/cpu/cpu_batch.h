// BatchKernels on a team of threads.
#pragma once

#include "base/thread_team.h"
#include "kernels/batch_kernels.h"

namespace hopwave::cpu {

class CpuBatch final : public BatchKernels {
 public:
  explicit CpuBatch(ThreadTeam& team) : team_(team) {}

  void Put(Word* words, Vertex base, const BatchMark* marks, uint32_t count) override;
  void Push(const BatchView& batch) override;
  void Pull(const BatchView& batch, Word running) override;
  void Settle(const BatchView& batch, BatchLevel level, BatchTally* tally) override;
  void List(const BatchView& batch, uint32_t search, uint32_t levels, const Label* labels,
            uint64_t* cursors, Label* out) override;

 private:
  ThreadTeam& team_;
};

}  // namespace hopwave::cpu
