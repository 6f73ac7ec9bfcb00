// A memory file of memory.proto, mapped into this process.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "base/descriptor.h"

namespace hopwave::wire {

// A smaller array is quicker to send.
inline constexpr size_t kLeastSharedBytes = size_t{256} << 10;

// The size of a new region for so many bytes.
size_t RegionBytesFor(size_t bytes);

// Whether a region of `size` may be used again for so many bytes, without much waste.
inline bool RegionSuits(size_t size, size_t bytes) {
  return bytes <= size && size <= RegionBytesFor(bytes + bytes / 2);
}

class Region {
 public:
  // Null if the system refuses. It has huge pages where it can.
  static std::unique_ptr<Region> Create(size_t size);

  // The same with no file, for this process alone.
  static std::unique_ptr<Region> CreatePrivate(size_t size);

  // The size of a peer's file. It is 0 for any that could fault its reader later.
  static size_t SafeSizeOf(const Descriptor& file);

  // So much of a peer's file, which need not stay open. Null if the system refuses.
  static std::unique_ptr<Region> Map(const Descriptor& file, size_t size);

  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  std::span<std::byte> bytes() const { return bytes_; }
  const Descriptor& file() const { return file_; }  // Of one that was created here.

  // Takes the pages of that part out of this process until they are next touched. A file keeps
  // their contents.
  void DropPages(std::span<const std::byte> part) const;

 private:
  Region(std::span<std::byte> reserved, std::span<std::byte> bytes)
      : reserved_(reserved), bytes_(bytes) {}

  static std::unique_ptr<Region> MapAligned(size_t size, int flags, int file);

  std::span<std::byte> reserved_;
  std::span<std::byte> bytes_;
  Descriptor file_;
};

}  // namespace hopwave::wire
