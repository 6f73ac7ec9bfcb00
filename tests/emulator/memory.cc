#include "tests/emulator/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>

#include "base/bits.h"
#include "tests/emulator/fault.h"
#include "tests/emulator/sanitizers.h"

namespace hopwave::emulator {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kRedZone = 4 * kGranule;

// Sizes by first address.
using Blocks = std::map<const std::byte*, size_t>;

bool Holds(const Blocks& blocks, const void* start, size_t bytes) {
  const auto* first = static_cast<const std::byte*>(start);
  const auto after = blocks.upper_bound(first);
  if (after == blocks.begin()) return false;
  const auto& [block, size] = *std::prev(after);
  const size_t offset = first - block;
  return offset < size && bytes <= size - offset;
}

std::optional<size_t> Remove(Blocks& blocks, const void* block) {
  const auto node = blocks.extract(static_cast<const std::byte*>(block));
  if (node.empty()) return std::nullopt;
  return node.mapped();
}

void Protect(std::byte* start, size_t bytes, int protection) {
  if (mprotect(start, bytes, protection) != 0) Fault("mprotect: {}", std::strerror(errno));
}

class Arena {
 public:
  Arena()
      : base_(ReserveAddresses(kArenaBytes)),
        live_bytes_(reinterpret_cast<uint16_t*>(
            ReserveAddresses(kArenaBytes / kGranule * sizeof(uint16_t)))) {
    // mprotect takes time for each page that is mapped.
    madvise(base_, kArenaBytes, MADV_HUGEPAGE);
    Protect(base_, kArenaBytes, PROT_NONE);
  }

  ArenaMap map() const { return {reinterpret_cast<uintptr_t>(base_), live_bytes_}; }
  const Blocks& blocks() const { return blocks_; }
  size_t bytes_in_use() const { return bytes_in_use_; }

  bool Contains(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - map().base < kArenaBytes;
  }

  void* Allocate(size_t bytes) {
    const size_t padded = RoundUp(bytes, kGranule) + kRedZone;
    size_t offset = kRedZone;
    for (const auto& [block, size] : blocks_) {
      const size_t start = block - base_;
      if (offset + padded <= start) break;
      offset = start + RoundUp(size, kGranule) + kRedZone;
    }
    if (offset + padded > kArenaBytes) return nullptr;

    const std::span block(base_ + offset, bytes);
    blocks_.emplace(block.data(), bytes);
    bytes_in_use_ += bytes;
    std::fill_n(live_bytes_ + offset / kGranule, bytes / kGranule, kGranule);
    live_bytes_[(offset + bytes) / kGranule] = bytes % kGranule;
    Open();
    Poison({block.data() - kRedZone, kRedZone + padded});
    Unpoison(block);
    FillWithGarbage(block);
    return block.data();
  }

  std::optional<size_t> Free(const std::byte* block) {
    const std::optional<size_t> bytes = Remove(blocks_, block);
    if (!bytes) return std::nullopt;
    bytes_in_use_ -= *bytes;
    std::fill_n(live_bytes_ + (block - base_) / kGranule, CeilDiv(*bytes, kGranule), 0);
    Poison({block, *bytes});
    return bytes;
  }

  void Open() {
    if (blocks_.empty()) return;
    const auto& [last, size] = *blocks_.rbegin();
    const size_t extent = RoundUp(last - base_ + size, kHugePage);
    if (extent <= open_bytes_) return;
    Protect(base_, extent, PROT_READ | PROT_WRITE);
    open_bytes_ = extent;
  }

  void Close() {
    if (open_bytes_ != 0) Protect(base_, open_bytes_, PROT_NONE);
    open_bytes_ = 0;
  }

