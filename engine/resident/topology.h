// A graph's vertices and edges, sharded over the ranks.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <bitset>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/by_type.h"
#include "base/checkpoint.h"
#include "engine/resident/host_graph.h"
#include "engine/resident/rank_shard.h"
#include "engine/runtime/scheduler.h"
#include "graph/edge_list.h"
#include "graph/layout.h"
#include "sharding/shard.h"

namespace hopwave {

struct GraphInfo {
  uint64_t vertices = 0;
  uint64_t edges = 0;  // An undirected edge counts once.
  uint64_t arcs = 0;   // Out-edges as stored: an undirected edge counts twice, unless it is a loop.
  uint64_t loops = 0;
  bool undirected = false;
  bool weighted = false;
  std::vector<std::string> type_names;  // By type. Empty if the edges have none.
  std::vector<ShardCounts> shards;
};

// What has happened to a topology since it was built.
struct Backlog {
  uint64_t changes = 0;  // Edges and vertices that came or went.
  uint64_t batches = 0;
  // A bit for each column, as Adjacency numbers them, in which an added edge has a negative or a
  // missing value.
  std::bitset<kMaxColumns + 1> has_negative;
};

// How many vertices to leave room for in a graph that has never grown.
constexpr uint32_t CapacityFor(uint64_t vertices) {
  return static_cast<uint32_t>(std::min(vertices + vertices / 64, kMaxVertices));
}

// The ids and the numbering are here, and the edges are on the ranks, which free them when this is
// destroyed. Immutable and thread-safe. Any number of versions may share one.
//
// One that was built is a base. Any other is a base and an overlay, and shares most of both with
// the one that it came from. A new vertex takes the next position, and the place of the same
// number.
class Topology {
 public:
  // Shards `edges`, freeing each chunk as the ranks take it. An undirected list with no weights
  // or columns loses its repeats in any case.
  Topology(const std::shared_ptr<Scheduler>& scheduler, EdgeList edges, bool deduplicate,
           Checkpoint checkpoint);

  // From rows that are laid out already, with room for `capacity` vertices. It may be given the
  // numbering() of one with the same capacity and places.
  Topology(const std::shared_ptr<Scheduler>& scheduler, Layout layout, uint32_t capacity,
           RowSource& rows, Checkpoint checkpoint,
           std::optional<uint64_t> numbering = std::nullopt);

  // All that the next one differs in. It must fit: see HasRoomFor().
  struct Revision {
    EdgeTraits traits;
    IdMap ids;
    std::array<SideEdits, 2> sides;
    uint64_t loops;
    Backlog backlog;
  };
  // One thread at a time may make these from one base.
  Topology(const std::shared_ptr<const Topology>& before, Revision revision);

  // Whether a revision may have these.
  bool HasRoomFor(const IdMap& ids, const EdgeTraits& traits) const;

  Scheduler& scheduler() const { return *shared_scheduler(); }
  const std::shared_ptr<Scheduler>& shared_scheduler() const { return built_->shards.scheduler(); }
  const ShardRef& shards() const { return shards_; }
  const Topology& base() const { return base_ ? *base_ : *this; }
  const Backlog& backlog() const { return backlog_; }
  const EdgeTraits& traits() const { return traits_; }
  const IdMap& ids() const { return ids_; }
  const GraphInfo& info() const { return info_; }
  const Ownership& ownership() const { return ownership_; }

  // Topologies with the same one have room for the same vertices, and number them alike.
  uint64_t numbering() const { return built_->numbering; }

  Vertex VertexAt(Position position) const { return built_->vertex_of[IndexOf(position)]; }
  Position PositionOf(Vertex vertex) const;
  Array<uint32_t> PositionsOf(std::span<const Vertex> vertices) const;
  Label LabelOf(Vertex vertex) const { return built_->labels[vertex]; }
  void PrefetchLabel(Vertex vertex) const { Prefetch(&built_->labels[vertex]); }
  VertexId IdOf(Vertex vertex) const {
    const Label label = LabelOf(vertex);
    return ids_.labels_are_ids() ? VertexId(int64_t{label}) : ids_.IdAt(Position{label});
  }
  bool IsRemoved(Vertex vertex) const {
    return !ids_.removed().empty() && ids_.IsRemoved(PositionOf(vertex));
  }

  // Both by position, and so with those that were removed.
  std::span<const Vertex> by_position() const {
    return std::span(built_->vertex_of).first(ids_.size());
  }
  Array<Place> Places() const;

  std::span<const Vertex> vertices() const;  // In public order.
  Array<Vertex> Unused() const;              // The rest of those that there is room for.
  // By vertex, its index in vertices(), or kNoVertex. It is made on first use.
  std::span<const uint32_t> public_indexes() const;

  Vertex TryFind(const VertexId& id) const;  // Or kNoVertex.
  // The same for ids[first], ids[first + 1], ..., and faster.
  void FindEach(const IdColumn& ids, size_t first, std::span<Vertex> found) const;
  std::optional<EdgeType> FindType(std::string_view name) const;

  // Null if all searches run on the devices.
  const HostGraph* host() const { return host_ ? &*host_ : nullptr; }

  // What queries keep for this topology: a Cache that is made from it on first use, and is freed
  // before it. So a graph pays only for the kinds of query that it gets. What changes do not spoil
  // is kept with the base().
  template <typename Cache>
  Cache& cache(auto... arguments) const {
    return caches_.Get<Cache>([&] { return std::make_unique<Cache>(*this, arguments...); });
  }

 private:
  // What a base shares with all that come from it.
  struct Built {
    explicit Built(const std::shared_ptr<Scheduler>& scheduler) : shards(scheduler) {}

    Held<RankShard> shards;
    uint64_t numbering = shards.handle().number;
    Array<Vertex> vertex_of;  // By position, as far as there is room.
    Array<Label> labels;      // By vertex. A revision writes those of its new ones.
  };

  Array<Place> BuildShards(EdgeList& edges, Checkpoint checkpoint);
  void FillShards(Side side, RowSource& rows, Checkpoint checkpoint);
  void Finish(Array<Place> place_of);
  void EditShards(const Topology& before, const Revision& revision);
  void Describe(std::span<const ShardEdges> on_devices);

  std::shared_ptr<Built> built_;
  std::shared_ptr<const Topology> base_;
  std::shared_ptr<const Held<RankOverlay>> overlay_;
  ShardRef shards_;
  Charge bookkeeping_{4096};
  Ownership ownership_;
  EdgeTraits traits_;
  IdMap ids_;
  GraphInfo info_;
  Backlog backlog_;
  std::vector<Adjacency> peers_;
  absl::flat_hash_map<std::string_view, EdgeType> type_of_;
  std::optional<HostGraph> host_;
  mutable ByType caches_;
};

}  // namespace hopwave
