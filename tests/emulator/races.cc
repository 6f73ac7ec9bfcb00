#include "tests/emulator/races.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <string>

#include "tests/emulator/fault.h"
#include "tests/emulator/fiber.h"
#include "tests/emulator/grid.h"
#include "tests/emulator/machine.h"
#include "tests/emulator/memory.h"

// The linker's bounds of the program image.
extern "C" const char __executable_start[], _end[];

namespace hopwave::emulator {
namespace {

// Ticks at each launch, block and barrier. It never restarts, so old records need no clearing.
using Time = uint32_t;

// A past access. The id holds, from the top, the block, the thread, and a bit for "atomic".
struct Record {
  Time time;
  uint32_t id;

  unsigned block() const { return id >> 11; }
  unsigned thread() const { return (id >> 1) % kMaxBlockThreads; }
  bool atomic() const { return (id & 1) != 0; }
};

constexpr unsigned kBlockIds = 1 << 20;
// In place of a word's first write: each of its bytes has a history of its own.
constexpr uint32_t kSplit = ~uint32_t{0};
constexpr size_t kWordBytes = 4;

// Two records from different threads are enough to convict any later thread, even one of the two.
using Records = std::array<Record, 2>;

struct History {
  Records writes;
  Records reads;
};

struct BlockClocks {
  uint32_t id;
  std::span<const std::byte> shared;
  Time start;
  Time barrier;
  std::array<Time, kMaxBlockThreads / kWarpSize> warp_barrier;
  // For partial masks: by thread and lane, the time before which the lane's accesses precede it.
  std::array<std::array<Time, kWarpSize>, kMaxBlockThreads> lane_barrier;
};

constinit thread_local bool watching = false;
Time now;
Time grid_barrier;
std::array<BlockClocks, kMaxResidentBlocks> slots;
BlockClocks* clocks;  // Of the running block.
int running_device;
ArenaMap arena;

// Indexed by offset in the arena, and past that by offset in the slots' shared memory. One kernel
// runs at a time, so all the devices use the same histories.
constexpr size_t kWatchedBytes = kArenaBytes + kMaxResidentBlocks * kMaxSharedBytes;
History* word_histories;
History* byte_histories;

constexpr bool IsWrite(Access access) {
  return access == Access::kWrite || access == Access::kAtomicWrite;
}

constexpr bool IsAtomic(Access access) {
  return access == Access::kAtomicRead || access == Access::kAtomicWrite;
}

const char* NameOf(bool write, bool atomic) {
  if (atomic) return write ? "an atomic write" : "an atomic read";
  return write ? "a write" : "a read";
}

[[noreturn, gnu::noinline]] void Report(const char* problem, Access access, const void* caller) {
  StopWatching();
  Fault("{}: {} by thread {} of block {}, at {}", problem,
        NameOf(IsWrite(access), IsAtomic(access)), thread_index, block_index,
        DescribeCaller(caller));
}

[[noreturn, gnu::noinline]] void ReportRace(Record earlier, bool earlier_wrote, bool shared,
                                            Access access, const void* caller) {
  StopWatching();
  const std::string problem = fmt::format(
      "data race in {} memory, with {} by thread {} of block {}", shared ? "shared" : "global",
      NameOf(earlier_wrote, earlier.atomic()), earlier.thread(), earlier.block());
  Report(problem.c_str(), access, caller);
}

// Compares one access of the running thread with the histories that it covers, and joins them.
template <Access kAccess>
class Checker {
 public:
  Checker(bool shared, const void* caller)
      : self_{now, clocks->id << 11 | thread_index << 1 | IsAtomic(kAccess)},
        horizon_(shared ? std::max(grid_barrier, clocks->start) : grid_barrier),
        shared_(shared),
        caller_(caller) {}

  [[gnu::always_inline]] void Visit(size_t offset, size_t bytes) const {
    for (const size_t end = offset + bytes; offset < end;) {
      History& word = word_histories[offset / kWordBytes];
      const bool whole = offset % kWordBytes == 0 && end - offset >= kWordBytes && !IsSplit(word);
      Visit(whole ? word : ByteHistory(word, offset));
      offset += whole ? kWordBytes : 1;
    }
  }

 private:
  bool IsSplit(const History& word) const {
    return word.writes[0].id == kSplit && word.writes[0].time >= horizon_;
  }

  [[gnu::always_inline]] History& ByteHistory(History& word, size_t offset) const {
    if (!IsSplit(word)) {
      std::fill_n(byte_histories + offset / kWordBytes * kWordBytes, kWordBytes, word);
      word.writes[0] = {now, kSplit};
    }
    return byte_histories[offset];
  }

  [[gnu::always_inline]] void Visit(History& history) const {
    for (const Record write : history.writes) {
      if (Conflicts(write)) ReportRace(write, true, shared_, kAccess, caller_);
    }
    if (!IsWrite(kAccess)) return Join(history.reads);
    for (const Record read : history.reads) {
      if (Conflicts(read)) ReportRace(read, false, shared_, kAccess, caller_);
    }
    Join(history.writes);
  }

  [[gnu::always_inline]] bool Conflicts(Record earlier) const {
    return earlier.time >= horizon_ && !(IsAtomic(kAccess) && earlier.atomic()) &&
           !Precedes(earlier);
  }

  [[gnu::always_inline]] bool Precedes(Record earlier) const {
    if (earlier.block() != self_.block()) return false;
    const unsigned thread = self_.thread();
    if (earlier.time < clocks->barrier || earlier.thread() == thread) return true;
    if (earlier.thread() / kWarpSize != thread / kWarpSize) return false;
    return earlier.time < clocks->warp_barrier[thread / kWarpSize] ||
           earlier.time < clocks->lane_barrier[thread][earlier.thread() % kWarpSize];
  }

