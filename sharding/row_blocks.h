// Moving a graph's finished rows between RowBlocks and one rank's shard.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/layout.h"
#include "sharding/shard.h"

namespace hopwave {

// A RowBlock's arrays, for a job.
struct RowSpans {
  explicit RowSpans(RowBlock& block)
      : first_place(block.first_place),
        offsets(block.offsets),
        neighbors(block.neighbors),
        types(block.types),
        weights(block.weights),
        cells(block.cells) {}

  uint32_t first_place;
  std::span<const uint64_t> offsets;
  std::span<uint32_t> neighbors;
  std::span<EdgeType> types;
  std::span<double> weights;
  std::span<Cell> cells;
};

// What a rank must know of one side of a graph before it is fed the blocks.
struct SideSpec {
  Ownership ownership;
  std::span<const uint64_t> degrees;  // By place, the most entries that each row will have.
  bool typed;
  bool weighted;
  size_t columns = 0;
};

// Call Append() for every block, in order, and then Finish().
class CsrFiller {
 public:
  CsrFiller(const SideSpec& spec, Rank& rank);

  // Keeps the rows that are this rank's.
  void Append(const RowSpans& block);

  // From one filler for each side. `labels` are by vertex.
  static Shard Finish(std::vector<CsrFiller> sides, std::span<const Label> labels);

 private:
  void TouchPages();

  Ownership ownership_;
  Rank& rank_;
  HostCsr csr_;
  uint32_t rows_ = 0;  // That are filled.
  uint64_t entries_ = 0;
  uint64_t touched_ = 0;  // The neighbours whose pages are there.
};

// Each writes the rank's own part. `degrees` are by place, and the block's offsets follow them.
void FetchDegrees(Rank& rank, const ShardView& shard, Side side, std::span<uint64_t> degrees);
void FetchRows(Rank& rank, const Shard& built, const ShardView& shard, Side side,
               const RowSpans& block);

}  // namespace hopwave
