// What one rank holds of a topology.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/mappings.h"
#include "engine/runtime/rank_worker.h"
#include "sharding/host_shard.h"
#include "sharding/overlay_csr.h"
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
  std::optional<HostShard> host_shard;
  bool follows;
};

// The changes to a shard, for a run of versions.
struct RankOverlay {
  std::array<std::optional<OverlayCsr>, 2> sides;  // An undirected graph has one.
  std::vector<std::array<OverlayCsr::Extent, 2>> versions;
  bool sealed = false;  // It takes no more.
};

// Names one version's edges, for a job.
struct ShardRef {
  ShardView On(RankWorker& worker) const;
  const Shard& AsBuilt(RankWorker& worker) const { return *worker[built].shard; }

  Handle<RankShard> built;
  Handle<RankOverlay> overlay{0};  // If there is one.
  uint32_t version = 0;            // Among the overlay's.
  bool typed = false;
  uint64_t arcs = 0;
  const Adjacency* peers = nullptr;  // As in ShardView, in the caller's memory.
};

}  // namespace hopwave
