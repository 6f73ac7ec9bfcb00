#include "tests/emulator/grid.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <utility>

#include "tests/emulator/fault.h"
#include "tests/emulator/fiber.h"
#include "tests/emulator/machine.h"
#include "tests/emulator/memory.h"
#include "tests/emulator/races.h"
#include "tests/emulator/sanitizers.h"

namespace hopwave::emulator {

unsigned thread_index;
unsigned block_index;
unsigned block_size;
unsigned grid_size;

namespace {

// What a thread last waited for.
enum class Wait : uint8_t { kNothing, kGrid, kBlock, kWarp, kBallot, kShuffle };

constexpr std::array kWaitNames = {"",           "the grid barrier", "__syncthreads",
                                   "__syncwarp", "a warp vote",      "a shuffle"};

struct Thread {
  // Null before the thread starts and after it ends.
  Fiber* fiber;
  std::source_location site;
  uint64_t operand;
  uint64_t result;
  uint32_t mask;
  uint8_t source_lane;
  Wait wait;
};

// The state of a block while it is resident.
struct Block {
  alignas(16) std::array<std::byte, kMaxSharedBytes> shared;
  std::array<Thread, kMaxBlockThreads> threads;
  std::array<uint16_t, kMaxBlockThreads> ready;
  // By warp, the lanes that are inside a warp operation.
  std::array<uint32_t, kMaxBlockThreads / kWarpSize> waiting_lanes;
  unsigned index;
  unsigned ready_count;
  unsigned finished;
  unsigned at_grid_barrier;
  unsigned at_block_barrier;
  unsigned barrier_line;
  int votes;
  int votes_at_release;
};

const Kernel* kernel;
std::array<Block, kMaxResidentBlocks> resident;
Block* block;
uint64_t random_state;

Fiber host;
// Threads that never wait all run on one fiber, so the pool grows only as far as they do wait.
std::array<Fiber*, kMaxResidentBlocks * kMaxBlockThreads> idle_fibers;
size_t idle_count;

// One multiplication, since every switch pays for it.
unsigned RandomBelow(unsigned bound) {
  random_state = random_state * 6364136223846793005 + 1442695040888963407;
  return (random_state >> 32) * bound >> 32;
}

Thread& Running() { return block->threads[thread_index]; }

// Makes a ready thread the running one. Null if there is none.
[[gnu::always_inline]] inline Thread* PickReady() {
  if (block->ready_count == 0) return nullptr;
  uint16_t& picked = block->ready[RandomBelow(block->ready_count)];
  thread_index = picked;
  picked = block->ready[--block->ready_count];
  return &Running();
}

void MakeAllReady(Block& target) {
  std::iota(target.ready.begin(), target.ready.begin() + kernel->threads, 0);
  target.ready_count = kernel->threads;
}

[[noreturn]] void RunThreads();

Fiber& FiberFor(Thread* thread) {
  if (thread == nullptr) return host;
  if (thread->fiber == nullptr) {
    thread->fiber = idle_count > 0 ? idle_fibers[--idle_count] : new Fiber(&RunThreads);
  }
  return *thread->fiber;
}

void RunThreads() {
  for (;;) {
    kernel->entry(kernel->arguments.data());
    Thread& done = Running();
    Fiber& self = *std::exchange(done.fiber, nullptr);
    done.wait = Wait::kNothing;
    ++block->finished;

    Thread* next = PickReady();
    if (next != nullptr && next->fiber == nullptr) {
      next->fiber = &self;
    } else {
      idle_fibers[idle_count++] = &self;
      self.SwitchTo(FiberFor(next));
    }
  }
}

// Returns once the running thread has been made ready and is picked again.
[[gnu::always_inline]] inline void Suspend() {
  Fiber& self = *Running().fiber;
  Fiber& next = FiberFor(PickReady());
  if (&next != &self) self.SwitchTo(next);
}

Thread& BeginWait(Wait wait, std::source_location site) {
  Thread& thread = Running();
  thread.wait = wait;
  thread.site = site;
  return thread;
}

[[noreturn]] void ReportDeadlock(std::span<const Block> blocks) {
  StopWatching();
  std::map<std::string, int> threads_by_state;
  for (const Block& stuck : blocks) {
    for (const Thread& thread : std::span(stuck.threads).first(kernel->threads)) {
      std::string state = fmt::format("of block {} ", stuck.index);
      if (thread.wait == Wait::kNothing) {
        state += "have returned";
      } else {
        state += fmt::format("wait in {} at {}:{}", kWaitNames[static_cast<int>(thread.wait)],
                             thread.site.file_name(), thread.site.line());
      }
      if (thread.wait >= Wait::kWarp) state += fmt::format(" with mask {:#010x}", thread.mask);
      ++threads_by_state[state];
    }
  }
  std::string report;
  for (const auto& [state, count] : threads_by_state) {
    report += fmt::format("\n  {} threads {}", count, state);
  }
  Fault("deadlock in a kernel:{}", report);
}

[[noreturn]] void ReportMisuse(const char* what, std::source_location site) {
  StopWatching();
  Fault("{} at {}:{}", what, site.file_name(), site.line());
}

void Admit(unsigned slot, unsigned index) {
  Block& target = resident[slot];
  target.index = index;
  target.finished = 0;
  const std::span shared = std::span(target.shared).first(kernel->shared_bytes);
  Poison(target.shared);
  Unpoison(shared);
  FillWithGarbage(shared);
  MakeAllReady(target);
  NoteBlockStart(slot, index, shared);
}

// Runs the block until all its threads have returned, or all are at the grid barrier.
void RunBlock(unsigned slot) {
  block = &resident[slot];
  block->at_grid_barrier = 0;
  block_index = block->index;
  StartWatching(slot);
  host.SwitchTo(FiberFor(PickReady()));
  StopWatching();
  if (std::max(block->finished, block->at_grid_barrier) != kernel->threads) {
    ReportDeadlock({block, 1});
  }
}

std::vector<unsigned> RandomOrder(unsigned count) {
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (unsigned i = 1; i < count; ++i) std::swap(order[i], order[RandomBelow(i + 1)]);
  return order;
}

void RunCooperatively() {
  const std::span blocks = std::span(resident).first(kernel->blocks);
  for (unsigned slot = 0; slot < blocks.size(); ++slot) Admit(slot, slot);
  for (;;) {
    for (const unsigned slot : RandomOrder(kernel->blocks)) RunBlock(slot);
    const size_t finished =
        std::ranges::count_if(blocks, [](const Block& each) { return each.finished > 0; });
    if (finished == blocks.size()) return;
    if (finished > 0) ReportDeadlock(blocks);
    NoteGridBarrier();
    for (Block& each : blocks) MakeAllReady(each);
  }
}

template <typename Visit>
void ForEachLane(uint32_t mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

// Some of the lanes may be waiting in another operation, which has to finish first.
bool AllMadeTheCall(const Thread* lanes, const Thread& caller) {
  bool same = true;
  ForEachLane(caller.mask, [&](int lane) {
    const Thread& other = lanes[lane];
    same &= other.wait == caller.wait && other.mask == caller.mask &&
            other.site.line() == caller.site.line();
  });
  return same;
}

void FinishWarpOperation(unsigned warp, Thread* lanes, Wait wait, uint32_t mask) {
  if (wait == Wait::kWarp) {
    NoteWarpBarrier(warp, mask);
  } else if (wait == Wait::kBallot) {
    uint64_t votes = 0;
    ForEachLane(mask, [&](int lane) { votes |= lanes[lane].operand << lane; });
    ForEachLane(mask, [&](int lane) { lanes[lane].result = votes; });
  } else {
    constexpr uint64_t kUndefined = std::to_integer<uint64_t>(kGarbage) * 0x0101010101010101;
    ForEachLane(mask, [&](int lane) {
      const unsigned source = lanes[lane].source_lane;
      lanes[lane].result = (mask >> source & 1) != 0 ? lanes[source].operand : kUndefined;
    });
  }
  block->waiting_lanes[warp] &= ~mask;
  ForEachLane(mask,
              [&](int lane) { block->ready[block->ready_count++] = warp * kWarpSize + lane; });
}

uint64_t MeetInWarp(Wait wait, uint32_t mask, uint64_t operand, std::source_location site) {
  const unsigned warp = thread_index / kWarpSize;
  const uint32_t own_bit = uint32_t{1} << thread_index % kWarpSize;
  if ((mask & own_bit) == 0) ReportMisuse("a lane is missing from its own mask", site);

  Thread& thread = BeginWait(wait, site);
  thread.mask = mask;
  thread.operand = operand;
  Thread* lanes = &block->threads[warp * kWarpSize];
  block->waiting_lanes[warp] |= own_bit;
  if ((block->waiting_lanes[warp] & mask) == mask && AllMadeTheCall(lanes, thread)) {
    FinishWarpOperation(warp, lanes, wait, mask);
  }
  Suspend();
  return thread.result;
}

}  // namespace

void RunKernel(const Kernel& launched, uint64_t seed) {
  kernel = &launched;
  random_state = seed;
  block_size = launched.threads;
  grid_size = launched.blocks;
  OpenOnlyArena(launched.device);
  for (int peer = 0; peer < kMaxDevices; ++peer) {
    if (ReadsPeer(launched.device, peer)) OpenArena(peer);
  }
  NoteKernelStart(launched.device);
  if (launched.cooperative) return RunCooperatively();
  uint64_t most_accesses = 0;
  for (const unsigned index : RandomOrder(launched.blocks)) {
    const uint64_t before = counters.global_accesses;
    Admit(0, index);
    RunBlock(0);
    most_accesses = std::max(most_accesses, counters.global_accesses - before);
  }
  counters.critical_accesses += most_accesses;
}

void* BlockSharedMemory() { return block->shared.data(); }

void SyncGrid(std::source_location site) {
  if (!kernel->cooperative) ReportMisuse("a grid barrier needs a cooperative launch", site);
  BeginWait(Wait::kGrid, site);
  ++block->at_grid_barrier;
  Suspend();
}

int SyncBlock(bool vote, std::source_location site) {
  BeginWait(Wait::kBlock, site);
  if (block->at_block_barrier == 0) block->barrier_line = site.line();
  // A thread at another barrier is not counted, so the deadlock report shows both lines.
  if (block->barrier_line == site.line()) ++block->at_block_barrier;
  block->votes += vote;
  if (block->at_block_barrier == kernel->threads) {
    block->at_block_barrier = 0;
    block->votes_at_release = std::exchange(block->votes, 0);
    NoteBlockBarrier();
    MakeAllReady(*block);
  }
  Suspend();
  return block->votes_at_release;
}

void SyncWarp(uint32_t mask, std::source_location site) { MeetInWarp(Wait::kWarp, mask, 0, site); }

uint32_t Ballot(uint32_t mask, bool vote, std::source_location site) {
  return MeetInWarp(Wait::kBallot, mask, vote, site);
}

uint64_t Shuffle(uint32_t mask, uint64_t value, unsigned source, std::source_location site) {
  Running().source_lane = source;
  return MeetInWarp(Wait::kShuffle, mask, value, site);
}

}  // namespace hopwave::emulator