  // Whether everything that would race with the record would race with this access too.
  [[gnu::always_inline]] bool Supersedes(Record earlier) const {
    return earlier.time < horizon_ ||
           ((!IsAtomic(kAccess) || earlier.atomic()) && Precedes(earlier));
  }

  // With both places taken, keeps the threads that are furthest apart: they take the widest
  // barrier to order.
  [[gnu::always_inline]] void Join(Records& records) const {
    auto& [first, second] = records;
    if (Supersedes(first)) {
      first = self_;
    } else if ((self_.id ^ first.id) > (second.id ^ first.id) || Supersedes(second)) {
      second = self_;
    }
  }

  const Record self_;
  // Records from before this time are ordered before everything now.
  const Time horizon_;
  const bool shared_;
  const void* const caller_;
};

// Apart from CheckAccess, so that an access to a local does not pay for saving its registers.
template <Access kAccess>
[[gnu::noinline]] void CheckHistory(size_t offset, size_t bytes, const void* caller) {
  Checker<kAccess>(offset >= kArenaBytes, caller).Visit(offset, bytes);
}

bool IsInside(uintptr_t address, const void* start, size_t bytes) {
  return address - reinterpret_cast<uintptr_t>(start) < bytes;
}

[[gnu::noinline]] void CheckForeignAccess(const void* address, size_t bytes, Access access,
                                          const void* caller) {
  // The linker may have taken the standard library's templates from an instrumented file.
  watching = false;
  if (const std::optional<int> owner = DeviceOf(address)) {
    // Not every link has atomic updates, and nothing here orders a write with the owner's kernels.
    const bool reads = access == Access::kRead || access == Access::kAtomicRead;
    if (!ReadsPeer(running_device, *owner) || !reads) {
      Report("memory of another device", access, caller);
    }
    if (!IsAllocatedOnDevice(address, bytes)) {
      Report("device memory that is not allocated", access, caller);
    }
  } else if (!IsPinned(address, bytes)) {
    Report("neither device nor pinned memory", access, caller);
  }
  ++counters.global_accesses;
  watching = true;
}

History* ReserveHistories(size_t count) {
  return reinterpret_cast<History*>(ReserveAddresses(count * sizeof(History)));
}

}  // namespace

void NoteKernelStart(int device) {
  if (kRaceHooks && word_histories == nullptr) {
    word_histories = ReserveHistories(kWatchedBytes / kWordBytes);
    byte_histories = ReserveHistories(kWatchedBytes);
    madvise(word_histories, kWatchedBytes / kWordBytes * sizeof(History), MADV_HUGEPAGE);
  }
  running_device = device;
  arena = MapOf(device);
  NoteGridBarrier();
}

void NoteBlockStart(unsigned slot, unsigned index, std::span<const std::byte> shared) {
  slots[slot].id = index % kBlockIds;
  slots[slot].shared = shared;
  slots[slot].start = slots[slot].barrier = ++now;
}

void NoteGridBarrier() { grid_barrier = ++now; }

void NoteBlockBarrier() { clocks->barrier = ++now; }

void NoteWarpBarrier(unsigned warp, uint32_t mask) {
  ++now;
  if (mask == ~uint32_t{0}) {
    clocks->warp_barrier[warp] = now;
    return;
  }
  // Each lane also learns what the others had learnt from barriers with other masks.
  auto* lanes = &clocks->lane_barrier[warp * kWarpSize];
  std::array<Time, kWarpSize> known = {};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if ((mask >> lane & 1) == 0) continue;
    for (unsigned i = 0; i < kWarpSize; ++i) known[i] = std::max(known[i], lanes[lane][i]);
    known[lane] = now;
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if ((mask >> lane & 1) != 0) lanes[lane] = known;
  }
}

void StartWatching(unsigned slot) {
  clocks = &slots[slot];
  watching = true;
}

void StopWatching() { watching = false; }

template <Access kAccess>
void CheckAccess(const volatile void* pointer, size_t bytes, const void* return_address) {
  if (!watching) return;
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (const size_t offset = address - arena.base; offset < kArenaBytes) {
    if (!arena.IsLive(offset) || !arena.IsLive(offset + bytes - 1)) {
      Report("device memory that is not allocated", kAccess, return_address);
    }
    ++counters.global_accesses;
    return CheckHistory<kAccess>(offset, bytes, return_address);
  }
  if (IsInside(address, clocks->shared.data(), kMaxSharedBytes)) {
    const size_t offset = address - reinterpret_cast<uintptr_t>(clocks->shared.data());
    if (offset + bytes > clocks->shared.size()) {
      Report("past the launch's shared memory", kAccess, return_address);
    }
    const size_t start = kArenaBytes + (clocks - slots.data()) * kMaxSharedBytes;
    return CheckHistory<kAccess>(start + offset, bytes, return_address);
  }
  // The image holds constant tables, and the thread's locals lie just above this frame.
  if (IsInside(address, __executable_start, _end - __executable_start) ||
      IsInside(address, __builtin_frame_address(0), Fiber::kStackBytes)) {
    return;
  }
  CheckForeignAccess(const_cast<const void*>(pointer), bytes, kAccess, return_address);
}

template void CheckAccess<Access::kRead>(const volatile void*, size_t, const void*);
template void CheckAccess<Access::kWrite>(const volatile void*, size_t, const void*);
template void CheckAccess<Access::kAtomicRead>(const volatile void*, size_t, const void*);
template void CheckAccess<Access::kAtomicWrite>(const volatile void*, size_t, const void*);

}  // namespace hopwave::emulator
