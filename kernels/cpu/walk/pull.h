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

// Looks for an allowed arc from a visited neighbour to some vertices of a block. It sets their bits
// in `found`, and leaves the neighbour in the vertex's slot of buffers.parents.
//
// Whether a neighbour is visited cannot be predicted, so all but the last pass do not branch on it.
// The first few each try one column of the heads. The vertices that missed are then listed, so the
// other passes know which rows they will read, and have them fetched well ahead.
template <typename Steps, bool kParents, typename Filter>
class Probe {
 public:
  Probe(const Word* senders, uint32_t rows, const Adjacency& edges, const Filter& filter,
        IndexRange block, BlockBits& found, ThreadBuffers& buffers)
      : visited_(senders),
        edges_(edges),
        filter_(filter),
        first_row_(block.begin * kWordBits),
        words_(block.size()),
        rows_(rows),
        columns_(edges.head_columns),
        heads_(edges.heads.neighbors + block.begin * kWordBits),
        degrees_(edges.degrees + block.begin * kWordBits),
        offsets_(edges.offsets + block.begin * kWordBits),
        neighbors_(edges.neighbors),
        found_(found.data()),
        misses_(buffers.vertices.data()),
        parents_(buffers.parents.data()) {}

  void Run(BlockBits open) const {
    for (uint32_t word = 0; word < words_; ++word) open[word] &= ~found_[word];

    // A head arc that is still there serves a changed row too.
    BlockBits changed{};
    for (uint32_t word = 0; edges_.changes && word < words_; ++word) {
      const auto first_row = static_cast<uint32_t>(first_row_ + word * kWordBits);
      changed[word] = open[word] & edges_.changes.Among(first_row);
      open[word] &=
          ~LoadPublished(edges_.changes.overlay->cut[first_row / kWordBits]) | ~changed[word];
    }
    TryAsBuilt(open, changed);  // Only once: a second inlined copy was left short of registers.
    if (!edges_.changes) return;
    for (uint32_t word = 0; word < words_; ++word) changed[word] &= ~found_[word];
    TryChanged(List(changed));
  }

 private:
  uint32_t List(const BlockBits& rows) const {
    uint32_t count = 0;
    for (uint32_t word = 0; word < words_; ++word) {
      if (rows[word] != 0) Steps::List(rows[word], word * kWordBits, misses_ + count);
      count += std::popcount(rows[word]);
    }
    return count;
  }

  void TryAsBuilt(BlockBits open, const BlockBits& heads_only) const {
    Word live = 0;  // A bit for each word of `open` that is not empty.
    for (uint32_t word = 0; word < words_; ++word) {
      if (open[word] != 0) open[word] &= LongerThan(word, 0);
      live |= Word{open[word] != 0} << word;
    }
    for (uint32_t column = 0; column < columns_; ++column) live = TryColumn(column, live, open);

    for (uint32_t word = 0; word < words_; ++word) open[word] &= ~heads_only[word];
    const uint32_t misses = List(open);
    for (const uint32_t slot : std::span(misses_, misses)) Prefetch(offsets_ + slot);
    TryRest(TryMore(misses, columns_), columns_ + kProbeWidth);
  }

  Word LongerThan(uint32_t word, uint32_t count) const {
    return Steps::Above(degrees_ + word * kWordBits, count);
  }

