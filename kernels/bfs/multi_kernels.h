// The loops of up to 64 independent searches that share their passes over the graph. Where a single
// search has a bit for a vertex, these have a word, whose bit i belongs to search i.
#pragma once

#include <cstdint>

#include "kernels/kernels.h"
#include "kernels/walk/arcs.h"

namespace hopwave {

inline constexpr uint32_t kMultiSearches = kWordBits;

// The level that is being committed.
struct MultiLevel {
  uint32_t distance;
  Word running;  // The searches that may come to a vertex in it, or after it.
};

// One rank's part of them.
struct MultiView {
  Edges forward;
  Edges backward;
  EdgeFilter filter;

  Vertex base;
  uint32_t rows;

  Word* seen;      // By row.
  Word* frontier;  // By vertex: the searches that pass through it in this level.
  Word* next;  // By vertex: the searches that come to it. The rank's own are zero between levels.

  // Each search's distance to each row, plus one, in binary. A plane has a bitset for each search,
  // of one digit.
  Word* distances;
  uint32_t planes;  // That are in use.

  // A plane's bitsets are interleaved in pieces of so many words. A level then writes to all of
  // them within the core's cache, and one is read in long runs.
  static constexpr uint32_t kPieceWords = 128;

  HOPWAVE_HOST_DEVICE static size_t PlaneWords(uint32_t rows) {
    return RoundUp(rows / kWordBits, kPieceWords) * kMultiSearches;
  }

  HOPWAVE_HOST_DEVICE uint32_t own_words() const { return rows / kWordBits; }

  HOPWAVE_HOST_DEVICE Word& Digit(uint32_t plane, uint32_t search, uint32_t word) const {
    const size_t piece = size_t{word / kPieceWords} * kMultiSearches + search;
    return distances[plane * PlaneWords(rows) + piece * kPieceWords + word % kPieceWords];
  }

  // Calls visit(plane) for the planes in which that distance has a 1.
  template <typename Visit>
  HOPWAVE_HOST_DEVICE void ForEachPlaneOf(uint32_t distance, Visit visit) const {
    for (uint32_t plane = 0; plane < planes; ++plane) {
      if (Flip(plane, distance) == 0) visit(plane);
    }
  }

  // XORed with a word of that plane, it gives the rows that may be at that distance.
  HOPWAVE_HOST_DEVICE static Word Flip(uint32_t plane, uint32_t distance) {
    return Word{(distance + 1) >> plane & 1} - 1;
  }

  // Whether the searches that come to a row go on from it.
  HOPWAVE_HOST_DEVICE bool Passes(uint32_t row, MultiLevel level) const {
    return level.distance == 0 || !filter.StopsAt(forward, row);
  }
};

// What one rank found in one level.
struct MultiReport {
  uint64_t vertices[kMultiSearches];
  uint64_t edges;  // The degree sum of the vertices that any search passes through.
  // The edges into the vertices that every running search has now seen. No pull reads them
  // again.
  uint64_t closed_edges;
  uint64_t pause;  // As in LevelReport.
};

// Some searches at one vertex.
struct MultiMark {
  Word searches;
  Vertex vertex;
};

// All pointers are to device memory. None allocates.
class MultiKernels {
 public:
  static std::unique_ptr<MultiKernels> Load(const cpu::Threads& threads);
  static std::unique_ptr<MultiKernels> Load(const gpu::LaunchTarget& target);
  virtual ~MultiKernels() = default;

  // Sets words[vertex - base] for each of `count` marks, whose vertices are distinct.
  virtual void Put(Word* words, Vertex base, const MultiMark* marks, uint32_t count) = 0;

  // ORs the rank's own part of the frontier into its neighbours' words of `next`.
  virtual void Push(const MultiView& multi) = 0;

  // Gives each of the rank's own vertices, in `next`, those of the `running` searches that have not
  // seen it and are at an in-neighbour, and perhaps others that are. Needs all of the frontier.
  virtual void Pull(const MultiView& multi, Word running) = 0;

  // Empties the rank's own part of `next`. The searches that are new to a row have now seen it, at
  // this distance, and are its frontier if they pass. Adds to `report`.
  virtual void Commit(const MultiView& multi, MultiLevel level, MultiReport* report) = 0;

  // For each distance below `levels`, writes the labels of the rank's vertices there to `out`, from
  // cursors[distance] on.
  virtual void List(const MultiView& multi, uint32_t search, uint32_t levels, const Label* labels,
                    uint64_t* cursors, Label* out) = 0;
};

}  // namespace hopwave
