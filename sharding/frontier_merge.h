// The exact OR of the ranks' next frontiers, built from collectives that have no OR.
//
// A sum or a maximum of packed words is wrong as soon as two ranks set bits of one word. Each way
// here avoids that: the bits are disjoint, or have lanes to themselves, or are ORed by their owner,
// or travel as ids.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/bfs/search_view.h"
#include "kernels/merge_kernels.h"
#include "sharding/level_reports.h"

namespace hopwave {

// How the bitsets of one graph's dense levels are merged.
struct MergeChoice {
  bool lanes;  // Overlapping bits: one all-reduce of lanes, and not an exchange of slices.
  // Disjoint bits: one all-reduce of packed words, and not an all-gather. It needs `lanes`, since
  // an exchange of slices leaves marks in the other ranks' slices.
  bool sum_disjoint;
  uint32_t packet_capacity;  // The most that a sparse level may ask for.
};

// One rank's end of the merges of one search, with their buffers. With one rank, nothing is merged.
class FrontierMerge {
 public:
  // A frontier has `words` words, an equal slice of them for each rank.
  FrontierMerge(Rank& rank, size_t words, MergeChoice choice);

  // Sparse levels: the empty packets to fill, and then those that came for this rank.
  Packets Outbox(uint32_t capacity);
  Packets Deliver(Packets outbox);

  // Dense pushes: ORs every rank's `marks` together, in this rank's slice at least. Returns true if
  // it did so in all the slices and, with that, added every rank's `visited`.
  bool OrMarks(Word* marks, const Word* visited);

  // Fills in the other ranks' slices of `bits`.
  void Refresh(Word* bits);

  // Closes a level, and fills in the other ranks' slices of `bits`, after a pull or an OrMarks()
  // that was not whole.
  std::span<const LevelReport> CloseSharing(LevelReports<LevelReport>& reports, Word* bits);

 private:
  bool alone() const { return rank_.count == 1; }
  Parts Slices(Word* bits) const { return {bits, slice_words_ * sizeof(Word)}; }

  Rank& rank_;
  MergeKernels& kernels_;
  MergeChoice choice_;
  Lanes lanes_;
  size_t words_;
  size_t slice_words_;

  DeviceArray<Word> scratch_;  // The lanes, or the slices that this rank is sent.
  DeviceArray<Word> outbox_;
  DeviceArray<Word> inbox_;
};

}  // namespace hopwave
