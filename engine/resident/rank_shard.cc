#include "engine/resident/rank_shard.h"

namespace hopwave {

ShardView ShardRef::On(RankWorker& worker) const {
  const Shard& shard = AsBuilt(worker);
  ShardView view{.ownership = shard.ownership,
                 .own = shard.edges(),
                 .labels = shard.labels.data(),
                 .arcs = arcs,
                 .typed = typed,
                 .on_host = {},
                 .peers = {peers, peers != nullptr ? size_t{2} * shard.ownership.ranks() : 0},
                 .key = {overlay.number, version}};
  for (size_t side = 0; overlay.number != 0 && side < 2; ++side) {
    const size_t stored = shard.undirected() ? 0 : side;
    const OverlayCsr& changes = *worker[overlay].sides[stored];
    const OverlayCsr::Extent extent = worker[overlay].versions[version][stored];
    (side == 0 ? view.own.out : view.own.in).changes = changes.OnDevice(extent);
    view.on_host[side] = changes.OnHost(extent);
  }
  return view;
}

}  // namespace hopwave
