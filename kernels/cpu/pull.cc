#include "kernels/cpu/pull.h"

#include <algorithm>
#include <bit>

#include "kernels/cpu/dispatch.h"

namespace hopwave::cpu {
namespace {

constexpr uint32_t kRowsAhead = 24;

// Rows are probed this many neighbours at a time, for so many rounds, and then one by one.
constexpr uint32_t kProbeWidth = 4;
constexpr uint32_t kProbeRounds = 3;
static_assert(kProbeWidth <= kNeighborPadding);

// A bit for each vertex of a block. Inside a block a vertex goes by its offset, its `slot`.
using BlockBits = std::array<Word, kBlockWords>;

// Looks for a visited neighbour of some vertices of a block. It sets their bits in `found`, and
// leaves the neighbour in the vertex's slot of desk.parents.
//
// Whether a neighbour is visited cannot be predicted, so the passes do not branch on it. Each tries
// a fixed number of neighbours and lists the vertices that missed. The next pass then knows which
// rows it will read, and has them fetched well ahead.
template <bool kParents>
class Probe {
 public:
  Probe(const SearchView& search, const Adjacency& edges, IndexRange block, BlockBits& found,
        Desk& desk)
      : visited_(search.senders()),
        nonempty_(edges.nonempty + block.begin, block.size()),
        first_(edges.first + block.begin * kWordBits),
        offsets_(edges.offsets + block.begin * kWordBits),
        neighbors_(edges.neighbors),
        found_(found.data()),
        misses_(desk.vertices.data()),
        parents_(desk.parents.data()) {}

  void Run(const BlockBits& wanted) const {
    uint32_t misses = TryFirst(wanted);
    uint32_t tried = 1;
    for (uint32_t round = 0; round < kProbeRounds; ++round, tried += kProbeWidth) {
      misses = TryMore(misses, tried);
    }
    TryRest(misses, tried);
  }

 private:
  uint32_t TryFirst(const BlockBits& wanted) const {
    uint32_t misses = 0;
    for (uint32_t word = 0; word < nonempty_.size(); ++word) {
      const uint32_t first_slot = word * kWordBits;
      const Word open = wanted[word] & ~found_[word] & nonempty_[word];
      Word hits = 0;
      for (Word rest = open; rest != 0; rest &= rest - 1) {
        const uint32_t bit = std::countr_zero(rest);
        const Vertex neighbor = first_[first_slot + bit];
        hits |= Word{TestBit(visited_, neighbor)} << bit;
        if constexpr (kParents) parents_[first_slot + bit] = neighbor;
      }
      found_[word] |= hits;
      for (Word rest = open & ~hits; rest != 0; rest &= rest - 1) {
        misses_[misses++] = first_slot + std::countr_zero(rest);
      }
    }
    return misses;
  }

  uint32_t TryMore(uint32_t count, uint32_t tried) const {
    const auto still_open = [&](uint32_t i) {
      if (i + kRowsAhead < count) {
        const Vertex* const ahead = neighbors_ + offsets_[misses_[i + kRowsAhead]] + tried;
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + kProbeWidth - 1);
      }
      const uint32_t slot = misses_[i];
      const Vertex* const row = neighbors_ + offsets_[slot] + tried;
      const uint64_t left = offsets_[slot + 1] - offsets_[slot] - tried;
      uint32_t hits = 0;
#pragma GCC unroll 8
      for (uint32_t j = 0; j < kProbeWidth; ++j) hits |= uint32_t{TestBit(visited_, row[j])} << j;
      hits &= (1U << std::min<uint64_t>(left, kProbeWidth)) - 1;

      found_[slot / kWordBits] |= Word{hits != 0} << (slot % kWordBits);
      if constexpr (kParents) parents_[slot] = row[std::countr_zero(hits) % kProbeWidth];
      return static_cast<bool>((hits == 0) & (left > kProbeWidth));
    };
    uint32_t misses = 0;
    ForEachPassing(count, still_open, [&](uint32_t i) { misses_[misses++] = misses_[i]; });
    return misses;
  }

  void TryRest(uint32_t count, uint32_t tried) const {
    for (const uint32_t slot : std::span(misses_, count)) {
      const Vertex* const end = neighbors_ + offsets_[slot + 1];
      for (const Vertex* edge = neighbors_ + offsets_[slot] + tried; edge < end; ++edge) {
        if (!TestBit(visited_, *edge)) continue;
        SetBit(found_, slot);
        if constexpr (kParents) parents_[slot] = *edge;
        break;
      }
    }
  }

