// Sparse pushes, as one member of a crew runs them. SearchKernels says what each does.
#pragma once

#include "kernels/cpu/crew.h"
#include "kernels/peer_view.h"

namespace hopwave::cpu {

void Seed(const SearchView& search, Frontier frontier, Desk& desk, std::span<const Vertex> vertices,
          Tally& tally);
void Seed(const PeerView& search, Frontier frontier, Desk& desk, std::span<const Vertex> vertices,
          Tally& tally);

// Claims the frontier's neighbours in `visited`, and queues those that this member won.
void Push(const SearchView& search, Frontier frontier, const Crew& crew, Tally& tally);
void Push(const PeerView& search, Frontier frontier, const Crew& crew, Tally& tally);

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
         !search.filters_edges();
}
void PushTiny(const SearchView& search, Frontier frontier, TinyRows& known, Tally& tally);
void PushTiny(const PeerView& search, Frontier frontier, TinyRows& known, Tally& tally);

void Post(const SearchView& search, Frontier frontier, const Crew& crew, Packets outbox);

// Claims and queues the vertices of packet entries.
void Accept(const SearchView& search, Frontier frontier, const Crew& crew,
            std::span<const Word> entries, Tally& tally);

}  // namespace hopwave::cpu
