// The shape of every grid, and the few things that its threads do together.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cub/warp/warp_scan.cuh>
#include <cuda/atomic>
#include <type_traits>

#include "base/bits.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/launch_target.h"
#include "kernels/cuda/status.h"

namespace hopwave::gpu {

inline constexpr uint32_t kWarp = 32;
inline constexpr uint32_t kAllLanes = 0xffffffff;
inline constexpr uint32_t kThreads = 256;
inline constexpr uint32_t kWarps = kThreads / kWarp;

// Resident on a multiprocessor at once. It allows 64 registers a thread, and so no spills.
inline constexpr uint32_t kMinBlocks = 4;

// A block works on a tile of items at a time. Several to a thread keep more loads in flight.
inline constexpr uint32_t kItems = 4;
inline constexpr uint32_t kTile = kThreads * kItems;

// Adjacent values that are moved by one instruction, of up to kLoadBytes.
inline constexpr uint32_t kLoadBytes = 16;

template <typename T, uint32_t kCount>
struct alignas(sizeof(T) * kCount) Vector {
  T at[kCount];
};

__device__ inline uint32_t Lane() { return threadIdx.x % kWarp; }
__device__ inline uint32_t Warp() { return threadIdx.x / kWarp; }

__device__ inline uint32_t LanesBelow() { return (1U << Lane()) - 1; }

// Over a whole warp CUB uses shuffles, and its storage is empty.
template <typename T>
__device__ T InclusiveWarpSum(T own) {
  using Scan = cub::WarpScan<T>;
  static_assert(sizeof(typename Scan::TempStorage) <= sizeof(uint32_t));
  typename Scan::TempStorage storage;
  T sum = 0;
  Scan(storage).InclusiveSum(own, sum);
  return sum;
}

// All relaxed: barriers and the ends of kernels give the order.
struct Atomics {
  template <typename T>
  using RefTo = cuda::atomic_ref<T, cuda::thread_scope_device>;
  using Ref = RefTo<uint64_t>;

  template <typename T>
  HOPWAVE_HOST_DEVICE static T Load(T& shared) {
    return RefTo<T>(shared).load(cuda::memory_order_relaxed);
  }
  template <typename T>
  HOPWAVE_HOST_DEVICE static void Store(T& shared, std::type_identity_t<T> value) {
    RefTo<T>(shared).store(value, cuda::memory_order_relaxed);
  }
  HOPWAVE_HOST_DEVICE static bool Replace(uint32_t& shared, uint32_t old, uint32_t value) {
    return RefTo<uint32_t>(shared).compare_exchange_strong(old, value, cuda::memory_order_relaxed);
  }
  HOPWAVE_HOST_DEVICE static uint64_t FetchAdd(uint64_t& shared, uint64_t amount) {
    return Ref(shared).fetch_add(amount, cuda::memory_order_relaxed);
  }
  HOPWAVE_HOST_DEVICE static uint64_t FetchOr(uint64_t& shared, uint64_t bits) {
    return Ref(shared).fetch_or(bits, cuda::memory_order_relaxed);
  }
};

// Adds every lane's `count` to `cursor` with one atomic, and returns where this lane's share
// starts.
__device__ inline uint64_t ReserveByWarp(uint64_t& cursor, uint32_t count) {
  const uint32_t through_own = InclusiveWarpSum(count);
  const bool adds = Lane() == kWarp - 1 && through_own > 0;
  const uint64_t start = adds ? Atomics::FetchAdd(cursor, through_own) : 0;
  return __shfl_sync(kAllLanes, start, kWarp - 1) + through_own - count;
}

// Calls visit(i) for each i < count, spread over the grid.
template <typename Visit>
__device__ void ForEachIndex(uint64_t count, Visit visit) {
  const uint64_t stride = uint64_t{gridDim.x} * blockDim.x;
  for (uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride)
    visit(i);
}

// The same, with all the lanes of a warp making each call together.
template <typename Visit>
__device__ void ForEachByWarp(uint64_t count, Visit visit) {
  const uint64_t stride = uint64_t{gridDim.x} * kWarps;
  for (uint64_t i = uint64_t{blockIdx.x} * kWarps + Warp(); i < count; i += stride) visit(i);
}

// Calls visit(first item) for this block's tiles of `count` items. All its threads do so together.
template <uint32_t kSize = kTile, typename Visit>
__device__ void ForEachTile(uint64_t count, Visit visit) {
  const uint64_t stride = uint64_t{gridDim.x} * kSize;
  for (uint64_t first = uint64_t{blockIdx.x} * kSize; first < count; first += stride) visit(first);
}

// A grid for `items`, with a tile to a block until the target's cap.
inline LaunchShape ShapeFor(const LaunchTarget& target, uint64_t items, size_t shared_bytes = 0) {
  const uint64_t blocks = std::clamp<uint64_t>(CeilDiv(items, kTile), 1, target.max_blocks);
  return {static_cast<unsigned>(blocks), kThreads, shared_bytes, target.stream};
}

// A grid for work that keeps each of `threads` busy by itself.
inline LaunchShape ShapeOfThreads(const LaunchTarget& target, uint64_t threads,
                                  size_t shared_bytes = 0) {
  return ShapeFor(target, threads * kItems, shared_bytes);
}

template <typename... Params, typename... Args>
void Run(void (*kernel)(Params...), const LaunchShape& shape, const Args&... args) {
  CheckCuda(Launch(kernel, shape, args...), "launch a kernel");
}

template <typename... Kernels>
void Preload(Kernels... kernels) {
  cudaFuncAttributes attributes{};
  (CheckCuda(cudaFuncGetAttributes(&attributes, kernels), "load a kernel"), ...);
}

// Loads a kernel, and returns how many of its blocks the GPU holds at once.
template <typename Kernel>
unsigned ResidentBlocks(const LaunchTarget& target, Kernel kernel, size_t shared_bytes) {
  Preload(kernel);
  int occupancy = 0;
  CheckCuda(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&occupancy, kernel, kThreads, shared_bytes),
      "size a launch");
  return static_cast<unsigned>(occupancy) * target.multiprocessors;
}

}  // namespace hopwave::gpu
