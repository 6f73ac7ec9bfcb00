// Making a topology from another, by adding to its overlay.

#include <algorithm>

#include "engine/resident/topology.h"
#include "sharding/stores.h"

namespace hopwave {
namespace {

struct EditedShard {
  bool done;  // False if the overlay has no room, or has gone on from that version already.
  uint32_t version;
  uint64_t bytes;
  std::array<RowChanges, 2> on_host;  // These two serve only in the rank's own process.
  ShardEdges edges;
};

struct EditShard {
  ShardRef from;
  Handle<RankOverlay> to;  // Its overlay, or else a new one.

  bool weighted;
  std::array<SideEdits, 2> sides;
  std::span<const uint64_t> new_vertices;
  std::span<const Label> labels;
  std::span<EditedShard> results;

  void Run(RankWorker& worker) const {
    const Shard& shard = from.AsBuilt(worker);
    RankOverlay& overlay = worker.Make(to);
    if (to.number != from.overlay.number) {
      Begin(worker, overlay);
    } else if (!CanGoOn(overlay, shard.csrs.size())) {
      return;
    }
    StoreEach(worker.device(), shard.labels.data(), new_vertices, labels);

    overlay.sealed = true;
    std::array<OverlayCsr::Extent, 2> extents;
    uint64_t bytes = shard.info.bytes;
    for (size_t side = 0; side < shard.csrs.size(); ++side) {
      overlay.sides[side]->Apply(sides[side]);
      extents[side] = overlay.sides[side]->extent();
      bytes += overlay.sides[side]->bytes();
    }
    overlay.versions.push_back(extents);
    overlay.sealed = false;

    const auto version = static_cast<uint32_t>(overlay.versions.size() - 1);
    const ShardView view = ShardRef{from.built, to, version}.On(worker);
    results[worker.rank().index] = {true, version, bytes, view.on_host, view.own};
  }

  bool CanGoOn(const RankOverlay& overlay, size_t side_count) const {
    bool can = !overlay.sealed && overlay.versions.size() == from.version + 1;
    for (size_t side = 0; can && side < side_count; ++side) {
      can = overlay.sides[side]->HasRoomFor(sides[side]);
    }
    return can;
  }

  void Begin(RankWorker& worker, RankOverlay& overlay) const {
    const Shard& shard = from.AsBuilt(worker);
    const RankOverlay* const old = from.overlay.number != 0 ? &worker[from.overlay] : nullptr;
    for (size_t side = 0; side < shard.csrs.size(); ++side) {
      const DeviceCsr& csr = shard.csrs[side];
      const OverlayCsr::Shape shape{
          .base = shard.ownership.BaseOf(worker.rank().index),
          .rows = shard.ownership.rows(),
          .head_columns = csr.view().head_columns,
          .typed = from.typed,
          .weighted = weighted && side + 1 == shard.csrs.size(),
          .columns = static_cast<uint32_t>(csr.columns().size() - (weighted ? 0 : 1))};
      overlay.sides[side].emplace(
          worker.device(), shape, old != nullptr ? &*old->sides[side] : nullptr,
          old != nullptr ? old->versions[from.version][side] : OverlayCsr::Extent(), sides[side]);
    }
  }

  void List(Routes& routes) {
    for (SideEdits& side : sides) {
      routes.ToAll(side.edits, side.neighbors, side.types, side.weights, side.cells);
    }
    routes.ToAll(new_vertices, labels);
    routes.FromAll(results);
  }
};

}  // namespace

bool Topology::HasRoomFor(const IdMap& ids, const EdgeTraits& traits) const {
  return ids.size() <= ownership_.vertices() && ids.labels_are_ids() == ids_.labels_are_ids() &&
         traits.appended_texts() <= kMaxAppendedTexts;
}

Topology::Topology(const std::shared_ptr<const Topology>& before, Revision revision)
    : built_(before->built_),
      base_(before->base_ ? before->base_ : before),
      overlay_(before->overlay_),
      shards_(before->shards_),
      ownership_(before->ownership_),
      traits_(std::move(revision.traits)),
      ids_(revision.ids),
      info_{.loops = revision.loops, .shards = before->info_.shards},
      backlog_(revision.backlog) {
  const auto shard_of = [&](Vertex vertex) -> ShardCounts& {
    return info_.shards[vertex / ownership_.rows()];
  };
  for (const RowEdit& edit : revision.sides.front().edits) {
    shard_of(edit.vertex).arcs += uint64_t{edit.inserts} - edit.drops;
  }
  for (const Vertex vertex : by_position().subspan(before->ids_.size()))
    ++shard_of(vertex).vertices;
  if (ids_.removed().size() > before->ids_.removed().size()) {
    Array<uint32_t> gone;
    std::ranges::set_difference(ids_.removed(), before->ids_.removed(), std::back_inserter(gone));
    for (const uint32_t position : gone) --shard_of(VertexAt(Position{position})).vertices;
  }
  EditShards(*before, revision);
}

void Topology::EditShards(const Topology& before, const Revision& revision) {
  Array<uint64_t> new_vertices;
  Array<Label> labels;
  for (uint32_t position = before.ids_.size(); position < ids_.size(); ++position) {
    new_vertices.push_back(VertexAt(Position{position}));
    labels.push_back(built_->labels[new_vertices.back()] = ids_.LabelAt(Position{position}));
  }

  std::vector<EditedShard> results;
  const auto edit = [&] {
    results.assign(ownership_.ranks(), {});
    scheduler().Run(EditShard{before.shards_, overlay_->handle(), traits_.weighted, revision.sides,
                              new_vertices, labels, results});
    return std::ranges::all_of(results, &EditedShard::done);
  };
  while (overlay_ == nullptr || !edit()) {
    overlay_ = std::make_shared<Held<RankOverlay>>(shared_scheduler());
  }
  shards_.overlay = overlay_->handle();
  shards_.version = results.front().version;

  std::vector<ShardEdges> on_devices;
  std::vector<std::array<RowChanges, 2>> on_host;
  for (size_t rank = 0; rank < results.size(); ++rank) {
    info_.shards[rank].bytes = results[rank].bytes;
    if (scheduler().reads_peers()) on_devices.push_back(results[rank].edges);
    on_host.push_back(results[rank].on_host);
  }
  Describe(on_devices);
  if (before.host_) host_.emplace(*before.host_, on_host);
}

}  // namespace hopwave
