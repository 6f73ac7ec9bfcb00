#include "kernels/cpu/batch_spread.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "base/prefetch.h"
#include "kernels/cpu/crew.h"
#include "kernels/cpu/word_steps.h"

namespace hopwave::cpu {
namespace {

// The first rows may all be hubs, so each of their words is a task of its own.
constexpr uint32_t kHubWords = 128;
constexpr uint32_t kWordsPerTask = 16;

constexpr uint32_t kBurstEdges = 8;
constexpr uint32_t kBurstsInFlight = 32;
constexpr uint32_t kRowsAhead = 16;
static_assert(kVerticesPerLine <= kNeighborPadding);

// What is left of a row, and the searches for whose sake it is read. Its next few edges are a
// burst.
struct Cursor {
  uint64_t edge;
  uint64_t end;
  Word searches;
  uint32_t row;

  template <typename Visit>
  void ForEachEdgeOfBurst(Visit visit) const {
    if (edge + kBurstEdges <= end) {
#pragma GCC unroll 8
      for (uint32_t i = 0; i < kBurstEdges; ++i) visit(edge + i);
    } else {
      for (uint64_t last_few = edge; last_few < end; ++last_few) visit(last_few);
    }
  }
};

// The two ways across an edge. Rows() picks the rows of a word that take part, SearchesOf() starts
// one, and Cross() does a burst, at the far ends of which it uses far_words().
template <bool kTyped>
struct Pusher {
  static constexpr Use kUse = Use::kWrite;
  BatchView batch;

  Word* far_words() const { return batch.next; }

  template <typename Steps>
  Word Rows(uint32_t first_row) const {
    return Steps::HaveAny(batch.frontier + batch.base + first_row, ~Word{0});
  }

  Word SearchesOf(uint32_t row) const { return batch.frontier[batch.base + row]; }

  void Cross(const Adjacency& side, const Cursor& cursor) const {
    cursor.ForEachEdgeOfBurst([&](uint64_t edge) {
      if (kTyped && !batch.types.Allows(side, edge)) return;
      Word& word = far_words()[side.neighbors[edge]];
      if ((cursor.searches & ~Atomics::Load(word)) != 0) Atomics::FetchOr(word, cursor.searches);
    });
  }
};

template <bool kTyped>
struct Puller {
  static constexpr Use kUse = Use::kRead;
  BatchView batch;
  Word running;

  const Word* far_words() const { return batch.frontier; }

  template <typename Steps>
  Word Rows(uint32_t first_row) const {
    return Steps::LackAny(batch.seen + first_row, running);
  }

  Word SearchesOf(uint32_t row) const {
    Prefetch(batch.next + batch.base + row);
    return running & ~batch.seen[row];
  }

  void Cross(const Adjacency& side, Cursor& cursor) const {
    Word found = 0;
    cursor.ForEachEdgeOfBurst([&](uint64_t edge) {
      if (!kTyped || batch.types.Allows(side, edge)) found |= far_words()[side.neighbors[edge]];
    });
    batch.next[batch.base + cursor.row] |= found;
    cursor.searches &= ~found;
  }
};

// Crosses the edges of `rows`, each until it has no edges or no searches left.
//
// Nearly every far word misses the cache. So the rows take turns in a ring, a burst at a time, and
// a burst's words are fetched as it joins. Nothing is fetched for the rest of a row that ends
// early.
template <typename Way>
void CrossRows(const Way way, const Adjacency side, std::span<const uint32_t> rows) {
  std::array<Cursor, kBurstsInFlight> ring;
  size_t joined = 0;
  size_t crossed = 0;
  const auto join = [&](const Cursor& cursor) {
    cursor.ForEachEdgeOfBurst(
        [&](uint64_t edge) { Prefetch<Way::kUse>(way.far_words() + side.neighbors[edge]); });
    Prefetch(side.neighbors + cursor.edge + kVerticesPerLine);
    ring[joined++ % ring.size()] = cursor;
  };
  const auto cross = [&](Cursor cursor) {
    way.Cross(side, cursor);
    cursor.edge += kBurstEdges;
    if ((cursor.edge < cursor.end) & (cursor.searches != 0)) join(cursor);
  };
  const auto fetch_start = [&](size_t i) {
    if (i >= rows.size()) return;
    Prefetch(side.neighbors + side.offsets[rows[i]]);
    Prefetch(side.neighbors + side.offsets[rows[i]] + kVerticesPerLine);
  };

  for (const uint32_t row : rows) Prefetch(side.offsets + row);
  for (size_t i = 0; i < kRowsAhead; ++i) fetch_start(i);
  for (size_t i = 0; const uint32_t row : rows) {
    fetch_start(i++ + kRowsAhead);
    while (joined - crossed == ring.size()) cross(ring[crossed++ % ring.size()]);
    join({side.offsets[row], side.offsets[row + 1], way.SearchesOf(row), row});
  }
  while (crossed < joined) cross(ring[crossed++ % ring.size()]);
}

template <typename Steps, typename Way>
void CrossWords(const Way& way, const Adjacency& side, IndexRange words) {
  std::array<uint32_t, kWordsPerTask * kWordBits> rows;
  size_t count = 0;
  for (size_t word = words.begin; word < words.end; ++word) {
    const auto first_row = static_cast<uint32_t>(word * kWordBits);
    Word chosen = Steps::Above(side.degrees + first_row, 0);
    if (chosen != 0) chosen &= way.template Rows<Steps>(first_row);
    if (chosen == 0) continue;
    Steps::List(chosen, first_row, &rows[count]);
    count += std::popcount(chosen);
  }
  CrossRows(way, side, {rows.data(), count});
}

template <typename Way>
void Spread(ThreadTeam& team, const Way& way, const Edges& edges) {
  const size_t words = way.batch.own_words();
  const size_t hub_tasks = std::min<size_t>(words, kHubWords);
  const auto start_of = [&](size_t task) {
    return std::min(words,
                    task < hub_tasks ? task : hub_tasks + (task - hub_tasks) * kWordsPerTask);
  };
  const size_t tasks = hub_tasks + CeilDiv(words - hub_tasks, kWordsPerTask);
  team.ForEachRange(tasks, 1, [&](int /*member*/, IndexRange task) {
    WithSteps([&]<typename Steps>(Steps /*steps*/) {
      for (const Adjacency& side : std::span(edges.side, edges.sides)) {
        CrossWords<Steps>(way, side, {start_of(task.begin), start_of(task.end)});
      }
    });
  });
}

}  // namespace

void PushBatch(ThreadTeam& team, const BatchView& batch) {
  if (batch.types.active()) return Spread(team, Pusher<true>{batch}, batch.forward);
  Spread(team, Pusher<false>{batch}, batch.forward);
}

void PullBatch(ThreadTeam& team, const BatchView& batch, Word running) {
  if (batch.types.active()) return Spread(team, Puller<true>{batch, running}, batch.backward);
  Spread(team, Puller<false>{batch, running}, batch.backward);
}

}  // namespace hopwave::cpu
