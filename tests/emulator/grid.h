// Runs one kernel. Blocks run one at a time and threads until they wait, both in a random order.
// This is also where the barriers and warp operations of device_calls.h meet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/emulator/device_calls.h"

namespace hopwave::emulator {

inline constexpr int kMultiprocessors = 2;
inline constexpr int kBlocksPerMultiprocessor = 2;
inline constexpr unsigned kMaxResidentBlocks = kMultiprocessors * kBlocksPerMultiprocessor;
inline constexpr unsigned kMaxBlockThreads = 1024;
inline constexpr size_t kMaxSharedBytes = size_t{48} << 10;

// Of the running thread. The shadow header binds threadIdx and its kin to the same symbols.
extern unsigned thread_index asm("hopwave_emulator_thread_index");
extern unsigned block_index asm("hopwave_emulator_block_index");
extern unsigned block_size asm("hopwave_emulator_block_size");
extern unsigned grid_size asm("hopwave_emulator_grid_size");

// Within the limits above, and not empty.
struct Kernel {
  KernelEntry entry;
  std::vector<std::byte> arguments;
  int device;
  unsigned blocks;
  unsigned threads;
  size_t shared_bytes;
  bool cooperative;
};

// Returns when every thread has. A deadlock is a fault. One seed always gives one order.
void RunKernel(const Kernel& launched, uint64_t seed);

}  // namespace hopwave::emulator
