// BatchKernels' Push() and Pull() on a team of threads.
#pragma once

#include "base/thread_team.h"
#include "kernels/batch_kernels.h"

namespace hopwave::cpu {

void PushBatch(ThreadTeam& team, const BatchView& batch);
void PullBatch(ThreadTeam& team, const BatchView& batch, Word running);

}  // namespace hopwave::cpu
