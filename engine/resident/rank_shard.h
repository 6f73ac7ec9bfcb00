// What one rank holds of a topology.
#pragma once

#include <optional>
#include <vector>

#include "base/mappings.h"
#include "sharding/host_shard.h"
#include "sharding/peer_rows.h"
#include "sharding/row_blocks.h"
#include "sharding/shard.h"

namespace hopwave {

struct RankShard {
  explicit RankShard(const Rank& owner) : follows(owner.follows()) {}
  RankShard(const RankShard&) = delete;

  // The first process does so itself, once its callers have let go of their memory too.
  ~RankShard() {
    host_shard.reset();
    shard.reset();
    if (follows) ReleaseSpareBlocks();
  }

  // While it is being made, it has one of these.
  std::optional<ShardBuilder> builder;
  std::vector<CsrFiller> fillers;  // One for each side.

  std::optional<Shard> shard;
  std::optional<PeerRows> peers;  // If the ranks can read each other's memory.
  std::optional<HostShard> host_shard;
  bool follows;
};

}  // namespace hopwave
