// Device and pinned memory. Each device has an arena of address space that faults, with a report,
// unless it has been opened. New memory holds garbage, and ASan sees red zones around it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tests/emulator/emulator.h"

namespace hopwave::emulator {

// Twice the largest device, to leave room for red zones and holes.
inline constexpr size_t kArenaBytes = 2 * kMaxDeviceBytes;
// cudaMalloc's alignment.
inline constexpr size_t kGranule = 256;
// As an index or a count, any integer made of these is far out of range.
inline constexpr std::byte kGarbage{0xCD};

void FillWithGarbage(std::span<std::byte> bytes);

inline bool Overlap(const void* a, size_t a_bytes, const void* b, size_t b_bytes) {
  const auto distance = reinterpret_cast<uintptr_t>(b) - reinterpret_cast<uintptr_t>(a);
  return distance < a_bytes || -distance < b_bytes;
}

// Zeroed address space, aligned to a huge page, that costs nothing until touched and is never
// given back.
std::byte* ReserveAddresses(size_t bytes);

// Null if the arena has no room.
void* AllocateOnDevice(int device, size_t bytes);
void* AllocatePinned(size_t bytes);

// Each returns the size of the block, or nothing if no live block starts there.
std::optional<size_t> FreeOnDevice(void* block);
std::optional<size_t> FreePinned(void* block);

// For memory that is the caller's. The first is false if any of it is pinned already, and the
// second as above.
bool Register(const void* start, size_t bytes);
std::optional<size_t> Unregister(const void* start);

size_t BytesInUse(int device);

// The device whose arena holds the address, allocated or not. Nothing for host memory.
std::optional<int> DeviceOf(const void* address);

// Whether the range lies inside one live block.
bool IsAllocatedOnDevice(const void* start, size_t bytes);
bool IsPinned(const void* start, size_t bytes);

// These cost a system call only for an arena whose state changes.
void OpenArena(int device);
void OpenOnlyArena(int device);
void CloseArenas();

// For checking addresses faster than IsAllocatedOnDevice can.
struct ArenaMap {
  uintptr_t base;
  // For each granule, how many of its first bytes are allocated.
  const uint16_t* live_bytes;

  bool IsLive(size_t offset) const { return offset % kGranule < live_bytes[offset / kGranule]; }
};

ArenaMap MapOf(int device);

}  // namespace hopwave::emulator
