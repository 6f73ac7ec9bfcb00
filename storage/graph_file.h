// One version of a graph, stored as it is laid out, so that reading it back sorts nothing.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/checkpoint.h"
#include "graph/layout.h"
#include "storage/records.h"

namespace hopwave {

// `rows` must give exact degrees.
void WriteGraph(RecordWriter& file, const EdgeTraits& traits, const IdMap& ids,
                std::span<const Place> place_of, RowSource& rows, Checkpoint checkpoint);

// Trusts nothing, right checksums or not: whatever is not a graph raises Damage. That the two sides
// hold the same edges is known only when the last Next() has returned false.
class GraphReader final : public RowSource {
 public:
  explicit GraphReader(RecordReader& file);

  // Comes first.
  Layout ReadLayout();

  std::span<const uint64_t> Open(Side side) override;
  bool Next(RowBlock& block) override;

 private:
  void ReadTraits();

  template <bool kForward, bool kBackward, bool kTyped>
  void Check(const RowBlock& block);
  void CheckCells(const RowBlock& block);

  RecordReader& file_;
  EdgeTraits traits_;
  uint32_t vertices_ = 0;
  Side side_ = Side::kOut;
  Array<uint64_t> degrees_;
  uint32_t next_place_ = 0;

  // A hash of each out-edge is added, and one of each in-edge subtracted. The keys are random, so
  // that no file can be made to balance falsely.
  std::array<uint64_t, 3> keys_{};
  uint64_t balance_ = 0;
};

}  // namespace hopwave