  const Word* visited_;
  std::span<const Word> nonempty_;
  const Vertex* first_;
  const uint64_t* offsets_;
  const Vertex* neighbors_;
  Word* found_;
  uint32_t* misses_;
  Vertex* parents_;
};

// The same along some types of edge only, a row at a time.
void ProbeByType(const SearchView& search, const Adjacency& edges, IndexRange block,
                 const BlockBits& wanted, BlockBits& found, Desk& desk) {
  const Word* const senders = search.senders();
  const uint64_t* const offsets = edges.offsets + block.begin * kWordBits;
  for (uint32_t word = 0; word < block.size(); ++word) {
    for (Word rest = wanted[word] & ~found[word]; rest != 0; rest &= rest - 1) {
      const uint32_t slot = word * kWordBits + std::countr_zero(rest);
      for (uint64_t edge = offsets[slot]; edge < offsets[slot + 1]; ++edge) {
        if (!(search.types.Allows(edges, edge) & TestBit(senders, edges.neighbors[edge]))) continue;
        SetBit(found.data(), slot);
        desk.parents[slot] = edges.neighbors[edge];
        break;
      }
    }
  }
}

template <bool kParents>
BlockBits FindVisitedNeighbors(const SearchView& search, IndexRange block, const BlockBits& wanted,
                               Desk& desk) {
  BlockBits found{};
  for (uint32_t side = 0; side < search.backward.sides; ++side) {
    const Adjacency& edges = search.backward.side[side];
    if (search.types.active()) {
      ProbeByType(search, edges, block, wanted, found, desk);
    } else {
      Probe<kParents>(search, edges, block, found, desk).Run(wanted);
    }
  }
  return found;
}

// Queues the `found` vertices, and writes the block's words of `next`.
template <bool kParents>
void Publish(const SearchView& search, Frontier frontier, IndexRange block, const BlockBits& found,
             const Desk& desk, Tally& tally) {
  const size_t first_word = search.first_word() + block.begin;
  uint32_t count = 0;
  for (uint32_t word = 0; word < block.size(); ++word) {
    search.next[first_word + word] = search.visited[first_word + word] | found[word];
    count += std::popcount(found[word]);
  }
  if (count == 0) return;

  const Edges forward = search.forward;
  const auto first_row = static_cast<uint32_t>(block.begin * kWordBits);
  const Vertex first_vertex = search.base + first_row;
  Vertex* const queue = search.queue;
  Vertex* const parents = search.parents;
  size_t at = Reserve(frontier, tally, count);
  uint64_t edges = 0;
  for (uint32_t word = 0; word < block.size(); ++word) {
    for (Word bits = found[word]; bits != 0; bits &= bits - 1, ++at) {
      const uint32_t slot = word * kWordBits + std::countr_zero(bits);
      queue[at] = first_vertex + slot;
      if constexpr (kParents) parents[at] = desk.parents[slot];
      edges += forward.Degree(first_row + slot);
    }
  }
  Atomics::FetchAdd(tally.edges, edges - CutOffEdges(search, {queue + at - count, count}));
}

}  // namespace

HOPWAVE_HOT void PullBlock(const SearchView& search, Frontier frontier, IndexRange block,
                           Desk& desk, Tally& tally) {
  const Word* const visited = search.visited + search.first_word() + block.begin;
  BlockBits unvisited{};
  for (uint32_t word = 0; word < block.size(); ++word) unvisited[word] = ~visited[word];

  if (search.parents != nullptr) {
    const BlockBits found = FindVisitedNeighbors<true>(search, block, unvisited, desk);
    Publish<true>(search, frontier, block, found, desk, tally);
  } else {
    const BlockBits found = FindVisitedNeighbors<false>(search, block, unvisited, desk);
    Publish<false>(search, frontier, block, found, desk, tally);
  }
}

HOPWAVE_HOT void CommitBlock(const SearchView& search, Frontier frontier, IndexRange block,
                             Desk& desk, Tally& tally) {
  const size_t first_word = search.first_word() + block.begin;
  BlockBits found{};
  for (uint32_t word = 0; word < block.size(); ++word) {
    found[word] = search.next[first_word + word] & ~search.visited[first_word + word];
  }

  if (search.parents != nullptr) {
    FindVisitedNeighbors<true>(search, block, found, desk);
    Publish<true>(search, frontier, block, found, desk, tally);
  } else {
    Publish<false>(search, frontier, block, found, desk, tally);
  }
}

}  // namespace hopwave::cpu
