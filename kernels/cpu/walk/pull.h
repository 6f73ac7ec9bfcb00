// The walk that pulls: each row of a block looks for one arc from a set of vertices.
#pragma once

#include <algorithm>
#include <bit>

#include "base/prefetch.h"
#include "kernels/cpu/walk/thread_group.h"
#include "kernels/cpu/walk/word_steps.h"

namespace hopwave::cpu {

// A block is at most this many of the rank's own words. One thread has all of it, so its bits need
// no atomics.
inline constexpr uint32_t kBlockWords = kBufferEntries / kWordBits;

inline constexpr uint32_t kRowsAhead = 24;

// So many of a row's neighbours are tried at once, before the row is scanned to its end.
inline constexpr uint32_t kProbeWidth = 4;
static_assert(kProbeWidth <= kNeighborPadding);

// A bit for each vertex of a block. Inside a block a vertex goes by its offset, its `slot`.
using BlockBits = std::array<Word, kBlockWords>;

// Looks for a visited neighbour of some vertices of a block. It sets their bits in `found`, and
// leaves the neighbour in the vertex's slot of buffers.parents.
//
// Whether a neighbour is visited cannot be predicted, so all but the last pass do not branch on it.
// The first few each try one column of the heads. The vertices that missed are then listed, so the
// other passes know which rows they will read, and have them fetched well ahead.
template <typename Steps, bool kParents>
class Probe {
 public:
  Probe(const Word* senders, uint32_t rows, const Adjacency& edges, IndexRange block,
        BlockBits& found, ThreadBuffers& buffers)
      : visited_(senders),
        words_(block.size()),
        rows_(rows),
        columns_(edges.head_columns),
        heads_(edges.heads + block.begin * kWordBits),
        degrees_(edges.degrees + block.begin * kWordBits),
        offsets_(edges.offsets + block.begin * kWordBits),
        neighbors_(edges.neighbors),
        found_(found.data()),
        misses_(buffers.vertices.data()),
        parents_(buffers.parents.data()) {}

  void Run(BlockBits open) const {
    Word live = 0;  // A bit for each word of `open` that is not empty.
    for (uint32_t word = 0; word < words_; ++word) {
      open[word] &= ~found_[word];
      if (open[word] != 0) open[word] &= LongerThan(word, 0);
      live |= Word{open[word] != 0} << word;
    }
    for (uint32_t column = 0; column < columns_; ++column) live = TryColumn(column, live, open);

    uint32_t misses = 0;
    ForEachBit(live, [&](uint32_t word) {
      Steps::List(open[word], word * kWordBits, misses_ + misses);
      misses += std::popcount(open[word]);
    });
    for (const uint32_t slot : std::span(misses_, misses)) Prefetch(offsets_ + slot);
    TryRest(TryMore(misses, columns_), columns_ + kProbeWidth);
  }

 private:
  Word LongerThan(uint32_t word, uint32_t count) const {
    return Steps::Above(degrees_ + word * kWordBits, count);
  }

  // Leaves `open` the rows that missed and have more to try, and returns its live words.
  Word TryColumn(uint32_t column, Word live, BlockBits& open) const {
    Word still_live = 0;
    ForEachBit(live, [&](uint32_t word) {
      const Vertex* const heads = heads_ + size_t{column} * rows_ + word * kWordBits;
      const Word hits = Steps::Test(open[word], heads, visited_);
      if constexpr (kParents) Steps::Copy(hits, heads, parents_ + word * kWordBits);
      found_[word] |= hits;
      open[word] &= ~hits & LongerThan(word, column + 1);
      still_live |= Word{open[word] != 0} << word;
      if (open[word] == 0 || column + 1 == columns_) return;
      // The lines of the next column that will be read, with no branch on which those are.
      for (uint32_t i = 0; i < kWordBits; i += kVerticesPerLine) {
        const bool needed = static_cast<uint16_t>(open[word] >> i) != 0;
        Prefetch(needed ? heads + rows_ + i : heads);
      }
    });
    return still_live;
  }

  void FetchAhead(uint32_t miss, uint32_t misses, uint32_t tried, uint32_t width) const {
    if (miss + kRowsAhead >= misses) return;
    const Vertex* const ahead = neighbors_ + offsets_[misses_[miss + kRowsAhead]] + tried;
    Prefetch(ahead);
    Prefetch(ahead + width - 1);
  }

  // Keeps the misses that miss again and have more to try, and returns how many those are.
  uint32_t TryMore(uint32_t count, uint32_t tried) const {
    const auto still_open = [&](uint32_t i) {
      FetchAhead(i, count, tried, kProbeWidth);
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
    for (uint32_t i = 0; i < count; ++i) {
      FetchAhead(i, count, tried, kVerticesPerLine);
      const uint32_t slot = misses_[i];
      const Vertex parent = Steps::FirstIn(
          visited_, {neighbors_ + offsets_[slot] + tried, neighbors_ + offsets_[slot + 1]});
      found_[slot / kWordBits] |= Word{parent != kNoVertex} << (slot % kWordBits);
      if constexpr (kParents) parents_[slot] = parent;
    }
  }

  const Word* visited_;
  uint32_t words_;
  uint32_t rows_;
  uint32_t columns_;
  const Vertex* heads_;
  const uint8_t* degrees_;
  const uint64_t* offsets_;
  const Vertex* neighbors_;
  Word* found_;
  uint32_t* misses_;
  Vertex* parents_;
};

// The same along the arcs that a filter allows, a row at a time.
inline void ProbeFiltered(const Word* senders, const Adjacency& edges, const EdgeFilter& filter,
                          IndexRange block, const BlockBits& wanted, BlockBits& found,
                          ThreadBuffers& buffers) {
  for (uint32_t word = 0; word < block.size(); ++word) {
    ForEachBit(wanted[word] & ~found[word], [&](uint32_t bit) {
      const uint32_t slot = word * kWordBits + bit;
      const auto sends = [&](Vertex from, uint64_t /*arc*/) {
        if (!TestBit(senders, from)) return false;
        buffers.parents[slot] = from;
        return true;
      };
      const ArcRange arcs = edges.ArcsOf(static_cast<uint32_t>(block.begin * kWordBits + slot));
      if (AnyArc(edges, arcs, filter, sends)) SetBit(found.data(), slot);
    });
  }
}

// Those of a block's `wanted` rows that have an arc from one of view.senders().
template <typename Steps, bool kParents, typename View>
BlockBits FindSenders(const View& view, IndexRange block, const BlockBits& wanted,
                      ThreadBuffers& buffers) {
  BlockBits found{};
  for (const Adjacency& edges : std::span(view.backward.side, view.backward.sides)) {
    if (view.filter.tests_arcs()) {
      ProbeFiltered(view.senders(), edges, view.filter, block, wanted, found, buffers);
    } else {
      Probe<Steps, kParents>(view.senders(), view.rows, edges, block, found, buffers).Run(wanted);
    }
  }
  return found;
}

}  // namespace hopwave::cpu
