// MultiKernels on a team of threads.

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/bfs/multi_kernels.h"
#include "kernels/cpu/walk/rows.h"

namespace hopwave::cpu {
namespace {

constexpr size_t kWordsPerTask = MultiView::kPieceWords;

template <typename Steps>
Word NonZero(const Word* words) {
  return Steps::Unlike(words, ~Word{0}, 0);
}

// The two ways across an arc. A row's state is the searches for whose sake it is read.
struct Pusher {
  MultiView multi;

  template <typename Steps>
  Word Rows(uint32_t first_row) const {
    return NonZero<Steps>(multi.frontier + multi.base + first_row);
  }

  Word Begin(uint32_t row) const { return multi.frontier[multi.base + row]; }
  void Fetch(Vertex to) const { Prefetch<Use::kWrite>(multi.next + to); }

  bool Cross(uint32_t /*row*/, Word searches, auto burst) const {
    burst([&](Vertex to) {
      Word& word = multi.next[to];
      if ((searches & ~Atomics::Load(word)) != 0) Atomics::FetchOr(word, searches);
    });
    return true;
  }
};

struct Puller {
  MultiView multi;
  Word running;

  template <typename Steps>
  Word Rows(uint32_t first_row) const {
    return Steps::Unlike(multi.seen + first_row, running, running);
  }

  Word Begin(uint32_t row) const {
    Prefetch(multi.next + multi.base + row);
    return running & ~multi.seen[row];
  }

  void Fetch(Vertex from) const { Prefetch(multi.frontier + from); }

  bool Cross(uint32_t row, Word& searches, auto burst) const {
    Word found = 0;
    burst([&](Vertex from) { found |= multi.frontier[from]; });
    multi.next[multi.base + row] |= found;
    searches &= ~found;
    return searches != 0;
  }
};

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
    return (Steps::Above(side.degrees + first_row, 0) | side.changes.Among(first_row)) != 0;
  });
}

// Commits the 64 rows from `first_row` on. Returns whether any is new to a search, and if so leaves
// those searches in a lane of `fresh`.
template <typename Steps>
bool CommitSquare(const MultiView& multi, MultiLevel level, uint32_t first_row, Squares& fresh,
                  uint32_t lane, MultiReport& report) {
  Word* const next = multi.next + multi.base + first_row;
  Word* const frontier = multi.frontier + multi.base + first_row;
  Word* const seen = multi.seen + first_row;
  // Only a source can be at a row with no edges, and no edge reads its word of the frontier. That
  // can wait for the next batch to clear it.
  if (level.distance > 0 && !HasEdges<Steps>(multi.backward, first_row) &&
      !HasEdges<Steps>(multi.forward, first_row)) {
    return false;
  }
  if (NonZero<Steps>(next) == 0) {
    if (NonZero<Steps>(frontier) != 0) std::fill_n(frontier, kWordBits, 0);
    return false;
  }
#pragma GCC unroll 8
  for (uint32_t i = 0; i < kWordBits; i += kLineWords) {
    LineAt(frontier + i) = LineAt(next + i) & ~LineAt(seen + i);
    LineAt(seen + i) |= LineAt(next + i);
    LineAt(next + i) = Line{};
  }
  Word found = NonZero<Steps>(frontier);
  if (found == 0) return false;
  for (uint32_t i = 0; i < kWordBits; ++i) fresh.lines[i][lane] = frontier[i];

  const Word closed = found & ~Steps::Unlike(seen, level.running, level.running);
  report.closed_edges += DegreeSum<Steps>(multi.backward, first_row, closed);
  ForEachBit(multi.filter.tests_vertices() ? found : 0, [&](uint32_t i) {
    if (multi.Passes(first_row + i, level)) return;
    frontier[i] = 0;
    found &= ~BitOf(i);
  });
  report.edges += DegreeSum<Steps>(multi.forward, first_row, found);
  return true;
}

