// The rows that have changed since a shard was built, as plain views that every back end shares.
//
// A changed row is a list of stretches, each a run of its old arcs or of added ones, in the order
// that a new shard would have them. So it has an exact degree, and an arc of every number, and
// nothing but a walk need know of it. An overlay is only appended to, and serves many versions: a
// row's new record points to its last, and a version is the length that it reads up to. That needs
// no pages or reference counts, and a GPU is sent just what was appended.
#pragma once

#include <cstdint>

#include "base/bits.h"
#include "graph/columns/cell.h"
#include "graph/ids.h"

namespace hopwave {

// An internal vertex number. A rank owns one contiguous run of them, and calls a vertex's offset in
// that run its row.
using Vertex = uint32_t;
inline constexpr Vertex kNoVertex = UINT32_MAX;

// What is known of some arcs, by their indexes.
struct ArcArrays {
  const Vertex* neighbors;
  const EdgeType* types;  // Or null.
  // By column. After the graph's own come its weights, once a query has asked for them.
  const Cell* const* columns;
  const double* weights;  // Or null. Only in-edges have them.

  HOPWAVE_HOST_DEVICE EdgeType TypeOf(uint64_t arc) const {
    return types != nullptr ? types[arc] : EdgeType{0};
  }
};

// The arcs of a row from the end of the stretch before, up to number end(). They lie side by side.
struct Stretch {
  static constexpr uint32_t kAdded = uint32_t{1} << 31;

  HOPWAVE_HOST_DEVICE uint32_t end() const { return static_cast<uint32_t>(word); }
  // Where they start: in the row as it was built or, with kAdded, among the added arcs.
  HOPWAVE_HOST_DEVICE uint32_t first() const { return static_cast<uint32_t>(word >> 32); }
  static Stretch Of(uint32_t first, uint32_t end) { return {Word{first} << 32 | end}; }

  Word word;
};

// One state of a changed row. Its record is the state before, the number of stretches, and those.
struct RowState {
  static constexpr uint32_t kHeaderWords = 2;

  HOPWAVE_HOST_DEVICE explicit operator bool() const { return word != 0; }
  HOPWAVE_HOST_DEVICE uint32_t record() const { return static_cast<uint32_t>(word); }
  HOPWAVE_HOST_DEVICE uint32_t degree() const { return static_cast<uint32_t>(word >> 32); }
  static RowState Of(uint32_t record, uint32_t degree) { return {Word{degree} << 32 | record}; }

  Word word;  // 0 for the row as it was built.
};

// One side of one rank's changes.
struct Overlay {
  const Word* changed;  // A bit for each row that has changed, in any version.
  const Word* cut;      // Likewise, that has lost an arc of its head columns.
  const Word* latest;   // By row, its RowState in the last version.
  const Word* records;  // From 1.
  ArcArrays added;
};

// A host thread may read an overlay while a later version is added to it.
HOPWAVE_HOST_DEVICE inline Word LoadPublished(const Word& word) {
#ifdef __CUDA_ARCH__
  return word;
#else
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
#endif
}

// An overlay as one version sees it.
struct RowChanges {
  HOPWAVE_HOST_DEVICE explicit operator bool() const { return overlay != nullptr; }

  // A bit for each of 64 rows that may have changed.
  HOPWAVE_HOST_DEVICE Word Among(uint32_t first_row) const {
    return overlay != nullptr ? LoadPublished(overlay->changed[first_row / kWordBits]) : 0;
  }

  HOPWAVE_HOST_DEVICE RowState StateOf(uint32_t row) const {
    if ((Among(row) & BitOf(row)) == 0) return {};
    RowState state{LoadPublished(overlay->latest[row])};
    while (state.record() >= end) state.word = overlay->records[state.record()];
    return state;
  }

  const Overlay* overlay;  // Null if no row has changed.
  uint32_t end;            // The records from here on are of later versions.
};

}  // namespace hopwave
