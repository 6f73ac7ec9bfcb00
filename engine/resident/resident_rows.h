// A topology's rows, fetched back from the ranks.
#pragma once

#include "engine/resident/topology.h"

namespace hopwave {

// The degrees are exact, and the blocks are the same at any rank count.
class ResidentRows final : public RowSource {
 public:
  explicit ResidentRows(const Topology& topology) : topology_(topology) {}

  std::span<const uint64_t> Open(Side side) override;
  bool Next(RowBlock& block) override;

 private:
  const Topology& topology_;
  Side side_ = Side::kOut;
  Array<uint64_t> degrees_;
  uint32_t next_place_ = 0;
};

}  // namespace hopwave
