// What the shadow headers call. Apart from EnqueueKernel, it is for use inside a kernel only.
#pragma once

#include <driver_types.h>

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <span>

namespace hopwave::emulator {

inline constexpr unsigned kWarpSize = 32;

// Runs one thread of a kernel, given a copy of the bytes that were passed to EnqueueKernel.
using KernelEntry = void (*)(const void* arguments);

cudaError_t EnqueueKernel(const cudaLaunchConfig_t& config, KernelEntry entry,
                          std::span<const std::byte> arguments);

// Constant for a thread, which lets the compiler call it once.
[[gnu::const]] void* BlockSharedMemory();

// Each of these returns when all the threads concerned have made the call: within a block or a
// warp, on the same line.
void SyncGrid(std::source_location site);
// Returns how many threads of the block voted true.
int SyncBlock(bool vote, std::source_location site);
void SyncWarp(uint32_t mask, std::source_location site);
uint32_t Ballot(uint32_t mask, bool vote, std::source_location site);
// Returns the value of lane `source`, or garbage if that lane is outside the mask.
uint64_t Shuffle(uint32_t mask, uint64_t value, unsigned source, std::source_location site);

}  // namespace hopwave::emulator