 private:
  std::byte* const base_;
  uint16_t* const live_bytes_;
  Blocks blocks_;
  size_t bytes_in_use_ = 0;
  size_t open_bytes_ = 0;
};

// Null until the device is first used.
constinit std::array<Arena*, kMaxDevices> arenas = {};
struct sigaction previous_handler;

// Returning repeats the access, which then reaches the previous handler and its stack trace.
void ExplainSegfault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  constexpr std::string_view kReport =
      "emulator: device memory was touched by the host, by another device, or out of bounds\n";
  if (DeviceOf(info->si_addr) && write(STDERR_FILENO, kReport.data(), kReport.size()) < 0) abort();
  sigaction(SIGSEGV, &previous_handler, nullptr);
}

Arena& ArenaOf(int device) {
  if (arenas[device] != nullptr) return *arenas[device];
  if (std::ranges::count(arenas, nullptr) == kMaxDevices) {
    struct sigaction handler = {};
    handler.sa_sigaction = &ExplainSegfault;
    handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &handler, &previous_handler);
  }
  return *(arenas[device] = new Arena);
}

Blocks& PinnedBlocks() {
  static auto& blocks = *new Blocks;
  return blocks;
}

Blocks& RegisteredBlocks() {
  static auto& blocks = *new Blocks;
  return blocks;
}

}  // namespace

void FillWithGarbage(std::span<std::byte> bytes) { std::ranges::fill(bytes, kGarbage); }

std::byte* ReserveAddresses(size_t bytes) {
  void* start = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) Fault("cannot reserve {} bytes: {}", bytes, std::strerror(errno));
  madvise(start, bytes + kHugePage, MADV_DONTDUMP);
  const auto address = reinterpret_cast<uintptr_t>(start);
  return static_cast<std::byte*>(start) + (RoundUp(address, kHugePage) - address);
}

void* AllocateOnDevice(int device, size_t bytes) { return ArenaOf(device).Allocate(bytes); }

void* AllocatePinned(size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, kGranule, bytes) != 0) return nullptr;
  const std::span block(static_cast<std::byte*>(memory), bytes);
  PinnedBlocks().emplace(block.data(), bytes);
  FillWithGarbage(block);
  return memory;
}

std::optional<size_t> FreeOnDevice(void* block) {
  const std::optional<int> device = DeviceOf(block);
  if (!device) return std::nullopt;
  return ArenaOf(*device).Free(static_cast<std::byte*>(block));
}

std::optional<size_t> FreePinned(void* block) {
  const std::optional<size_t> bytes = Remove(PinnedBlocks(), block);
  if (bytes) std::free(block);
  return bytes;
}

bool Register(const void* start, size_t bytes) {
  const auto overlaps = [&](const auto& block) {
    return Overlap(start, bytes, block.first, block.second);
  };
  if (std::ranges::any_of(PinnedBlocks(), overlaps)) return false;
  if (std::ranges::any_of(RegisteredBlocks(), overlaps)) return false;
  RegisteredBlocks().emplace(static_cast<const std::byte*>(start), bytes);
  return true;
}

std::optional<size_t> Unregister(const void* start) { return Remove(RegisteredBlocks(), start); }

size_t BytesInUse(int device) { return ArenaOf(device).bytes_in_use(); }

std::optional<int> DeviceOf(const void* address) {
  for (int device = 0; device < kMaxDevices; ++device) {
    if (arenas[device] != nullptr && arenas[device]->Contains(address)) return device;
  }
  return std::nullopt;
}

bool IsAllocatedOnDevice(const void* start, size_t bytes) {
  const std::optional<int> device = DeviceOf(start);
  return device && Holds(ArenaOf(*device).blocks(), start, bytes);
}

bool IsPinned(const void* start, size_t bytes) {
  return Holds(PinnedBlocks(), start, bytes) || Holds(RegisteredBlocks(), start, bytes);
}

void OpenArena(int device) { ArenaOf(device).Open(); }

void OpenOnlyArena(int device) {
  for (Arena* arena : arenas) {
    if (arena != nullptr && arena != arenas[device]) arena->Close();
  }
  OpenArena(device);
}

void CloseArenas() {
  for (Arena* arena : arenas) {
    if (arena != nullptr) arena->Close();
  }
}

ArenaMap MapOf(int device) { return ArenaOf(device).map(); }

}  // namespace hopwave::emulator
