#include "kernels/cpu/cpu_batch.h"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/cpu/batch_spread.h"
#include "kernels/cpu/crew.h"
#include "kernels/cpu/word_steps.h"

namespace hopwave::cpu {
namespace {

constexpr size_t kWordsPerTask = BatchView::kPieceWords;

// A cache line of words, which the compiler works on all at once.
constexpr uint32_t kLineWords = kCacheLine / sizeof(Word);
using Line = Word __attribute__((vector_size(kCacheLine), may_alias, aligned(sizeof(Word))));
static_assert(kLineWords * kWordBits == kRowMultiple);

// Squares of bits side by side, one in each lane.
struct Squares {
  Line lines[kWordBits];
};

// Swaps the off-diagonal quarters of every block of side 2 * kHalf, and then of smaller ones.
template <uint32_t kHalf = kWordBits / 2>
void Transpose(Squares& squares) {
  constexpr Word kLow = ~Word{0} / ((Word{1} << kHalf) + 1);
  for (uint32_t block = 0; block < kWordBits; block += 2 * kHalf) {
    Line* const lines = squares.lines + block;
    for (uint32_t i = 0; i < kHalf; ++i) {
      const Line swapped = ((lines[i] >> kHalf) ^ lines[i + kHalf]) & kLow;
      lines[i] ^= swapped << kHalf;
      lines[i + kHalf] ^= swapped;
    }
  }
  if constexpr (kHalf > 1) Transpose<kHalf / 2>(squares);
}

Line& LineAt(Word* words) { return *reinterpret_cast<Line*>(words); }

// Whether any of the 64 rows from `first_row` on has some.
template <typename Steps>
bool HasEdges(const Edges& edges, uint32_t first_row) {
  return std::any_of(edges.side, edges.side + edges.sides, [&](const Adjacency& side) {
    return Steps::Above(side.degrees + first_row, 0) != 0;
  });
}

// Settles the 64 rows from `first_row` on. Returns whether any is new to a search, and if so leaves
// those searches in a lane of `fresh`.
template <typename Steps>
bool SettleSquare(const BatchView& batch, BatchLevel level, uint32_t first_row, Squares& fresh,
                  uint32_t lane, BatchTally& tally) {
  Word* const next = batch.next + batch.base + first_row;
  Word* const frontier = batch.frontier + batch.base + first_row;
  Word* const seen = batch.seen + first_row;
  // Only a source can be at a row with no edges, and no edge reads its word of the frontier. That
  // can wait for the next batch to clear it.
  if (level.distance > 0 && !HasEdges<Steps>(batch.backward, first_row) &&
      !HasEdges<Steps>(batch.forward, first_row)) {
    return false;
  }
  if (Steps::HaveAny(next, ~Word{0}) == 0) {
    if (Steps::HaveAny(frontier, ~Word{0}) != 0) std::fill_n(frontier, kWordBits, 0);
    return false;
  }
#pragma GCC unroll 8
  for (uint32_t i = 0; i < kWordBits; i += kLineWords) {
    LineAt(frontier + i) = LineAt(next + i) & ~LineAt(seen + i);
    LineAt(seen + i) |= LineAt(next + i);
    LineAt(next + i) = Line{};
  }
  Word found = Steps::HaveAny(frontier, ~Word{0});
  if (found == 0) return false;
  for (uint32_t i = 0; i < kWordBits; ++i) fresh.lines[i][lane] = frontier[i];

  const Word closed = found & ~Steps::LackAny(seen, level.running);
  tally.closed_edges += DegreeSum<Steps>(batch.backward, first_row, closed);
  ForEachBit(batch.max_degree == kNoLimit ? 0 : found, [&](uint32_t i) {
    if (batch.Passes(first_row + i, level)) return;
    frontier[i] = 0;
    found &= ~BitOf(i);
  });
  tally.edges += DegreeSum<Steps>(batch.forward, first_row, found);
  return true;
}

// Transposing the words of 512 rows gives each search a line of its own bitset, to count and to
// keep.
template <typename Steps>
void SettleWords(const BatchView batch, BatchLevel level, IndexRange words, BatchTally& tally) {
  BatchTally own{};
  Squares fresh{};
  for (auto word = static_cast<uint32_t>(words.begin); word < words.end; word += kLineWords) {
    bool any = false;
    for (uint32_t lane = 0; lane < kLineWords; ++lane) {
      any |= SettleSquare<Steps>(batch, level, (word + lane) * kWordBits, fresh, lane, own);
    }
    if (!any) continue;
    Transpose(fresh);
    for (uint32_t search = 0; search < kBatchSearches; ++search) {
      Line& found = fresh.lines[search];
      uint32_t count = 0;
#pragma GCC unroll 8
      for (uint32_t lane = 0; lane < kLineWords; ++lane) count += std::popcount(found[lane]);
      if (count == 0) continue;
      own.vertices[search] += count;
      batch.ForEachPlaneOf(level.distance, [&](uint32_t plane) {
        LineAt(&batch.Digit(plane, search, word)) |= found;
      });
      found = Line{};
    }
  }
  for (uint32_t search = 0; search < kBatchSearches; ++search) {
    if (own.vertices[search] > 0) Atomics::FetchAdd(tally.vertices[search], own.vertices[search]);
  }
  Atomics::FetchAdd(tally.edges, own.edges);
  Atomics::FetchAdd(tally.closed_edges, own.closed_edges);
}

using Piece = std::array<Word, BatchView::kPieceWords>;

// Calls visit(i) for each word of the piece that is not empty.
template <typename Steps, typename Visit>
void ForEachLiveWord(const Piece& piece, Visit visit) {
  for (uint32_t first = 0; first < piece.size(); first += kWordBits) {
    ForEachBit(Steps::HaveAny(&piece[first], ~Word{0}), [&](uint32_t i) { visit(first + i); });
  }
}

// A piece's labels stay in the cache from one distance to the next.
template <typename Steps>
void ListPiece(const BatchView batch, uint32_t search, uint32_t levels, uint32_t first_word,
               const Label* labels, uint64_t* cursors, Label* out) {
  alignas(kCacheLine) Piece found;
  labels += batch.base + first_word * kWordBits;
  for (uint32_t distance = 0; distance < levels; ++distance) {
    found.fill(~Word{0});
    for (uint32_t plane = 0; plane < batch.planes; ++plane) {
      Word* const digits = &batch.Digit(plane, search, first_word);
      const Word flip = BatchView::Flip(plane, distance);
#pragma GCC unroll 16
      for (uint32_t i = 0; i < found.size(); i += kLineWords) {
        LineAt(&found[i]) &= LineAt(digits + i) ^ flip;
      }
    }
    size_t count = 0;
    ForEachLiveWord<Steps>(found, [&](uint32_t i) { count += std::popcount(found[i]); });
    if (count == 0) continue;
    Label* to = out + Atomics::FetchAdd(cursors[distance], count);
    ForEachLiveWord<Steps>(found, [&](uint32_t i) {
      Steps::Pack(found[i], labels + i * kWordBits, to);
      to += std::popcount(found[i]);
    });
  }
}

}  // namespace

void CpuBatch::Put(Word* words, Vertex base, const BatchMark* marks, uint32_t count) {
  for (const BatchMark& mark : std::span(marks, count)) words[mark.vertex - base] = mark.searches;
}

void CpuBatch::Push(const BatchView& batch) { PushBatch(team_, batch); }

void CpuBatch::Pull(const BatchView& batch, Word running) { PullBatch(team_, batch, running); }

void CpuBatch::Settle(const BatchView& batch, BatchLevel level, BatchTally* tally) {
  team_.ForEachRange(batch.own_words(), kWordsPerTask, [&](int /*member*/, IndexRange words) {
    WithSteps(
        [&]<typename Steps>(Steps /*steps*/) { SettleWords<Steps>(batch, level, words, *tally); });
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