// Transposing the words of 512 rows gives each search a line of its own bitset, to count and to
// keep.
template <typename Steps>
void CommitWords(const MultiView multi, MultiLevel level, IndexRange words, MultiReport& report) {
  MultiReport own{};
  Squares fresh{};
  for (auto word = static_cast<uint32_t>(words.begin); word < words.end; word += kLineWords) {
    bool any = false;
    for (uint32_t lane = 0; lane < kLineWords; ++lane) {
      any |= CommitSquare<Steps>(multi, level, (word + lane) * kWordBits, fresh, lane, own);
    }
    if (!any) continue;
    Transpose(fresh);
    for (uint32_t search = 0; search < kMultiSearches; ++search) {
      Line& found = fresh.lines[search];
      uint32_t count = 0;
#pragma GCC unroll 8
      for (uint32_t lane = 0; lane < kLineWords; ++lane) count += std::popcount(found[lane]);
      if (count == 0) continue;
      own.vertices[search] += count;
      multi.ForEachPlaneOf(level.distance, [&](uint32_t plane) {
        LineAt(&multi.Digit(plane, search, word)) |= found;
      });
      found = Line{};
    }
  }
  for (uint32_t search = 0; search < kMultiSearches; ++search) {
    if (own.vertices[search] > 0) Atomics::FetchAdd(report.vertices[search], own.vertices[search]);
  }
  Atomics::FetchAdd(report.edges, own.edges);
  Atomics::FetchAdd(report.closed_edges, own.closed_edges);
}

using Piece = std::array<Word, MultiView::kPieceWords>;

// Calls visit(i) for each word of the piece that is not empty.
template <typename Steps, typename Visit>
void ForEachLiveWord(const Piece& piece, Visit visit) {
  for (uint32_t first = 0; first < piece.size(); first += kWordBits) {
    ForEachBit(NonZero<Steps>(&piece[first]), [&](uint32_t i) { visit(first + i); });
  }
}

// A piece's labels stay in the cache from one distance to the next.
template <typename Steps>
void ListPiece(const MultiView multi, uint32_t search, uint32_t levels, uint32_t first_word,
               const Label* labels, uint64_t* cursors, Label* out) {
  alignas(kCacheLine) Piece found;
  labels += multi.base + first_word * kWordBits;
  for (uint32_t distance = 0; distance < levels; ++distance) {
    found.fill(~Word{0});
    for (uint32_t plane = 0; plane < multi.planes; ++plane) {
      Word* const digits = &multi.Digit(plane, search, first_word);
      const Word flip = MultiView::Flip(plane, distance);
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

class CpuMulti final : public MultiKernels {
 public:
  explicit CpuMulti(ThreadTeam& team) : team_(team) {}

  void Put(Word* words, Vertex base, const MultiMark* marks, uint32_t count) override {
    for (const MultiMark& mark : std::span(marks, count)) words[mark.vertex - base] = mark.searches;
  }

  void Push(const MultiView& multi) override {
    WalkRows(team_, multi.forward, multi.rows, multi.filter, Pusher{multi});
  }

  void Pull(const MultiView& multi, Word running) override {
    WalkRows(team_, multi.backward, multi.rows, multi.filter, Puller{multi, running});
  }

  void Commit(const MultiView& multi, MultiLevel level, MultiReport* report) override {
    team_.ForEachRange(multi.own_words(), kWordsPerTask, [&](int /*member*/, IndexRange words) {
      WithSteps([&]<typename Steps>(Steps /*steps*/) {
        CommitWords<Steps>(multi, level, words, *report);
      });
    });
  }

  void List(const MultiView& multi, uint32_t search, uint32_t levels, const Label* labels,
            uint64_t* cursors, Label* out) override {
    team_.ForEachRange(multi.own_words(), kWordsPerTask, [&](int /*member*/, IndexRange words) {
      WithSteps([&]<typename Steps>(Steps /*steps*/) {
        ListPiece<Steps>(multi, search, levels, static_cast<uint32_t>(words.begin), labels, cursors,
                         out);
      });
    });
  }

 private:
  ThreadTeam& team_;
};

}  // namespace
}  // namespace hopwave::cpu

std::unique_ptr<hopwave::MultiKernels> hopwave::MultiKernels::Load(const cpu::Threads& threads) {
  return std::make_unique<cpu::CpuMulti>(threads.team);
}
