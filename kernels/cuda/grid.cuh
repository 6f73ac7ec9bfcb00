// The shape of every grid, and the few things that its threads do together.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cuda/atomic>

#include "base/bits.h"
#include "kernels/cuda/cuda_kernels.h"
#include "kernels/cuda/launch.cuh"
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

__device__ inline uint32_t Lane() { return threadIdx.x % kWarp; }
__device__ inline uint32_t Warp() { return threadIdx.x / kWarp; }

__device__ inline uint32_t LanesBelow() { return (1U << Lane()) - 1; }

template <typename T>
__device__ T InclusiveWarpSum(T value) {
  for (uint32_t distance = 1; distance < kWarp; distance *= 2) {
    const T below = __shfl_up_sync(kAllLanes, value, distance);
    if (Lane() >= distance) value += below;
  }
  return value;
}

// All relaxed: barriers and the ends of kernels give the order.
struct Atomics {
  using Ref = cuda::atomic_ref<uint64_t, cuda::thread_scope_device>;

  __device__ static uint64_t Load(uint64_t& shared) {
    return Ref(shared).load(cuda::memory_order_relaxed);
  }
  __device__ static void Store(uint64_t& shared, uint64_t value) {
    Ref(shared).store(value, cuda::memory_order_relaxed);
  }
  HOPWAVE_HOST_DEVICE static uint64_t FetchAdd(uint64_t& shared, uint64_t amount) {
    return Ref(shared).fetch_add(amount, cuda::memory_order_relaxed);
  }
  HOPWAVE_HOST_DEVICE static uint64_t FetchOr(uint64_t& shared, uint64_t bits) {
    return Ref(shared).fetch_or(bits, cuda::memory_order_relaxed);
  }
};

// Sets a bit, and returns whether this thread was the first to. Most bits are set already, and a
// load is far cheaper than an atomic.
__device__ inline bool Claim(Word* bits, uint32_t index) {
  Word& word = bits[index / kWordBits];
  const Word bit = BitOf(index);
  return (Atomics::Load(word) & bit) == 0 && (Atomics::FetchOr(word, bit) & bit) == 0;
}

// Calls visit(i) for each i < count, spread over the grid.
template <typename Visit>
__device__ void ForEachIndex(uint64_t count, Visit visit) {
  const uint64_t stride = uint64_t{gridDim.x} * kThreads;
  for (uint64_t i = uint64_t{blockIdx.x} * kThreads + threadIdx.x; i < count; i += stride) visit(i);
}

// The same, with all the lanes of a warp making each call together.
template <typename Visit>
__device__ void ForEachByWarp(uint64_t count, Visit visit) {
  const uint64_t stride = uint64_t{gridDim.x} * kWarps;
  for (uint64_t i = uint64_t{blockIdx.x} * kWarps + Warp(); i < count; i += stride) visit(i);
}

// Calls visit(first item) for this block's tiles of `count` items. All its threads do so together.
template <typename Visit>
__device__ void ForEachTile(uint64_t count, Visit visit) {
  const uint64_t stride = uint64_t{gridDim.x} * kTile;
  for (uint64_t first = uint64_t{blockIdx.x} * kTile; first < count; first += stride) visit(first);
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

}  // namespace hopwave::gpu
