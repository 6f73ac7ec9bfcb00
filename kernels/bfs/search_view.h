// What a search's kernels work on: plain views of device memory, shared by every back end.
#pragma once

#include <cstdint>

#include "base/bits.h"
#include "graph/ids.h"

namespace hopwave {

// An internal vertex number. A rank owns one contiguous run of them, and calls a vertex's offset in
// that run its row.
using Vertex = uint32_t;
inline constexpr Vertex kNoVertex = UINT32_MAX;

// A rank's rows come in multiples of this, so that its slice of a bitset is whole cache lines.
inline constexpr uint32_t kRowMultiple = 512;

// Kernels may read this many entries past the last neighbour. They hold valid vertices.
inline constexpr uint32_t kNeighborPadding = 16;

// A degree that is kept in a byte stops at this.
inline constexpr uint32_t kLongRow = UINT8_MAX;

// The out-edges or the in-edges of a rank's rows, in CSR form.
struct Adjacency {
  const uint64_t* offsets;
  const Vertex* neighbors;  // Within a row, hubs come first.
  const EdgeType* types;    // One for each neighbour, or null.

  // Most pulls end at one of a row's first neighbours, so those are also kept by column, where a
  // sweep reads nothing else: a row's neighbour c is heads[c * rows + row]. Past a row's end that
  // is any valid vertex.
  const Vertex* heads;
  uint32_t head_columns;
  const uint8_t* degrees;  // Up to kLongRow.

  HOPWAVE_HOST_DEVICE uint64_t Degree(uint32_t row) const {
    return offsets[row + 1] - offsets[row];
  }
};

// The edges that lead one way. There are two sides when a directed graph is searched both ways.
struct Edges {
  Adjacency side[2];
  uint32_t sides;

  HOPWAVE_HOST_DEVICE uint64_t Degree(uint32_t row) const {
    return side[0].Degree(row) + (sides == 2 ? side[1].Degree(row) : 0);
  }
};

// One vertex's edges on one side.
struct VertexRow {
  const Adjacency& edges;
  uint32_t index;

  HOPWAVE_HOST_DEVICE uint64_t first_edge() const { return edges.offsets[index]; }
  HOPWAVE_HOST_DEVICE uint64_t end_edge() const { return edges.offsets[index + 1]; }
  HOPWAVE_HOST_DEVICE uint64_t degree() const { return edges.Degree(index); }
};

// One side's rows, by vertex, of the vertices that a rank owns.
struct LocalRows {
  Adjacency edges;
  Vertex base;

  HOPWAVE_HOST_DEVICE VertexRow operator[](Vertex vertex) const { return {edges, vertex - base}; }
};

// The types of edge that a traversal may follow.
struct TypeFilter {
  const Word* allowed = nullptr;  // A bit for each type. Null allows all.

  HOPWAVE_HOST_DEVICE bool active() const { return allowed != nullptr; }
  HOPWAVE_HOST_DEVICE bool Allows(const Adjacency& edges, uint64_t edge) const {
    return !active() || TestBit(allowed, edges.types[edge]);
  }
};

inline constexpr uint64_t kNoLimit = UINT64_MAX;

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

  TypeFilter types;
  uint64_t max_degree;  // Or kNoLimit.
  uint32_t sources;     // How many of the queue's entries are, and so have no limit on degree.
  bool reversed;        // It runs from a query's targets, so the limit is on `backward` edges.

  Word* passed;   // The visited vertices that it passes through, as far as Sift() has got. Or null.
  Word* visited;  // The rank's own slice is exact. The others may lag, unless a kernel says so.
  Word* next;     // Zero between levels.

  Vertex* queue;      // The vertices that the rank has found, level after level.
  Vertex* parents;    // Of the same entries, or null if they are not wanted.
  uint64_t* scratch;  // The back end's own. It starts as zeros.

  HOPWAVE_HOST_DEVICE uint32_t first_word() const { return base / kWordBits; }
  HOPWAVE_HOST_DEVICE uint32_t own_words() const { return rows / kWordBits; }

  HOPWAVE_HOST_DEVICE bool Owns(Vertex vertex) const { return vertex - base < rows; }
  HOPWAVE_HOST_DEVICE LocalRows RowsOf(uint32_t side) const { return {forward.side[side], base}; }

  HOPWAVE_HOST_DEVICE bool limits_degree() const { return max_degree != kNoLimit; }
  HOPWAVE_HOST_DEVICE bool filters_edges() const { return limits_degree() || types.active(); }

  // Whether a vertex is reached but not passed through, unless it is a source. It then adds nothing
  // to a degree sum.
  HOPWAVE_HOST_DEVICE bool IsCutOff(Vertex vertex) const {
    return limits_degree() && (reversed ? backward : forward).Degree(vertex - base) > max_degree;
  }

  // The vertices that a pull may come from.
  HOPWAVE_HOST_DEVICE const Word* senders() const { return passed != nullptr ? passed : visited; }
};

// What one rank found in one level. Kernels add to it, and every rank then reads every rank's.
struct Tally {
  uint64_t vertices;
  uint64_t edges;      // Their degree sum.
  uint64_t cursor;     // The back end's own.
  uint32_t found_hub;  // The back end's own too.
  uint32_t find;       // One more than the vertex that Sift() or StepBack() found, or 0.
  uint32_t find_type;  // Of the edge that StepBack() crossed.
  uint16_t found_target;
  uint8_t overflowed;  // The level did not fit its packets, and nothing was taken from them.
  uint8_t pause;       // This rank's vote to give up the devices after this level.
};

// A rank's part of a level: entries [begin, end) of its queue.
struct Frontier {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint64_t edges = 0;

  HOPWAVE_HOST_DEVICE uint32_t size() const { return end - begin; }

  HOPWAVE_HOST_DEVICE Frontier Next(const Tally& found) const {
    return {end, end + static_cast<uint32_t>(found.vertices), found.edges};
  }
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
