// The rows that a rank gathers for a pass of an aggregation, and those that it sends for the
// others.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sharding/matrix.h"
#include "sharding/rank.h"
#include "sharding/shard.h"

namespace hopwave {

// A rank gathers each row that its edges come from once, its own included, owner by owner. Both
// ends work out the same lists from edges that they already have, so only the rows ever travel.
class Halo {
 public:
  // For every vertex's in-edges, and a loop at each.
  Halo(Rank& rank, const ShardView& shard);

  // For lists of `sources`, which are rows of `from`. Rank r has the entries [starts[r],
  // starts[r + 1]), and this rank's go to `numbers` as rows of what it gathers.
  Halo(Rank& rank, const Matrix& from, std::span<const uint32_t> sources,
       std::span<const uint64_t> starts, Array<uint32_t>& numbers);

  uint64_t gathered_rows() const { return gathered_starts_.back(); }
  uint64_t sent_rows() const { return sent_starts_.back(); }

  // Of the first kind: turns a vertex into its row of what is gathered.
  SetNumbering numbering() const { return {needed_.data(), needed_before_.data()}; }

  // Every rank calls this together, for the same `bytes` of each row of `own`, which lie `step`
  // apart. `sent` is scratch.
  void Gather(Rank& rank, const std::byte* own, uint64_t step, uint64_t bytes, std::byte* sent,
              std::byte* gathered) const;

 private:
  // wanted[r] lists this rank's rows for rank r.
  void Keep(Rank& rank, std::span<const Array<uint32_t>> wanted);

  std::vector<uint64_t> gathered_starts_;  // By rank, and so is the next.
  std::vector<uint64_t> sent_starts_;
  DeviceArray<uint32_t> rows_;  // Those that it sends, and then those that it keeps.
  DeviceArray<Word> needed_;
  DeviceArray<uint32_t> needed_before_;
};

}  // namespace hopwave
