// gpu_ranks.h for a build without the CUDA toolkit.

#include "base/fail.h"
#include "sharding/gpu_ranks.h"

namespace hopwave {

GpuCensus CountGpus() { return {0, "this build has no CUDA back end"}; }

void AttachGpus(std::span<Rank> /*ranks*/, std::span<const int> /*ordinals*/,
                const RankOptions& /*options*/) {
  Fail(ErrorCode::kFailedPrecondition, "{}", CountGpus().why_none);
}

void AttachGpu(Rank& /*rank*/, int /*ordinal*/, const RankOptions& /*options*/) {
  Fail(ErrorCode::kFailedPrecondition, "{}", CountGpus().why_none);
}

}  // namespace hopwave
