#include "engine/resident/resident_rows.h"

#include "engine/resident/rank_shard.h"

namespace hopwave {
namespace {

// A block ends with the row that takes it to this many rows and entries together.
constexpr uint64_t kBlockSize = uint64_t{1} << 19;

struct ReadDegrees {
  ShardRef shard;
  Side side;
  std::span<uint64_t> degrees;  // By place.

  void Run(RankWorker& worker) const {
    FetchDegrees(worker.rank(), shard.On(worker), side, degrees);
  }
  void List(Routes& routes) { routes.FromAll(degrees); }
};

struct ReadBlock {
  ShardRef shard;
  Side side;
  RowSpans block;

  void Run(RankWorker& worker) const {
    FetchRows(worker.rank(), shard.AsBuilt(worker), shard.On(worker), side, block);
  }
  void List(Routes& routes) {
    routes.ToAll(block.offsets);
    routes.FromAll(block.neighbors, block.types, block.weights, block.cells);
  }
};

}  // namespace

std::span<const uint64_t> ResidentRows::Open(Side side) {
  side_ = side;
  next_place_ = 0;
  degrees_.resize(topology_.ids().size());
  topology_.scheduler().Run(ReadDegrees{topology_.shards(), side, degrees_});
  return degrees_;
}

bool ResidentRows::Next(RowBlock& block) {
  if (next_place_ >= degrees_.size()) {
    degrees_ = Array<uint64_t>();  // A compaction's peak comes next.
    return false;
  }
  block.first_place = next_place_;
  block.offsets.assign(1, 0);
  const size_t width = topology_.traits().edge_columns.size();
  while (next_place_ < degrees_.size() &&
         block.rows() + block.offsets.back() * (1 + width) < kBlockSize) {
    block.offsets.push_back(block.offsets.back() + degrees_[next_place_++]);
  }
  const uint64_t entries = block.offsets.back();
  ResizeForOverwrite(block.neighbors, entries);
  ResizeForOverwrite(block.types, topology_.traits().typed() ? entries : 0);
  ResizeForOverwrite(block.weights, topology_.traits().HasWeights(side_) ? entries : 0);
  ResizeForOverwrite(block.cells, entries * width);
  topology_.scheduler().Run(ReadBlock{topology_.shards(), side_, RowSpans(block)});
  return true;
}

}  // namespace hopwave
