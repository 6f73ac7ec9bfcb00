#include "kernels/cpu/pull.h"

#include <bit>

#include "kernels/cpu/dispatch.h"

namespace hopwave::cpu {
namespace {

constexpr uint32_t kRowsAhead = 16;

// A bit for each vertex of a block. Inside a block a vertex goes by its offset, its `slot`.
using BlockBits = std::array<Word, kBlockWords>;

// Sets in `found` each of the `wanted` vertices that has a visited neighbour in `edges`, and leaves
// that neighbour in the vertex's slot of desk.parents.
//
// The first pass tries first neighbours only, which lie side by side, and lists the misses. The
// second then knows which rows it will read, and has them fetched well ahead.
template <bool kParents>
void Probe(const SearchView& search, const Adjacency& edges, IndexRange block,
           const BlockBits& wanted, BlockBits& found, Desk& desk) {
  const Word* const visited = search.visited;
  const Vertex* const first = edges.first + block.begin * kWordBits;
  const uint64_t* const offsets = edges.offsets + block.begin * kWordBits;
  const Vertex* const neighbors = edges.neighbors;
  uint32_t* const misses = desk.vertices.data();

  uint32_t miss_count = 0;
  for (uint32_t word = 0; word < block.size(); ++word) {
    Word hits = 0;
    Word open = wanted[word] & ~found[word] & edges.nonempty[block.begin + word];
    for (; open != 0; open &= open - 1) {
      const int bit = std::countr_zero(open);
      const uint32_t slot = word * kWordBits + bit;
      const Vertex neighbor = first[slot];
      const bool hit = TestBit(visited, neighbor);
      if constexpr (kParents) desk.parents[slot] = neighbor;
      hits |= Word{hit} << bit;
      misses[miss_count] = slot;
      miss_count += static_cast<uint32_t>(!hit);
    }
    found[word] |= hits;
  }

  for (uint32_t i = 0; i < miss_count; ++i) {
    if (i + kRowsAhead < miss_count) {
      __builtin_prefetch(neighbors + offsets[misses[i + kRowsAhead]] + 1);
    }
    const uint32_t slot = misses[i];
    const uint64_t end = offsets[slot + 1];
    for (uint64_t edge = offsets[slot] + 1; edge < end; ++edge) {
      if (TestBit(visited, neighbors[edge])) {
        SetBit(found.data(), slot);
        if constexpr (kParents) desk.parents[slot] = neighbors[edge];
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
    Probe<kParents>(search, search.backward.side[side], block, wanted, found, desk);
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
  Atomics::FetchAdd(tally.edges, edges);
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
