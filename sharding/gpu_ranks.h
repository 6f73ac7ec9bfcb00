// All that the rest of this layer needs of CUDA and NCCL. A build without them has no GPUs.
#pragma once

#include <span>
#include <string>

#include "sharding/rank.h"

namespace hopwave {

struct GpuCensus {
  int count = 0;
  std::string why_none;
};

GpuCensus CountGpus();

// Gives ranks[i] the GPU ordinals[i], and a communicator: NCCL's, if no two share a GPU.
void AttachGpus(std::span<Rank> ranks, std::span<const int> ordinals, const RankOptions& options);

// The same for a rank that is a process, together with the others of its group.
void AttachGpu(Rank& rank, int ordinal, const RankOptions& options);

}  // namespace hopwave
