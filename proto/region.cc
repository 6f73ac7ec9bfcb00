#include "proto/region.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <cstdint>
#include <utility>

#include "base/bits.h"
#include "base/mappings.h"

namespace hopwave::wire {
namespace {

// MADV_COLLAPSE, from Linux 6.1. Most systems give a memory file huge pages in no other way.
constexpr int kCollapse = 25;

}  // namespace

size_t RegionBytesFor(size_t bytes) {
  return RoundUp(bytes, bytes < kHugePage ? kLeastSharedBytes : kHugePage);
}

std::unique_ptr<Region> Region::Create(size_t size) {
  Descriptor file(memfd_create("hopwave", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ftruncate(file.get(), static_cast<off_t>(size)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    return nullptr;
  }
  std::unique_ptr<Region> region = Map(file, size);
  if (region == nullptr) return nullptr;
  region->file_ = std::move(file);
  // A range with no page at all is not collapsed.
  for (size_t at = 0; at < size; at += kHugePage) region->bytes_[at] = {};
  if (size >= kHugePage) madvise(region->bytes_.data(), size, kCollapse);
  return region;
}

std::unique_ptr<Region> Region::CreatePrivate(size_t size) {
  std::unique_ptr<Region> region = MapAligned(size, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (region != nullptr) madvise(region->bytes_.data(), size, MADV_HUGEPAGE);
  return region;
}

// A file of hugetlbfs can be sealed too, but faults when the system has no huge page left.
size_t Region::SafeSizeOf(const Descriptor& file) {
  const int seals = fcntl(file.get(), F_GET_SEALS);
  struct statfs system = {};
  struct stat status = {};
  const bool safe = seals >= 0 && (seals & F_SEAL_SHRINK) != 0 &&
                    fstatfs(file.get(), &system) == 0 && system.f_type == TMPFS_MAGIC &&
                    fstat(file.get(), &status) == 0;
  return safe ? status.st_size : 0;
}

std::unique_ptr<Region> Region::Map(const Descriptor& file, size_t size) {
  return MapAligned(size, MAP_SHARED, file.get());
}

// Only an aligned mapping uses huge pages, so this puts it inside a margin.
std::unique_ptr<Region> Region::MapAligned(size_t size, int flags, int file) {
  void* const reserved =
      mmap(nullptr, size + kHugePage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (reserved == MAP_FAILED) return nullptr;
  const std::span all(static_cast<std::byte*>(reserved), size + kHugePage);
  const std::span bytes = all.subspan(-reinterpret_cast<uintptr_t>(reserved) % kHugePage, size);
  std::unique_ptr<Region> region(new Region(all, bytes));
  const bool mapped =
      mmap(bytes.data(), size, PROT_READ | PROT_WRITE, flags | MAP_FIXED, file, 0) != MAP_FAILED;
  return mapped ? std::move(region) : nullptr;
}

Region::~Region() { munmap(reserved_.data(), reserved_.size()); }

void Region::DropPages(std::span<const std::byte> part) const {
  const size_t offset = part.data() - bytes_.data();
  const size_t lead = offset % kHugePage;
  madvise(bytes_.data() + offset - lead, lead + part.size(), MADV_DONTNEED);
}

}  // namespace hopwave::wire
