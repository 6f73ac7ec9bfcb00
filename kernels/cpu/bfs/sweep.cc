#include "kernels/cpu/sweep.h"

#include <algorithm>
#include <bit>

#include "base/prefetch.h"
#include "kernels/cpu/word_steps.h"

namespace hopwave::cpu {
namespace {

constexpr uint32_t kRowsAhead = 24;

// So many of a row's neighbours are tried at once, before the row is scanned to its end.
constexpr uint32_t kProbeWidth = 4;
static_assert(kProbeWidth <= kNeighborPadding);

// A bit for each vertex of a block. Inside a block a vertex goes by its offset, its `slot`.
using BlockBits = std::array<Word, kBlockWords>;

// Looks for a visited neighbour of some vertices of a block. It sets their bits in `found`, and
// leaves the neighbour in the vertex's slot of desk.parents.
//
// Whether a neighbour is visited cannot be predicted, so all but the last pass do not branch on it.
// The first few each try one column of the heads. The vertices that missed are then listed, so the
// other passes know which rows they will read, and have them fetched well ahead.
template <typename Steps, bool kParents>
class Probe {
 public:
  Probe(const SearchView& search, const Adjacency& edges, IndexRange block, BlockBits& found,
        Desk& desk)
      : visited_(search.senders()),
        words_(block.size()),
        rows_(search.rows),
        columns_(edges.head_columns),
        heads_(edges.heads + block.begin * kWordBits),
        degrees_(edges.degrees + block.begin * kWordBits),
        offsets_(edges.offsets + block.begin * kWordBits),
        neighbors_(edges.neighbors),
        found_(found.data()),
        misses_(desk.vertices.data()),
        parents_(desk.parents.data()) {}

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

// The same along some types of edge only, a row at a time.
void ProbeByType(const SearchView& search, const Adjacency& edges, IndexRange block,
                 const BlockBits& wanted, BlockBits& found, Desk& desk) {
  const Word* const senders = search.senders();
  const uint64_t* const offsets = edges.offsets + block.begin * kWordBits;
  for (uint32_t word = 0; word < block.size(); ++word) {
    ForEachBit(wanted[word] & ~found[word], [&](uint32_t bit) {
      const uint32_t slot = word * kWordBits + bit;
      for (uint64_t edge = offsets[slot]; edge < offsets[slot + 1]; ++edge) {
        if (!(search.types.Allows(edges, edge) & TestBit(senders, edges.neighbors[edge]))) continue;
        SetBit(found.data(), slot);
        desk.parents[slot] = edges.neighbors[edge];
        break;
      }
    });
  }
}

template <typename Steps, bool kParents>
BlockBits FindVisitedNeighbors(const SearchView& search, IndexRange block, const BlockBits& wanted,
                               Desk& desk) {
  BlockBits found{};
  for (uint32_t side = 0; side < search.backward.sides; ++side) {
    const Adjacency& edges = search.backward.side[side];
    if (search.types.active()) {
      ProbeByType(search, edges, block, wanted, found, desk);
    } else {
      Probe<Steps, kParents>(search, edges, block, found, desk).Run(wanted);
    }
  }
  return found;
}

// Queues the `found` vertices, and writes the block's words of `next`.
template <typename Steps, bool kParents>
void Publish(const SearchView& search, Frontier frontier, IndexRange block, const BlockBits& found,
             const Desk& desk, Tally& tally) {
  const size_t first_word = search.first_word() + block.begin;
  uint32_t count = 0;
  Word live = 0;
  for (uint32_t word = 0; word < block.size(); ++word) {
    search.next[first_word + word] = search.visited[first_word + word] | found[word];
    count += std::popcount(found[word]);
    live |= Word{found[word] != 0} << word;
  }
  if (count == 0) return;

  size_t at = Reserve(frontier, tally, count);
  uint64_t edges = 0;
  ForEachBit(live, [&](uint32_t word) {
    const auto first_row = static_cast<uint32_t>((block.begin + word) * kWordBits);
    Steps::List(found[word], search.base + first_row, search.queue + at);
    if constexpr (kParents) {
      Steps::Pack(found[word], &desk.parents[word * kWordBits], search.parents + at);
    }
    at += std::popcount(found[word]);
    edges += DegreeSum<Steps>(search.forward, first_row, found[word]);
  });
  Atomics::FetchAdd(tally.edges, edges - CutOffEdges(search, {search.queue + at - count, count}));
}

template <typename Steps>
void SweepWith(Sweep sweep, const SearchView& search, Frontier frontier, IndexRange block,
               Desk& desk, Tally& tally) {
  const size_t first_word = search.first_word() + block.begin;
  BlockBits wanted{};
  for (uint32_t word = 0; word < block.size(); ++word) {
    wanted[word] = ~search.visited[first_word + word];
    if (sweep == Sweep::kCommit) wanted[word] &= search.next[first_word + word];
  }

  // What a commit wants is known to have a visited neighbour, which matters only as a parent.
  if (search.parents != nullptr) {
    const BlockBits found = FindVisitedNeighbors<Steps, true>(search, block, wanted, desk);
    return Publish<Steps, true>(search, frontier, block, found, desk, tally);
  }
  if (sweep == Sweep::kPull)
    wanted = FindVisitedNeighbors<Steps, false>(search, block, wanted, desk);
  Publish<Steps, false>(search, frontier, block, wanted, desk, tally);
}

}  // namespace

void SweepBlock(Sweep sweep, const SearchView& search, Frontier frontier, IndexRange block,
                Desk& desk, Tally& tally) {
  WithSteps([&]<typename Steps>(Steps /*steps*/) {
    SweepWith<Steps>(sweep, search, frontier, block, desk, tally);
  });
}

}  // namespace hopwave::cpu
