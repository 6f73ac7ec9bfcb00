// Kernels for the emulator's own tests. Many have a planted fault, and a correct twin that their
// argument selects.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace hopwave::emulator {

inline constexpr unsigned kThreads = 256;
inline constexpr size_t kTileBytes = kThreads * sizeof(uint64_t);
inline constexpr uint64_t kFaulty = 0;
inline constexpr uint64_t kCorrect = 1;

struct Shape {
  unsigned blocks = 1;
  unsigned threads = kThreads;
  size_t shared_bytes = kTileBytes;
  bool cooperative = false;
};

using TestKernel = void (*)(uint64_t* data, uint64_t argument);

cudaError_t Start(TestKernel kernel, const Shape& shape, cudaStream_t stream, uint64_t* data,
                  uint64_t argument);

// Loads the kernel, and returns how many of its blocks fit on a multiprocessor.
int Occupancy(TestKernel kernel);

// Below, i is a thread's index in the grid.

// data[i] += 1 for i < count.
__global__ void Increment(uint64_t* data, uint64_t count);
// data[0] becomes the word at `address`.
__global__ void Fetch(uint64_t* data, uint64_t address);
// Byte i of the data becomes i / sharing, written by `sharing` threads.
__global__ void WriteBytes(uint64_t* data, uint64_t sharing);
// data[1 + i] is the number of threads that ran before thread i. data[0] must be 0.
__global__ void RecordOrder(uint64_t* data, uint64_t unused);
// data[i] is what the thread finds in shared memory.
__global__ void ReadFreshSharedMemory(uint64_t* data, uint64_t unused);

// Reverses two tiles in each block. Leaves out the nth of its two barriers, or none for 0.
__global__ void ReverseTiles(uint64_t* data, uint64_t missing_barrier);
// The first thread of each block sets the block's bit in data[0].
__global__ void SetBits(uint64_t* data, uint64_t variant);
// One thread stores 1 in data[0] atomically, while another reads it into data[1].
__global__ void ReadWhileStored(uint64_t* data, uint64_t variant);
// data[i] becomes data[i ^ distance], with barriers over groups of 16 lanes only.
__global__ void SwapInHalfWarps(uint64_t* data, uint64_t distance);
// data[i] becomes data[i ^ 31]. The faulty twin relies on a ballot to order memory.
__global__ void ReverseWarps(uint64_t* data, uint64_t variant);
// Moves the data one block down, with wrap-around, three times.
__global__ void RotateBlocks(uint64_t* data, uint64_t variant);

// The first 20 lanes of each warp store a ballot of the odd ones among them.
__global__ void BallotOfSomeLanes(uint64_t* data, uint64_t variant);
// Odd and even threads call __syncthreads on different lines.
__global__ void SplitBarrier(uint64_t* data, uint64_t unused);
// Block 0 returns, and the others wait for the grid.
__global__ void LeaveBeforeGridBarrier(uint64_t* data, uint64_t unused);

// Each of these replaces data[i] by the result of an intrinsic on it.
__global__ void CountInBlock(uint64_t* data, uint64_t unused);
__global__ void AnyInBlock(uint64_t* data, uint64_t unused);
__global__ void AnyInWarp(uint64_t* data, uint64_t unused);
__global__ void Broadcast(uint64_t* data, uint64_t lane);
__global__ void SumWarpPrefixes(uint64_t* data, uint64_t unused);
// data[0..6] become ffs, ffsll, popc, popcll, min and max with 7, and clz of the value.
__global__ void Arithmetic(uint64_t* data, uint64_t value);

}  // namespace hopwave::emulator
