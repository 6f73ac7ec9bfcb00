// The walk over whole rows, for work at the far end of each arc. Nearly every far end misses the
// cache. So the rows take turns in a ring, a burst of arcs at a time, and a burst's far ends are
// fetched as it joins. Nothing is fetched for the rest of a row that ends early.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "base/prefetch.h"
#include "kernels/cpu/walk/thread_group.h"
#include "kernels/cpu/walk/word_steps.h"

namespace hopwave::cpu {
namespace rows {

// The first rows may all be hubs, so each of their words is a task of its own.
inline constexpr uint32_t kHubWords = 128;
inline constexpr uint32_t kWordsPerTask = 16;

inline constexpr uint32_t kBurstArcs = 8;
inline constexpr uint32_t kBurstsInFlight = 32;
inline constexpr uint32_t kRowsAhead = 16;
static_assert(kVerticesPerLine <= kNeighborPadding);

// Calls visit(to) for the first few of `arcs`.
template <typename Filter, typename Visit>
void ForEachOfBurst(const ArcArrays& side, ArcRange arcs, const Filter& filter, Visit visit) {
  if (arcs.begin + kBurstArcs > arcs.end) {
    return ForEachArc(side, arcs, filter, [&](Vertex to, uint64_t /*arc*/) { visit(to); });
  }
#pragma GCC unroll 8
  for (uint32_t i = 0; i < kBurstArcs; ++i) {
    if (filter.Follows(side, arcs.begin + i)) visit(side.neighbors[arcs.begin + i]);
  }
}

template <typename Filter, typename Visitor>
void CrossRows(const Visitor visitor, const Adjacency side, const Filter filter,
               std::span<const uint32_t> rows) {
  struct Cursor {
    ArcRange left;
    decltype(visitor.Begin(0)) state;
    uint32_t row;
  };
  std::array<Cursor, kBurstsInFlight> ring;
  size_t joined = 0;
  size_t crossed = 0;
  const auto join = [&](const Cursor& cursor) {
    ForEachOfBurst(side, cursor.left, AllArcs{}, [&](Vertex to) { visitor.Fetch(to); });
    PrefetchAt(side.neighbors, cursor.left.begin + kVerticesPerLine);
    ring[joined++ % ring.size()] = cursor;
  };
  const auto cross = [&](Cursor cursor) {
    const bool goes_on = visitor.Cross(cursor.row, cursor.state, [&](auto visit) {
      ForEachOfBurst(side, cursor.left, filter, visit);
    });
    cursor.left.begin += kBurstArcs;
    if ((cursor.left.begin < cursor.left.end) & goes_on) join(cursor);
  };
  const auto fetch_start = [&](size_t i) {
    if (i >= rows.size()) return;
    Prefetch(side.neighbors + side.offsets[rows[i]]);
    PrefetchAt(side.neighbors, side.offsets[rows[i]] + kVerticesPerLine);
  };

  for (const uint32_t row : rows) Prefetch(side.offsets + row);
  for (size_t i = 0; i < kRowsAhead; ++i) fetch_start(i);
  for (size_t i = 0; const uint32_t row : rows) {
    fetch_start(i++ + kRowsAhead);
    while (joined - crossed == ring.size()) cross(ring[crossed++ % ring.size()]);
    join({side.AsBuilt(row), visitor.Begin(row), row});
  }
  while (crossed < joined) cross(ring[crossed++ % ring.size()]);
}

template <typename Filter, typename Visitor>
void CrossChangedRow(const Visitor& visitor, const Adjacency& side, const Filter& filter,
                     uint32_t row) {
  auto state = visitor.Begin(row);
  AnyRun(side, side.ArcsOf(row), [&](const ArcArrays& arrays, ArcRange arcs) {
    for (; arcs.begin < arcs.end; arcs.begin += kBurstArcs) {
      const auto burst = [&](auto visit) { ForEachOfBurst(arrays, arcs, filter, visit); };
      if (!visitor.Cross(row, state, burst)) return true;
    }
    return false;
  });
}

template <typename Steps, typename Filter, typename Visitor>
void CrossWords(const Visitor& visitor, const Adjacency& side, const Filter& filter,
                IndexRange words) {
  std::array<uint32_t, kWordsPerTask * kWordBits> rows;
  size_t count = 0;
  for (size_t word = words.begin; word < words.end; ++word) {
    const auto first_row = static_cast<uint32_t>(word * kWordBits);
    const Word changed = side.changes.Among(first_row);
    Word chosen = Steps::Above(side.degrees + first_row, 0) | changed;
    if (chosen != 0) chosen &= visitor.template Rows<Steps>(first_row);
    ForEachBit(chosen & changed,
               [&](uint32_t i) { CrossChangedRow(visitor, side, filter, first_row + i); });
    chosen &= ~changed;
    if (chosen == 0) continue;
    Steps::List(chosen, first_row, &rows[count]);
    count += std::popcount(chosen);
  }
  CrossRows(visitor, side, filter, {rows.data(), count});
}

}  // namespace rows

// Crosses the arcs that `filter` allows, of some of a rank's `row_count` rows. Threads call a
// Visitor's methods at once, but one thread has all of a row:
//
//   Rows<Steps>(first_row)     a bit for each of 64 rows that takes part
//   Begin(row)                 whatever it keeps for the row, its state
//   Fetch(to)                  prefetches what it will use at a far end
//   Cross(row, state, burst)   calls burst(visit) to have visit(to) called for a few of the row's
//                              arcs, and returns whether it wants the rest
template <typename Visitor>
void WalkRows(ThreadTeam& team, const Edges& edges, uint32_t row_count, const EdgeFilter& filter,
              const Visitor& visitor) {
  const size_t words = row_count / kWordBits;
  const size_t hub_tasks = std::min<size_t>(words, rows::kHubWords);
  const auto start_of = [&](size_t task) {
    return std::min(words,
                    task < hub_tasks ? task : hub_tasks + (task - hub_tasks) * rows::kWordsPerTask);
  };
  const size_t tasks = hub_tasks + CeilDiv(words - hub_tasks, rows::kWordsPerTask);
  WithArcTest(filter, [&](const auto& test) {
    team.ForEachRange(tasks, 1, [&](int /*member*/, IndexRange task) {
      WithSteps([&]<typename Steps>(Steps /*steps*/) {
        for (const Adjacency& side : std::span(edges.side, edges.sides)) {
          rows::CrossWords<Steps>(visitor, side, test, {start_of(task.begin), start_of(task.end)});
        }
      });
    });
  });
}

}  // namespace hopwave::cpu
