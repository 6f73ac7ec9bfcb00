#include "base/memory.h"

#include <unistd.h>

#include <algorithm>

#include "base/bits.h"
#include "base/cgroup.h"
#include "base/fail.h"
#include "base/mappings.h"
#include "base/text.h"

namespace hopwave {
namespace {

// AddressSanitizer checks the bounds of heap blocks only.
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kSmallestMapping = SIZE_MAX;
#else
constexpr size_t kSmallestMapping = kHugePage;
#endif

constinit std::atomic<SpareMemory*> spare_memory = nullptr;

// Cuts the spare memory down to what the budget leaves, and returns what that leaves in turn.
uint64_t RoomForSpareBlocks() {
  const uint64_t room = HostBudget().available();
  SpareMemory* const spare = spare_memory;
  return spare == nullptr ? room : room - spare->KeepOnly(room);
}

}  // namespace

void MemoryBudget::Reserve(uint64_t bytes) {
  uint64_t used = used_;
  do {
    CheckRoom(used, bytes);
  } while (!used_.compare_exchange_weak(used, used + bytes));
}

uint64_t MemoryBudget::available() const {
  const uint64_t limit = limit_;
  return limit - std::min(used(), limit);
}

void MemoryBudget::CheckRoom(uint64_t used, uint64_t bytes) const {
  const uint64_t limit = limit_;
  if (bytes <= limit && used <= limit - bytes) return;
  Fail(ErrorCode::kResourceExhausted,
       "not enough host memory: {} more is needed, and {} of the limit of {} is in use; unload a "
       "graph or raise --memory-limit",
       FormatBytes(bytes), FormatBytes(used), FormatBytes(limit));
}

uint64_t HostMemory() {
  static const uint64_t bytes = std::min<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                                   ReadCgroupLimits().memory_bytes);
  return bytes;
}

MemoryBudget& HostBudget() {
  static MemoryBudget budget(HostMemory() / 10 * 9);
  return budget;
}

Charge::Charge(uint64_t bytes, MemoryBudget& budget) : budget_(&budget), bytes_(bytes) {
  budget.Reserve(bytes);
  ReleaseSpareBlocks(RoomForSpareBlocks());
}

void SetSpareMemory(SpareMemory* spare) { spare_memory = spare; }

void* AllocateHost(size_t bytes) {
  HostBudget().Reserve(bytes);
  const uint64_t spare_room = RoomForSpareBlocks();
  if (bytes < kSmallestMapping) ReleaseSpareBlocks(spare_room);
  void* block = bytes >= kSmallestMapping
                    ? MapBlock(bytes, spare_room)
                    : operator new(bytes, std::align_val_t{kCacheLine}, std::nothrow);
  if (block == nullptr) {
    HostBudget().Release(bytes);
    Fail(ErrorCode::kResourceExhausted, "the system refused {} of host memory", FormatBytes(bytes));
  }
  return block;
}

void FreeHost(void* block, size_t bytes) noexcept {
  if (bytes >= kSmallestMapping) {
    UnmapBlock(block, bytes);
  } else {
    operator delete(block, std::align_val_t{kCacheLine});
  }
  HostBudget().Release(bytes);
}

}  // namespace hopwave
