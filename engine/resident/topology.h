// A loaded graph, as the engine's callers hold it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/checkpoint.h"
#include "engine/features.h"
#include "engine/host_workspace.h"
#include "engine/in_edge_index.h"
#include "engine/queries.h"
#include "engine/registry.h"
#include "engine/scheduler.h"
#include "engine/vertex_set.h"
#include "graph/layout.h"

namespace hopwave {

struct Succession;

struct GraphInfo {
  uint64_t vertices = 0;
  uint64_t edges = 0;  // An undirected edge counts once.
  uint64_t arcs = 0;   // Out-edges as stored: an undirected edge counts twice, unless it is a loop.
  uint64_t loops = 0;
  bool undirected = false;
  bool weighted = false;
  std::vector<std::string> type_names;  // By type. Empty if the edges have none.
  std::vector<ShardInfo> shards;
};

// The ids and the numbering are here, and the edges are on the ranks, which free them when this is
// destroyed. Immutable but for its version number, features, vertex sets, indexes and pools of
// searches, and thread-safe.
class Graph {
 public:
  // Shards `edges`, freeing each chunk as the ranks take it.
  Graph(const std::shared_ptr<Scheduler>& scheduler, std::string name, EdgeList edges,
        const LoadOptions& options, Checkpoint checkpoint);

  // From rows that are laid out already.
  Graph(const std::shared_ptr<Scheduler>& scheduler, std::string name, Layout layout,
        RowSource& rows, Checkpoint checkpoint);

  Scheduler& scheduler() const { return *shards_.scheduler; }
  const std::shared_ptr<Scheduler>& shared_scheduler() const { return shards_.scheduler; }
  GraphId id() const { return shards_.id; }
  const std::string& name() const { return name_; }
  uint64_t version() const { return version_; }  // See Catalog.
  GraphId origin() const { return origin_; }     // The load from which edge batches led to this.
  const EdgeTraits& traits() const { return traits_; }
  const IdMap& ids() const { return ids_; }
  const GraphInfo& info() const { return info_; }
  const Ownership& ownership() const { return ownership_; }

  Vertex VertexAt(Position position) const { return vertex_of_[static_cast<uint32_t>(position)]; }

  // In public order.
  std::span<const Vertex> vertices() const { return vertex_of_; }

  Array<uint32_t> Places() const;  // By position.

  // Both raise kNotFound. The second adds to `vertices`.
  Vertex Find(const VertexId& id) const;
  void Find(const IdColumn& ids, Array<Vertex>& vertices) const;

  Vertex TryFind(const VertexId& id) const;  // Or kNoVertex.
  [[noreturn]] void FailUnknown(const VertexId& id) const;

  // For an id that the graph lacks. Raises kInvalidArgument if one of its sets has that name.
  void RefuseNameOfSet(const VertexId& id) const;

  std::optional<EdgeType> FindType(std::string_view name) const;
  Label LabelOf(Vertex vertex) const { return labels_[vertex]; }

  // Null if all searches run on the devices.
  const HostGraph* host() const { return host_ ? &*host_ : nullptr; }
  HostWorkspaces& host_workspaces() const { return host_workspaces_; }

  // Change them through the Catalog.
  Registry<Features>& features() const { return features_; }
  Registry<const VertexSet>& vertex_sets() const { return vertex_sets_; }

  // Each is made on first use, so a graph that is only searched pays for none.
  const InEdgeIndex& in_edges(Scaling scaling) const;
  void PrepareHops(Scaling scaling) const;      // Gives the ranks their parts of that index.
  std::span<const uint32_t> positions() const;  // By vertex. kNoVertex for padding.

  Array<uint32_t> PositionsOf(std::span<const Vertex> vertices) const;  // Through positions().

  // The host's side of a Search that the ranks hold. Its arrays keep their memory between queries.
  struct Workspace {
    SearchId id;
    std::vector<const Vertex*> queues;  // By rank, if rank 0 runs levels for the others.
    Array<Vertex> sources;
    Array<Word> bits;
  };

  struct GiveBack {
    const Graph* graph;
    void operator()(Workspace* workspace) const;
  };
  using Lease = std::unique_ptr<Workspace, GiveBack>;

  // An idle workspace, or a new one, or else the next to come back.
  Lease Borrow(Checkpoint checkpoint) const;

  // Raises kResourceExhausted if there is no room for a second.
  std::array<Lease, 2> BorrowTwo(Checkpoint checkpoint) const;

 private:
  friend class Catalog;

  Array<uint32_t> BuildShards(EdgeList& edges, Checkpoint checkpoint);
  void FillShards(Side side, RowSource& rows, Checkpoint checkpoint);
  void Finish(Array<uint32_t> place_of);
  void AddWorkspace() const;

  Held<GraphId, job::DropShard> shards_;
  std::string name_;
  std::atomic<uint64_t> version_ = 0;
  GraphId origin_ = shards_.id;
  std::shared_ptr<Succession> succession_;
  Charge bookkeeping_{4096};
  Ownership ownership_;
  EdgeTraits traits_;
  IdMap ids_;
  GraphInfo info_;
  Array<Vertex> vertex_of_;  // By position.
  Array<Label> labels_;      // By vertex.
  absl::flat_hash_map<std::string_view, EdgeType> type_of_;
  std::optional<HostGraph> host_;
  mutable HostWorkspaces host_workspaces_;

  mutable Registry<Features> features_;
  mutable Registry<const VertexSet> vertex_sets_;

  mutable std::mutex index_mutex_;
  mutable std::map<Scaling, InEdgeIndex> indexes_;
  mutable std::set<Scaling> prepared_;
  mutable Array<uint32_t> positions_;

  mutable std::mutex mutex_;
  mutable std::condition_variable returned_;
  mutable std::vector<std::unique_ptr<Workspace>> idle_;
  mutable uint32_t workspaces_ = 0;
  mutable bool borrowing_two_ = false;  // Two callers that each held one could wait for ever.
};

}  // namespace hopwave
