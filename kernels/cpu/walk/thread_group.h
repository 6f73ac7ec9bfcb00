// The threads that share one level, and what each of them keeps to itself.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <span>

#include "base/thread_team.h"
#include "kernels/search_view.h"

namespace hopwave::cpu {

// Work goes through fixed batches, in short loops without a branch that depends on the data. A
// batch stays in the core's own cache.
inline constexpr uint32_t kBatch = 4096;

// A shard with fewer rows than this stays in the cache, and is searched in about the time that
// waking a team takes. Only a level of as many edges is shared there.
inline constexpr uint32_t kSmallShard = 1 << 16;

// A frontier vertex with so many edges that the whole crew shares them.
struct Hub {
  Vertex vertex;
  uint32_t side;
  IndexRange edges;
};

// The new vertices that one thread has found in a level.
struct Finds {
  uint32_t queued;
  uint32_t waiting;  // On its desk.
};

// One thread's buffers.
struct alignas(kCacheLine) Desk {
  std::array<Vertex, kBatch + kNeighborPadding> vertices;
  std::array<Vertex, kBatch + kNeighborPadding> parents;
  std::array<Hub, 256> hubs;
  uint32_t hub_count = 0;
  Finds finds{};
};

// One thread's place in a crew. A crew of one needs no barrier and no atomic operation.
struct Crew {
  ThreadTeam* team;
  Desk* desks;
  uint32_t member;
  uint32_t size;

  Desk& desk() const { return desks[member]; }
  bool alone() const { return size == 1; }

  void Meet() const {
    if (!alone()) team->Meet();
  }
};

// All relaxed: the team's barriers give the order.
struct Atomics {
  static uint64_t Load(uint64_t& shared) {
    return std::atomic_ref(shared).load(std::memory_order_relaxed);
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

// Reserves queue entries for `count` new vertices, and returns the first.
inline uint32_t Reserve(Frontier frontier, Tally& tally, uint32_t count) {
  return frontier.end + static_cast<uint32_t>(Atomics::FetchAdd(tally.vertices, count));
}

// How much of the degree sum of `vertices` does not count.
template <typename View>
uint64_t CutOffEdges(const View& search, std::span<const Vertex> vertices) {
  uint64_t edges = 0;
  for (size_t i = 0; search.limits_degree() && i < vertices.size(); ++i) {
    for (uint32_t side = 0; search.IsCutOff(vertices[i]) && side < search.forward.sides; ++side) {
      edges += search.RowsOf(side)[vertices[i]].degree();
    }
  }
  return edges;
}

// Once a level is complete: notes whether `bits` holds the target, if that is this rank's.
inline void NoteTarget(const SearchView& search, const Word* bits, Tally& tally) {
  if (search.Owns(search.target)) tally.found_target = TestBit(bits, search.target);
}

}  // namespace hopwave::cpu
