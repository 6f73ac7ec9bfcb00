// A graph's vertices and edges, sharded over the ranks.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/by_type.h"
#include "base/checkpoint.h"
#include "engine/resident/host_graph.h"
#include "engine/runtime/scheduler.h"
#include "graph/layout.h"
#include "sharding/shard.h"

namespace hopwave {

struct RankShard;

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

// The ids and the numbering are here, and the edges are on the ranks, which free them when this is
// destroyed. Immutable and thread-safe. Any number of versions may share one.
class Topology {
 public:
  // Shards `edges`, freeing each chunk as the ranks take it. An undirected list with no weights
  // or columns loses its repeats in any case.
  Topology(const std::shared_ptr<Scheduler>& scheduler, EdgeList edges, bool deduplicate,
           Checkpoint checkpoint);

  // From rows that are laid out already.
  Topology(const std::shared_ptr<Scheduler>& scheduler, Layout layout, RowSource& rows,
           Checkpoint checkpoint);

  Scheduler& scheduler() const { return *shards_.scheduler(); }
  const std::shared_ptr<Scheduler>& shared_scheduler() const { return shards_.scheduler(); }
  Handle<RankShard> shards() const { return shards_.handle(); }

  const EdgeTraits& traits() const { return traits_; }
  const IdMap& ids() const { return ids_; }
  const GraphInfo& info() const { return info_; }
  const Ownership& ownership() const { return ownership_; }

  Vertex VertexAt(Position position) const { return vertex_of_[IndexOf(position)]; }
  std::span<const Vertex> vertices() const { return vertex_of_; }  // In public order.
  Array<Place> Places() const;                                     // Likewise.
  Label LabelOf(Vertex vertex) const { return labels_[vertex]; }

  // By vertex, with kNoVertex for padding. It is made on first use.
  std::span<const uint32_t> positions() const;
  Array<uint32_t> PositionsOf(std::span<const Vertex> vertices) const;

  Vertex TryFind(const VertexId& id) const;  // Or kNoVertex.
  std::optional<EdgeType> FindType(std::string_view name) const;

  // Null if all searches run on the devices.
  const HostGraph* host() const { return host_ ? &*host_ : nullptr; }

  // What queries keep for this topology: a Cache that is made from it on first use, and is freed
  // before it. So a graph pays only for the kinds of query that it gets.
  template <typename Cache>
  Cache& cache(auto... arguments) const {
    return caches_.Get<Cache>([&] { return std::make_unique<Cache>(*this, arguments...); });
  }

 private:
  Array<Place> BuildShards(EdgeList& edges, Checkpoint checkpoint);
  void FillShards(Side side, RowSource& rows, Checkpoint checkpoint);
  void Finish(Array<Place> place_of);

  Held<RankShard> shards_;
  Charge bookkeeping_{4096};
  Ownership ownership_;
  EdgeTraits traits_;
  IdMap ids_;
  GraphInfo info_;
  Array<Vertex> vertex_of_;  // By position.
  Array<Label> labels_;      // By vertex.
  absl::flat_hash_map<std::string_view, EdgeType> type_of_;
  std::optional<HostGraph> host_;
  mutable ByType caches_;
};

}  // namespace hopwave
