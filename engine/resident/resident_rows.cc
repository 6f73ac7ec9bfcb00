#include "engine/resident_rows.h"

namespace hopwave {
namespace {

// A block ends with the row that takes it to this many rows and entries together.
constexpr uint64_t kBlockSize = uint64_t{1} << 19;

}  // namespace

std::span<const uint64_t> ResidentRows::Open(Side side) {
  side_ = side;
  next_place_ = 0;
  degrees_.resize(graph_.ids().size());
  graph_.scheduler().Run(job::FetchDegrees{graph_.id(), side, degrees_});
  return degrees_;
}

bool ResidentRows::Next(RowBlock& block) {
  if (next_place_ == degrees_.size()) return false;
  block.first_place = next_place_;
  block.offsets.assign(1, 0);
  while (next_place_ < degrees_.size() && block.rows() + block.offsets.back() < kBlockSize) {
    block.offsets.push_back(block.offsets.back() + degrees_[next_place_++]);
  }
  const uint64_t entries = block.offsets.back();
  ResizeForOverwrite(block.neighbors, entries);
  ResizeForOverwrite(block.types, graph_.traits().typed() ? entries : 0);
  ResizeForOverwrite(block.weights, graph_.traits().HasWeights(side_) ? entries : 0);
  graph_.scheduler().Run(job::FetchRows{graph_.id(), side_, RowSpans(block)});
  return true;
}

}  // namespace hopwave