  // Leaves `open` the rows that missed and have more to try, and returns its live words.
  Word TryColumn(uint32_t column, Word live, BlockBits& open) const {
    Word still_live = 0;
    ForEachBit(live, [&](uint32_t word) {
      const Vertex* const heads = heads_ + size_t{column} * rows_ + word * kWordBits;
      Word hits = Steps::Test(open[word], heads, visited_);
      if (filter_.tests_arcs() && hits != 0) {
        const size_t first = size_t{column} * rows_ + first_row_ + word * kWordBits;
        hits &= filter_.Followed(edges_.heads, first, kWordBits);
      }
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
    const uint64_t ahead = offsets_[misses_[miss + kRowsAhead]] + tried;
    PrefetchAt(neighbors_, ahead);
    PrefetchAt(neighbors_, ahead + width - 1);
    filter_.Fetch(edges_, ahead);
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
      if (filter_.tests_arcs() && hits != 0) {
        hits &= filter_.Followed(edges_, offsets_[slot] + tried, std::bit_width(hits));
      }

      found_[slot / kWordBits] |= Word{hits != 0} << (slot % kWordBits);
      if constexpr (kParents) parents_[slot] = row[std::countr_zero(hits) % kProbeWidth];
      return static_cast<bool>((hits == 0) & (left > kProbeWidth));
    };
    uint32_t misses = 0;
    ForEachPassing(count, still_open, [&](uint32_t i) { misses_[misses++] = misses_[i]; });
    return misses;
  }

  Vertex FirstSender(const ArcArrays& arrays, ArcRange arcs) const {
    for (;; ++arcs.begin) {
      arcs.begin += Steps::FirstIn(visited_, {arrays.neighbors + arcs.begin, arcs.size()});
      if (arcs.begin == arcs.end) return kNoVertex;
      if (filter_.Follows(arrays, arcs.begin)) return arrays.neighbors[arcs.begin];
    }
  }

  void Note(uint32_t slot, Vertex parent) const {
    found_[slot / kWordBits] |= Word{parent != kNoVertex} << (slot % kWordBits);
    if constexpr (kParents) parents_[slot] = parent;
  }

  void TryChanged(uint32_t count) const {
    const Overlay& overlay = *edges_.changes.overlay;
    const Word* const latest = overlay.latest + first_row_;
    for (const uint32_t slot : std::span(misses_, count)) {
      Prefetch(latest + slot);
      Prefetch(offsets_ + slot);
    }
    for (const uint32_t slot : std::span(misses_, count)) {
      Prefetch(overlay.records + RowState{LoadPublished(latest[slot])}.record());
      Prefetch(neighbors_ + offsets_[slot]);
    }
    for (const uint32_t slot : std::span(misses_, count)) {
      AnyRun(edges_, edges_.ArcsOf(static_cast<uint32_t>(first_row_ + slot)),
             [runs = 0](const ArcArrays& arrays, ArcRange arcs) mutable {
               Prefetch(arrays.neighbors + arcs.begin);
               return ++runs == kProbeWidth;
             });
    }
    for (const uint32_t slot : std::span(misses_, count)) {
      Vertex parent = kNoVertex;
      AnyRun(edges_, edges_.ArcsOf(static_cast<uint32_t>(first_row_ + slot)),
             [&](const ArcArrays& arrays, ArcRange arcs) {
               parent = FirstSender(arrays, arcs);
               return parent != kNoVertex;
             });
      Note(slot, parent);
    }
  }

  void TryRest(uint32_t count, uint32_t tried) const {
    for (uint32_t i = 0; i < count; ++i) {
      FetchAhead(i, count, tried, kVerticesPerLine);
      const uint32_t slot = misses_[i];
      Note(slot, FirstSender(edges_, {offsets_[slot] + tried, offsets_[slot + 1]}));
    }
  }

  const Word* visited_;
  const Adjacency& edges_;
  Filter filter_;
  size_t first_row_;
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

// Those of a block's `wanted` rows that have an arc from one of view.senders(). Each kind of probe
// is a function of its own: inlined into one, they were left short of registers.
template <bool kParents, typename View>
BlockBits FindSenders(const View& view, IndexRange block, const BlockBits& wanted,
                      ThreadBuffers& buffers) {
  BlockBits found{};
  for (const Adjacency& edges : std::span(view.backward.side, view.backward.sides)) {
    WithArcTest(view.filter, [&]<typename Filter>(const Filter& filter) {
      WithSteps([&]<typename Steps>(Steps /*steps*/) {
        Probe<Steps, kParents, Filter>(view.senders(), view.rows, edges, filter, block, found,
                                       buffers)
            .Run(wanted);
      });
    });
  }
  return found;
}

}  // namespace hopwave::cpu
