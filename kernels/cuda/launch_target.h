// The CUDA back end's kernels, as host code sees them.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "kernels/batch_kernels.h"
#include "kernels/cuda/copier.h"
#include "kernels/merge_kernels.h"
#include "kernels/neighbor_kernels.h"
#include "kernels/pair_kernels.h"
#include "kernels/search_kernels.h"
#include "kernels/tensor_kernels.h"

namespace hopwave::gpu {

// Where kernels are launched, and how widely.
struct LaunchTarget {
  cudaStream_t stream;
  Copier* copier;  // Of the same stream.
  unsigned multiprocessors;
  unsigned max_blocks;
};

// These load their kernels on the current device at once: a first launch that had to do so could
// deadlock against a waiting collective.
std::unique_ptr<SearchKernels> LoadSearchKernels(const LaunchTarget& target);
std::unique_ptr<BatchKernels> LoadBatchKernels(const LaunchTarget& target);
std::unique_ptr<PairKernels> LoadPairKernels(const LaunchTarget& target);
std::unique_ptr<MergeKernels> LoadMergeKernels(const LaunchTarget& target);
std::unique_ptr<TensorKernels> LoadTensorKernels(const LaunchTarget& target);
std::unique_ptr<NeighborKernels> LoadNeighborKernels(const LaunchTarget& target);

}  // namespace hopwave::gpu
