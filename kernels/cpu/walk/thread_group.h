// The threads that share one level, and what each of them keeps to itself.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "base/thread_team.h"
#include "kernels/walk/arcs.h"
#include "kernels/walk/level.h"

namespace hopwave::cpu {

// Work goes through fixed buffers, in short loops without a branch that depends on the data. A
// buffer stays in the core's own cache.
inline constexpr uint32_t kBufferEntries = 4096;

// A shard with fewer rows than this stays in the cache, and is searched in about the time that
// waking a team takes. Only a level of as many edges is shared there.
inline constexpr uint32_t kSmallShard = 1 << 16;

// A frontier vertex with so many edges that the whole group shares them.
struct Hub {
  Vertex vertex;
  uint32_t side;
  uint64_t degree;
};

// The new vertices that one thread has found in a level.
struct Finds {
  uint32_t queued;
  uint32_t waiting;  // In its buffers.
};

// One thread's buffers.
struct alignas(kCacheLine) ThreadBuffers {
  std::array<Vertex, kBufferEntries + kNeighborPadding> vertices;
  std::array<Vertex, kBufferEntries + kNeighborPadding> parents;
  std::array<Vertex, kWordBits + kNeighborPadding> followed{};  // Of a word of arcs.
  std::array<Hub, 256> hubs;
  uint32_t hub_count = 0;
  Finds finds{};
};

// One thread's place in a group. A group of one needs no barrier and no atomic operation.
struct ThreadGroup {
  ThreadTeam* team;
  ThreadBuffers* all_buffers;
  uint32_t member;
  uint32_t size;

  ThreadBuffers& buffers() const { return all_buffers[member]; }
  bool alone() const { return size == 1; }

  void Meet() const {
    if (!alone()) team->Meet();
  }
};

// All relaxed: the team's barriers give the order.
struct Atomics {
  template <typename T>
  static T Load(T& shared) {
    return std::atomic_ref(shared).load(std::memory_order_relaxed);
  }
  template <typename T>
  static void Store(T& shared, T value) {
    std::atomic_ref(shared).store(value, std::memory_order_relaxed);
  }
  static bool Replace(uint32_t& shared, uint32_t old, uint32_t value) {
    return std::atomic_ref(shared).compare_exchange_strong(old, value, std::memory_order_relaxed);
  }
  static uint64_t FetchAdd(uint64_t& shared, uint64_t amount) {
    return std::atomic_ref(shared).fetch_add(amount, std::memory_order_relaxed);
  }
  static uint64_t FetchOr(uint64_t& shared, uint64_t bits) {
    return std::atomic_ref(shared).fetch_or(bits, std::memory_order_relaxed);
  }
};

// Calls take(i), in order, for each i < count that passes `test`, with no branch on the result.
//
// The results gather in a register first. Writing `out[n] = x; n += test(x)` would make each
// store's address wait for a cache miss and, where speculative store bypass is off, as in many
// virtual machines, every later load would wait with it.
template <typename Test, typename Take>
void ForEachPassing(uint32_t count, Test test, Take take) {
  for (uint32_t first = 0; first < count; first += kWordBits) {
    const uint32_t size = std::min(kWordBits, count - first);
    Word passed = 0;
    for (uint32_t i = 0; i < size; ++i) passed |= Word{test(first + i)} << i;
    for (; passed != 0; passed &= passed - 1) take(first + std::countr_zero(passed));
  }
}

}  // namespace hopwave::cpu
