// Folding a topology's overlay into a new base.
//
// The vertices keep their order, and so every row does. Those that were removed leave no gap.
#pragma once

#include <memory>
#include <vector>

#include "base/checkpoint.h"
#include "engine/resident/resident_rows.h"
#include "engine/resident/topology.h"

namespace hopwave {

// A topology's rows, as a base or a file has them.
class FoldedRows final : public RowSource {
 public:
  // Leaves out the texts that no edge has.
  FoldedRows(const Topology& topology, Checkpoint checkpoint);
  // With the ids and traits that a batch is about to bring, and all the texts of those.
  FoldedRows(const Topology& topology, const IdMap& ids, EdgeTraits traits);

  const Topology& topology() const { return topology_; }
  const Layout& layout() const { return layout_; }
  Layout TakeLayout() { return {layout_.traits, layout_.ids, std::move(layout_.place_of)}; }

  std::span<const uint64_t> Open(Side side) override;
  bool Next(RowBlock& block) override;

 private:
  void LayOut(const IdMap& ids);
  void CloseUp(RowBlock& block) const;

  const Topology& topology_;
  ResidentRows rows_;
  Layout layout_;
  std::vector<TextSorter> texts_;  // By column.
  Array<uint32_t> new_place_;      // By place, with kNoVertex for a gap. Empty if there is none.
  Array<uint64_t> degrees_;
  uint32_t next_place_ = 0;
};

// It has room for as many more vertices as the old one had, or more if that was filling up.
std::shared_ptr<const Topology> Fold(FoldedRows& rows, Checkpoint checkpoint);

}  // namespace hopwave
