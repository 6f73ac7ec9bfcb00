#include "kernels/cpu/cpu_batch.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/prefetch.h"
#include "kernels/cpu/crew.h"
#include "kernels/cpu/dispatch.h"
#include "kernels/cpu/word_steps.h"

namespace hopwave::cpu {
namespace {

// Few, since the first rows may all be hubs.
constexpr size_t kRowsPerTask = 512;
constexpr size_t kWordsPerTask = BatchView::kPieceWords;

// How many edges ahead a neighbour's word is prefetched.
constexpr uint32_t kEdgesAhead = 48;

// A pull asks whether a row is done after each so many edges.
constexpr uint32_t kPullWidth = 8;

using Square = std::array<Word, kWordBits>;

// Swaps the off-diagonal quarters of every block of side 2 * kHalf, and then of smaller ones.
template <uint32_t kHalf = kWordBits / 2>
void Transpose(Square& bits) {
  constexpr Word kLow = ~Word{0} / ((Word{1} << kHalf) + 1);
  for (uint32_t block = 0; block < kWordBits; block += 2 * kHalf) {
    for (uint32_t i = 0; i < kHalf; ++i) {
      const Word swapped = ((bits[block + i] >> kHalf) ^ bits[block + i + kHalf]) & kLow;
      bits[block + i] ^= swapped << kHalf;
      bits[block + i + kHalf] ^= swapped;
    }
  }
  if constexpr (kHalf > 1) Transpose<kHalf / 2>(bits);
}

bool AnyInSquare(const Word* words) {
  Word any = 0;
  for (uint32_t i = 0; i < kWordBits; ++i) any |= words[i];
  return any != 0;
}

HOPWAVE_HOT void PushRows(const BatchView batch, const Adjacency side, IndexRange rows) {
  for (size_t row = rows.begin; row < rows.end; ++row) {
    const Word searches = batch.frontier[batch.base + row];
    if (searches == 0) continue;
    const uint64_t begin = side.offsets[row];
    const uint64_t end = side.offsets[row + 1];
    for (uint64_t edge = begin; edge < std::min(end, begin + kEdgesAhead); ++edge) {
      Prefetch(batch.next + side.neighbors[edge]);
    }
    for (uint64_t edge = begin; edge < end; ++edge) {
      if (edge + kEdgesAhead < end) Prefetch(batch.next + side.neighbors[edge + kEdgesAhead]);
      if (!batch.types.Allows(side, edge)) continue;
      Word& word = batch.next[side.neighbors[edge]];
      if ((searches & ~Atomics::Load(word)) != 0) Atomics::FetchOr(word, searches);
    }
  }
}

template <bool kTyped>
void PullRowsWith(const BatchView& batch, const Adjacency& side, Word running, IndexRange rows) {
  const auto searches_at = [&](uint64_t edge) {
    return !kTyped || batch.types.Allows(side, edge) ? batch.frontier[side.neighbors[edge]] : 0;
  };
  // The last rows have no edges that far ahead.
  const bool at_end = side.offsets[rows.end] + kEdgesAhead > side.offsets[batch.rows];
  const Vertex* const ahead = side.neighbors + (at_end ? 0 : kEdgesAhead);
  for (size_t row = rows.begin; row < rows.end; ++row) {
    const Word wanted = running & ~batch.seen[row];
    if (wanted == 0) continue;
    Word found = batch.next[batch.base + row];
    uint64_t edge = side.offsets[row];
    const uint64_t end = side.offsets[row + 1];
    for (; edge + kPullWidth <= end && (wanted & ~found) != 0; edge += kPullWidth) {
#pragma GCC unroll 8
      for (uint32_t i = 0; i < kPullWidth; ++i) {
        Prefetch(batch.frontier + ahead[edge + i]);
        found |= searches_at(edge + i);
      }
    }
    for (const uint64_t stop = (wanted & ~found) != 0 ? end : edge; edge < stop; ++edge) {
      Prefetch(batch.frontier + ahead[edge]);
      found |= searches_at(edge);
    }
    batch.next[batch.base + row] = found;
  }
}

HOPWAVE_HOT void PullRows(const BatchView batch, const Adjacency side, Word running,
                          IndexRange rows) {
  if (batch.types.active()) {
    PullRowsWith<true>(batch, side, running, rows);
  } else {
    PullRowsWith<false>(batch, side, running, rows);
  }
}

// Transposing the words of 64 rows gives each search a word of its own bitset, to count and to
// keep.
void SettleWords(const BatchView batch, uint32_t distance, IndexRange words, BatchTally& tally) {
  BatchTally own{};
  for (auto word = static_cast<uint32_t>(words.begin); word < words.end; ++word) {
    const uint32_t first_row = word * kWordBits;
    if (!AnyInSquare(batch.next + batch.base + first_row)) {
      Word* const frontier = batch.frontier + batch.base + first_row;
      if (AnyInSquare(frontier)) std::fill_n(frontier, kWordBits, 0);
      continue;
    }
    Square fresh;
    for (uint32_t i = 0; i < kWordBits; ++i) {
      fresh[i] = batch.Settle(first_row + i, distance, own.edges);
    }
    Transpose(fresh);
    for (uint32_t search = 0; search < kBatchSearches; ++search) {
      own.vertices[search] += std::popcount(fresh[search]);
      batch.NoteDistance(search, word, fresh[search], distance);
    }
  }
  for (uint32_t search = 0; search < kBatchSearches; ++search) {
    if (own.vertices[search] > 0) Atomics::FetchAdd(tally.vertices[search], own.vertices[search]);
  }
  Atomics::FetchAdd(tally.edges, own.edges);
}

// A piece's labels stay in the cache from one distance to the next.
template <typename Steps>
void ListPiece(const BatchView batch, uint32_t search, uint32_t levels, uint32_t first_word,
               const Label* labels, uint64_t* cursors, Label* out) {
  std::array<Word, BatchView::kPieceWords> found;
  labels += batch.base + first_word * kWordBits;
  for (uint32_t distance = 0; distance < levels; ++distance) {
    found.fill(~Word{0});
    for (uint32_t plane = 0; plane < batch.planes; ++plane) {
      const Word* const digits = &batch.Digit(plane, search, first_word);
      const Word flip = BatchView::Flip(plane, distance);
      for (size_t i = 0; i < found.size(); ++i) found[i] &= digits[i] ^ flip;
    }
    size_t count = 0;
    for (const Word word : found) count += std::popcount(word);
    if (count == 0) continue;
    Label* to = out + Atomics::FetchAdd(cursors[distance], count);
    for (size_t i = 0; i < found.size(); ++i) {
      if (found[i] == 0) continue;
      Steps::Pack(found[i], labels + i * kWordBits, to);
      to += std::popcount(found[i]);
    }
  }
}

}  // namespace

void CpuBatch::Put(Word* words, Vertex base, const BatchMark* marks, uint32_t count) {
  for (const BatchMark& mark : std::span(marks, count)) words[mark.vertex - base] = mark.searches;
}

void CpuBatch::Push(const BatchView& batch) {
  team_.ForEachRange(batch.rows, kRowsPerTask, [&](int /*member*/, IndexRange rows) {
    for (uint32_t side = 0; side < batch.forward.sides; ++side) {
      PushRows(batch, batch.forward.side[side], rows);
    }
  });
}

void CpuBatch::Pull(const BatchView& batch, Word running) {
  team_.ForEachRange(batch.rows, kRowsPerTask, [&](int /*member*/, IndexRange rows) {
    for (uint32_t side = 0; side < batch.backward.sides; ++side) {
      PullRows(batch, batch.backward.side[side], running, rows);
    }
  });
}

void CpuBatch::Settle(const BatchView& batch, uint32_t distance, BatchTally* tally) {
  team_.ForEachRange(batch.own_words(), kWordsPerTask, [&](int /*member*/, IndexRange words) {
    WithSteps([&](auto /*steps*/) { SettleWords(batch, distance, words, *tally); });
  });
}

void CpuBatch::List(const BatchView& batch, uint32_t search, uint32_t levels, const Label* labels,
                    uint64_t* cursors, Label* out) {
  team_.ForEachRange(batch.own_words(), kWordsPerTask, [&](int /*member*/, IndexRange words) {
    WithSteps([&]<typename Steps>(Steps /*steps*/) {
      ListPiece<Steps>(batch, search, levels, static_cast<uint32_t>(words.begin), labels, cursors,
                       out);
    });
  });
}

}  // namespace hopwave::cpu
