// Large blocks of memory, straight from the system.
#pragma once

#include <cstddef>

namespace hopwave {

inline constexpr size_t kHugePage = size_t{2} << 20;

// Thread-safe. A block is at least a huge page long, is aligned to them, and asks for them. Null if
// the system refuses. Spare blocks are first cut down to `spare_room` bytes.
void* MapBlock(size_t bytes, size_t spare_room);

// The first touch of fresh pages can cost more than a kernel's work on them, above all in a virtual
// machine. So up to 256 MiB of freed blocks are kept for the next call. They give way to fresh
// blocks that will take their place, and so add little to the process's peak.
void UnmapBlock(void* block, size_t bytes) noexcept;

// Hands those back to the system, but for `kept` bytes of them.
void ReleaseSpareBlocks(size_t kept = 0);

}  // namespace hopwave
