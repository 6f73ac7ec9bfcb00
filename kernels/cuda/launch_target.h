// What a set of CUDA kernels is loaded for.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/cuda/copier.h"

namespace hopwave::gpu {

// Where kernels are launched, and how widely. A set's Load() calls Preload() on the current device,
// since a first launch that had to load its kernel could deadlock against a waiting collective.
struct LaunchTarget {
  cudaStream_t stream;
  Copier* copier;  // Of the same stream.
  unsigned multiprocessors;
  unsigned max_blocks;
};

}  // namespace hopwave::gpu
