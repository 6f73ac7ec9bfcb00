// What a search's kernels work on: plain views of device memory, shared by every back end.
#pragma once

#include <cstdint>

#include "kernels/walk/arcs.h"
#include "kernels/walk/level.h"

namespace hopwave {

// One rank's part of one search.
//
// There is no frontier bitset. An unvisited vertex can have no visited in-neighbour outside the
// frontier, or an earlier level would have found it, so a pull tests `visited` instead. That
// holds as long as every visited vertex is expanded. Avoided vertices, which count as visited from
// the start, and those cut off by their degree are not. A search with either tests `passed`.
struct SearchView {
  Edges forward;   // Along which a push goes.
  Edges backward;  // Along which a pull looks.

  Vertex base;     // The vertex of row 0.
  uint32_t rows;   // The same on every rank.
  uint32_t words;  // Of a bitset over all ranks' vertices.
  Vertex target;   // Or kNoVertex.

  uint32_t capacity;  // Of the queue.
  uint32_t widest;    // No level has more entries there.

  EdgeFilter filter;
  bool typed;        // Whether the edges have types.
  uint32_t sources;  // How many of the queue's entries are, and so have no limit on degree.
  bool reversed;     // It runs from a query's targets, so the limit is on `backward` edges.

  Word* passed;   // The visited vertices that it passes through, as far as MarkPassed() has got. Or
                  // null.
  Word* visited;  // The rank's own slice is exact. The others may lag, unless a kernel says so.
  Word* next;     // Zero between levels.

  Vertex* queue;      // The vertices that the rank has found, level after level.
  Vertex* parents;    // Of the same entries, or null if they are not wanted.
  uint64_t* scratch;  // The back end's own. It starts as zeros.

  HOPWAVE_HOST_DEVICE uint32_t first_word() const { return base / kWordBits; }
  HOPWAVE_HOST_DEVICE uint32_t own_words() const { return rows / kWordBits; }

  HOPWAVE_HOST_DEVICE bool Owns(Vertex vertex) const { return vertex - base < rows; }
  HOPWAVE_HOST_DEVICE LocalRows RowsOf(uint32_t side) const { return {forward.side[side], base}; }

  // Whether a vertex is reached but not passed through, unless it is a source. It then adds nothing
  // to a degree sum.
  HOPWAVE_HOST_DEVICE bool IsCutOff(Vertex vertex) const {
    return filter.StopsAt(reversed ? backward : forward, vertex - base);
  }

  // Whether a GPU's pull must do without the head columns.
  bool reads_rows_whole() const { return filter.tests_arcs() || backward.changed; }

  // The vertices that a pull may come from.
  HOPWAVE_HOST_DEVICE const Word* senders() const { return passed != nullptr ? passed : visited; }
};

// The steps that pass over all of a rank's rows: SearchKernels::Pull() and Commit().
enum class Sweep { kPull, kCommit };

// One fixed-size packet for each rank. A packet is a header, which is a count and an overflow flag,
// and then `capacity` entries, each a vertex and its parent. A sender that overflows one packet
// flags them all, so that every rank learns of it.
struct Packets {
  Word* words;
  uint32_t ranks;
  uint32_t capacity;

  static constexpr Word kOverflow = Word{1} << 63;

  HOPWAVE_HOST_DEVICE size_t words_each() const { return size_t{capacity} + 1; }
  HOPWAVE_HOST_DEVICE Word& header(uint32_t rank) const { return words[rank * words_each()]; }
  HOPWAVE_HOST_DEVICE Word* entries(uint32_t rank) const { return &header(rank) + 1; }

  // Adds an entry to `rank`'s packet, through the back end's Atomics::FetchAdd and FetchOr.
  template <typename Atomics>
  HOPWAVE_HOST_DEVICE void Enclose(uint32_t rank, Word entry) const {
    const Word slot = Atomics::FetchAdd(header(rank), 1) & ~kOverflow;
    if (slot < capacity) {
      entries(rank)[slot] = entry;
    } else if (slot == capacity) {
      for (uint32_t other = 0; other < ranks; ++other) Atomics::FetchOr(header(other), kOverflow);
    }
  }

  HOPWAVE_HOST_DEVICE bool Overflowed() const {
    Word flags = 0;
    for (uint32_t rank = 0; rank < ranks; ++rank) flags |= header(rank);
    return (flags & kOverflow) != 0;
  }

  HOPWAVE_HOST_DEVICE static Word Entry(Vertex vertex, Vertex parent) {
    return Word{parent} << 32 | vertex;
  }
  HOPWAVE_HOST_DEVICE static Vertex VertexOf(Word entry) { return static_cast<Vertex>(entry); }
  HOPWAVE_HOST_DEVICE static Vertex ParentOf(Word entry) {
    return static_cast<Vertex>(entry >> 32);
  }
};

}  // namespace hopwave
