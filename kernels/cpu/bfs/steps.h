// The steps of a level, as one member of a group runs them. SearchKernels says what each does.
#pragma once

#include "kernels/bfs/peer_view.h"
#include "kernels/cpu/bfs/finds.h"
#include "kernels/cpu/walk/pull.h"

namespace hopwave::cpu {

void Seed(const SearchView& search, Frontier frontier, ThreadBuffers& buffers,
          std::span<const Vertex> vertices, LevelReport& report);
void Seed(const PeerView& search, Frontier frontier, ThreadBuffers& buffers,
          std::span<const Vertex> vertices, LevelReport& report);

// Claims the frontier's neighbours in `visited`, and queues those that this member won.
void Push(const SearchView& search, Frontier frontier, const ThreadGroup& group,
          LevelReport& report);
void Push(const PeerView& search, Frontier frontier, const ThreadGroup& group, LevelReport& report);

// The rows of a tiny level, which the level before has already looked up to add up their degrees.
struct TinyRows {
  static constexpr uint32_t kMost = 384;

  void Forget() { begin = UINT32_MAX; }

  uint32_t begin = UINT32_MAX;  // The level's first entry in the queue.
  std::array<std::span<const Vertex>, kMost> rows;
};

// The same for a level of a few edges, which is over before Push()'s passes would pay.
inline bool IsTiny(const SearchView& search, Frontier frontier) {
  return std::max<uint64_t>(frontier.edges, frontier.size()) <= TinyRows::kMost &&
         frontier.end + frontier.edges <= search.capacity && search.forward.sides == 1 &&
         !search.filter.active() && !search.forward.changed;
}
void PushTiny(const SearchView& search, Frontier frontier, TinyRows& known, LevelReport& report);
void PushTiny(const PeerView& search, Frontier frontier, TinyRows& known, LevelReport& report);

void Post(const SearchView& search, Frontier frontier, const ThreadGroup& group, Packets outbox);

// Claims and queues the vertices of packet entries.
void Accept(const SearchView& search, Frontier frontier, const ThreadGroup& group,
            std::span<const Word> entries, LevelReport& report);

// Each of the first `markers` members marks a bitset of its own, with no atomics: member 0 `next`,
// and the others one in the scratch. The group then folds those into `next`, and leaves them zero.
void Mark(const SearchView& search, Frontier frontier, const ThreadGroup& group, uint32_t markers);

void SweepBlock(Sweep sweep, const SearchView& search, Frontier frontier, IndexRange block,
                ThreadBuffers& buffers, LevelReport& report);

}  // namespace hopwave::cpu
