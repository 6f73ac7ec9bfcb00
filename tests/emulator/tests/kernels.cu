#include "tests/emulator/tests/kernels.h"

#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include <cuda/atomic>

#include "base/bits.h"
#include "kernels/cuda/launch.cuh"

namespace hopwave::emulator {
namespace {

constexpr unsigned kAllLanes = ~0U;
constexpr auto kRelaxed = cuda::memory_order_relaxed;

using Atomic = cuda::atomic_ref<uint64_t, cuda::thread_scope_device>;

struct Tile {
  uint64_t values[kThreads];
};

__device__ __forceinline__ unsigned Index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ __forceinline__ unsigned Lane() { return threadIdx.x % 32; }

}  // namespace

cudaError_t Start(TestKernel kernel, const Shape& shape, cudaStream_t stream, uint64_t* data,
                  uint64_t argument) {
  return Launch(kernel,
                {shape.blocks, shape.threads, shape.shared_bytes, stream, shape.cooperative}, data,
                argument);
}

int Occupancy(TestKernel kernel) {
  cudaFuncAttributes attributes;
  if (cudaFuncGetAttributes(&attributes, kernel) != cudaSuccess) return 0;
  int blocks = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, kThreads, kTileBytes);
  return blocks;
}

__global__ void __launch_bounds__(kThreads) Increment(uint64_t* data, uint64_t count) {
  if (Index() < count) data[Index()] += 1;
}

__global__ void Fetch(uint64_t* data, uint64_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): every test kernel has the same parameters.
  if (threadIdx.x == 0) data[0] = *reinterpret_cast<const uint64_t*>(address);
}

__global__ void WriteBytes(uint64_t* data, uint64_t sharing) {
  const uint64_t index = Index() / sharing;
  reinterpret_cast<uint8_t*>(data)[index] = index;
}

__global__ void RecordOrder(uint64_t* data, uint64_t /*unused*/) {
  data[1 + Index()] = Atomic(data[0]).fetch_add(1, kRelaxed);
}

__global__ void ReadFreshSharedMemory(uint64_t* data, uint64_t /*unused*/) {
  data[Index()] = SharedMemory<Tile>().values[threadIdx.x];
  SharedMemory<Tile>().values[threadIdx.x] = 0;
}

__global__ void ReverseTiles(uint64_t* data, uint64_t missing_barrier) {
  Tile& tile = SharedMemory<Tile>();
#pragma unroll
  for (unsigned round = 0; round < 2; ++round) {
    uint64_t& value = data[(2 * blockIdx.x + round) * kThreads + threadIdx.x];
    tile.values[threadIdx.x] = value;
    if (missing_barrier != 1) __syncthreads();
    value = tile.values[kThreads - 1 - threadIdx.x];
    if (missing_barrier != 2) __syncthreads();
  }
}

__global__ void SetBits(uint64_t* data, uint64_t variant) {
  if (threadIdx.x != 0) return;
  if (variant == kCorrect) {
    Atomic(data[0]).fetch_or(BitOf(blockIdx.x), kRelaxed);
  } else {
    SetBit(data, blockIdx.x);
  }
}

__global__ void ReadWhileStored(uint64_t* data, uint64_t variant) {
  if (Index() == 0) Atomic(data[0]).store(1, kRelaxed);
  if (Index() == 1) data[1] = variant == kCorrect ? Atomic(data[0]).load(kRelaxed) : data[0];
}

__global__ void SwapInHalfWarps(uint64_t* data, uint64_t distance) {
  const uint64_t value = data[Index() ^ distance];
  __syncwarp(Lane() < 16 ? 0x0000FFFF : 0xFFFF0000);
  data[Index()] = value;
}

__global__ void ReverseWarps(uint64_t* data, uint64_t variant) {
  const uint64_t value = data[Index() ^ 31];
  if (variant == kCorrect) {
    __syncwarp();
  } else {
    __ballot_sync(kAllLanes, 1);
  }
  data[Index()] = value;
}

__global__ void RotateBlocks(uint64_t* data, uint64_t variant) {
  // Kept in shared memory across the barrier, to show that each block has its own.
  uint64_t& value = SharedMemory<Tile>().values[threadIdx.x];
  for (int round = 0; round < 3; ++round) {
    value = data[(Index() + blockDim.x) % (gridDim.x * blockDim.x)];
    cooperative_groups::this_grid().sync();
    data[Index()] = value;
    if (variant == kCorrect) {
      cooperative_groups::this_grid().sync();
    } else {
      __syncthreads();
    }
  }
}

__global__ void BallotOfSomeLanes(uint64_t* data, uint64_t variant) {
  if (Lane() >= 20) return;
  data[Index()] = __ballot_sync(variant == kCorrect ? 0xFFFFF : kAllLanes, Lane() % 2 == 1);
}

__global__ void SplitBarrier(uint64_t* data, uint64_t /*unused*/) {
  if (threadIdx.x % 2 == 0) {
    __syncthreads();
  } else {
    data[Index()] = 0;
    __syncthreads();
  }
}

__global__ void LeaveBeforeGridBarrier(uint64_t* /*data*/, uint64_t /*unused*/) {
  if (blockIdx.x != 0) cooperative_groups::this_grid().sync();
}

__global__ void CountInBlock(uint64_t* data, uint64_t /*unused*/) {
  // The second barrier must not disturb a slower thread's result from the first.
  const int count = __syncthreads_count(data[Index()] != 0);
  data[Index()] = count + __syncthreads_count(0);
}

__global__ void AnyInBlock(uint64_t* data, uint64_t /*unused*/) {
  data[Index()] = __syncthreads_or(data[Index()] != 0) != 0;
}

__global__ void AnyInWarp(uint64_t* data, uint64_t /*unused*/) {
  data[Index()] = __any_sync(kAllLanes, data[Index()] != 0) != 0;
}

__global__ void Broadcast(uint64_t* data, uint64_t lane) {
  const auto value = static_cast<uint32_t>(data[Index()]);
  data[Index()] = __shfl_sync(kAllLanes, value, static_cast<int>(lane));
}

__global__ void SumWarpPrefixes(uint64_t* data, uint64_t /*unused*/) {
  uint64_t sum = data[Index()];
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const uint64_t below = __shfl_up_sync(kAllLanes, sum, distance);
    if (Lane() >= distance) sum += below;
  }
  data[Index()] = sum;
}

__global__ void Arithmetic(uint64_t* data, uint64_t value) {
  data[0] = __ffs(static_cast<int>(value));
  data[1] = __ffsll(static_cast<long long>(value));
  data[2] = __popc(static_cast<unsigned>(value));
  data[3] = __popcll(value);
  data[4] = min(value, uint64_t{7});
  data[5] = max(value, uint64_t{7});
  data[6] = __clz(static_cast<int>(value));
}

}  // namespace hopwave::emulator
