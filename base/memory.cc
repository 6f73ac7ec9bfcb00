#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

// AddressSanitizer checks the bounds of heap blocks only.
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kSmallestMapping = SIZE_MAX;
#else
constexpr size_t kSmallestMapping = kHugePage;
#endif

size_t PageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

// Only aligned ranges get huge pages, so this maps a margin and trims it.
void* MapHugePages(size_t bytes) {
  const size_t size = RoundUp(bytes, PageSize());
  void* mapping =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const size_t lead = -reinterpret_cast<uintptr_t>(mapping) % kHugePage;
  char* block = static_cast<char*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(block + size, kHugePage - lead);
  madvise(block, size, MADV_HUGEPAGE);
  return block;
}

}  // namespace

void MemoryBudget::Reserve(uint64_t bytes) {
  uint64_t used = used_;
  do {
    CheckRoom(used, bytes);
  } while (!used_.compare_exchange_weak(used, used + bytes));
}

void MemoryBudget::CheckRoom(uint64_t used, uint64_t bytes) const {
  const uint64_t limit = limit_;
  if (bytes <= limit && used <= limit - bytes) return;
  Fail(ErrorCode::kResourceExhausted,
       "not enough host memory: {} more is needed, and {} of the limit of {} is in use; unload a "
       "graph or raise --memory-limit",
       FormatBytes(bytes), FormatBytes(used), FormatBytes(limit));
}

MemoryBudget& HostBudget() {
  static MemoryBudget budget(static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * PageSize() / 10 * 9);
  return budget;
}

void* AllocateHost(size_t bytes) {
  HostBudget().Reserve(bytes);
  void* block = bytes >= kSmallestMapping
                    ? MapHugePages(bytes)
                    : operator new(bytes, std::align_val_t{kCacheLine}, std::nothrow);
  if (block == nullptr) {
    HostBudget().Release(bytes);
    Fail(ErrorCode::kResourceExhausted, "the system refused {} of host memory", FormatBytes(bytes));
  }
  return block;
}

void FreeHost(void* block, size_t bytes) noexcept {
  if (bytes >= kSmallestMapping) {
    munmap(block, bytes);
  } else {
    operator delete(block, std::align_val_t{kCacheLine});
  }
  HostBudget().Release(bytes);
}

}  // namespace hopwave
