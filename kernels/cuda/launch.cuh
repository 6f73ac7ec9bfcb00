// How kernels are launched and how they reach shared memory. This is the only product file that
// may differ between nvcc and the emulator (docs/emulator.md).
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace hopwave {

struct LaunchShape {
  unsigned blocks;
  unsigned threads;
  size_t shared_bytes;
  cudaStream_t stream;
  // Allows this_grid().sync(), and limits `blocks` to occupancy x multiprocessors.
  bool cooperative = false;
};

// Queues kernel(args...) on the stream, which must belong to the calling thread's current device.
// The arguments are converted and copied before this returns. The result tells only whether the
// launch was accepted.
template <typename... Params, typename... Args>
[[nodiscard]] cudaError_t Launch(void (*kernel)(Params...), const LaunchShape& shape,
                                 const Args&... args) {
  cudaLaunchAttribute cooperative = {};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;

  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(shape.blocks);
  config.blockDim = dim3(shape.threads);
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = shape.stream;
  config.attrs = &cooperative;
  config.numAttrs = shape.cooperative ? 1 : 0;
  return cudaLaunchKernelEx(&config, kernel, args...);
}

// The block's dynamic shared memory as one uninitialised T. Launch with shared_bytes = sizeof(T).
template <typename T>
__device__ __forceinline__ T& SharedMemory() {
  static_assert(alignof(T) <= 32, "shared memory is aligned to 32 bytes");
#ifdef __CUDACC__
  extern __shared__ __align__(32) unsigned char dynamic_shared_memory[];
  return *reinterpret_cast<T*>(dynamic_shared_memory);
#else
  return *static_cast<T*>(emulator::BlockSharedMemory());
#endif
}

}  // namespace hopwave
