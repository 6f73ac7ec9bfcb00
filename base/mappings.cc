#include "base/mappings.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>

#include "base/bits.h"

namespace hopwave {
namespace {

constexpr size_t kSpareBytes = size_t{256} << 20;

size_t WholePages(size_t bytes) { return RoundUp(bytes, sysconf(_SC_PAGESIZE)); }

// Only aligned ranges get huge pages, so this maps a margin and trims it.
void* MapFresh(size_t size) {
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

class Spares {
 public:
  // A block of `size`, or else null.
  void* Take(size_t size, size_t spare_room) {
    const std::lock_guard lock(mutex_);
    size_t best = count_;
    for (size_t i = 0; i < count_; ++i) {
      const size_t room = blocks_[i].size();
      if (room < size || room > size + size / 4) continue;
      if (best == count_ || room < blocks_[best].size()) best = i;
    }
    if (best == count_) {
      const size_t replaced = size <= kSpareBytes ? std::min(bytes_.load(), size) : 0;
      ShrinkTo(std::min(bytes_ - replaced, spare_room));
      return nullptr;
    }
    const std::span<char> block = Remove(best);
    if (block.size() > size) munmap(block.data() + size, block.size() - size);
    return block.data();
  }

  void Keep(std::span<char> block) {
    const std::lock_guard lock(mutex_);
    ShrinkTo(kSpareBytes - block.size());
    blocks_[count_++] = block;
    bytes_ += block.size();
  }

  void KeepOnly(size_t bytes) {
    if (bytes_ <= bytes) return;
    const std::lock_guard lock(mutex_);
    ShrinkTo(bytes);
  }

 private:
  std::span<char> Remove(size_t i) {
    const std::span<char> block = blocks_[i];
    std::shift_left(blocks_.begin() + i, blocks_.begin() + count_--, 1);
    bytes_ -= block.size();
    return block;
  }

  void ShrinkTo(size_t bytes) {
    while (bytes_ > bytes) {
      const std::span<char> oldest = Remove(0);
      munmap(oldest.data(), oldest.size());
    }
  }

  std::mutex mutex_;
  std::array<std::span<char>, kSpareBytes / kHugePage> blocks_;  // The oldest first.
  size_t count_ = 0;
  std::atomic<size_t> bytes_ = 0;
};

constinit Spares spares;

}  // namespace

void* MapBlock(size_t bytes, size_t spare_room) {
  void* const spare = spares.Take(WholePages(bytes), spare_room);
  return spare != nullptr ? spare : MapFresh(WholePages(bytes));
}

void UnmapBlock(void* block, size_t bytes) noexcept {
  if (bytes > kSpareBytes) {
    munmap(block, bytes);
  } else {
    spares.Keep({static_cast<char*>(block), WholePages(bytes)});
  }
}

void ReleaseSpareBlocks(size_t kept) { spares.KeepOnly(kept); }

}  // namespace hopwave
