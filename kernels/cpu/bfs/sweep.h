// Steps that sweep a rank's own vertices, a block at a time. SearchKernels says what each does.
#pragma once

#include "kernels/cpu/bfs/finds.h"
#include "kernels/cpu/walk/pull.h"

namespace hopwave::cpu {

void SweepBlock(Sweep sweep, const SearchView& search, Frontier frontier, IndexRange block,
                ThreadBuffers& buffers, LevelReport& report);

}  // namespace hopwave::cpu
