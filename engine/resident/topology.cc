#include "engine/resident/topology.h"

#include <algorithm>
#include <future>
#include <utility>

#include "engine/resident/shard_jobs.h"
#include "sharding/numbering.h"

namespace hopwave {
namespace {

struct PublicIndexes {
  explicit PublicIndexes(const Topology& topology)
      : by_vertex(topology.ownership().padded_vertices(), kNoVertex) {
    for (uint32_t index = 0; const Vertex vertex : topology.vertices()) by_vertex[vertex] = index++;
  }

  Array<uint32_t> by_vertex;
};

struct RemainingVertices {
  explicit RemainingVertices(const Topology& topology)
      : in_order(topology.by_position().begin(), topology.by_position().end()) {
    for (const uint32_t position : topology.ids().removed()) in_order[position] = kNoVertex;
    std::erase(in_order, kNoVertex);
  }

  Array<Vertex> in_order;
};

}  // namespace

Topology::Topology(const std::shared_ptr<Scheduler>& scheduler, EdgeList edges, bool deduplicate,
                   Checkpoint checkpoint)
    : built_(std::make_shared<Built>(scheduler)),
      shards_{built_->shards.handle()},
      ownership_(CapacityFor(edges.ids.size()),
                 static_cast<uint32_t>(scheduler->devices().size())) {
  // A graph with no edges learns from its first batch whether it has weights.
  const bool plain = edges.weights.empty() && edges.edge_columns.empty() && !edges.chunks.empty();
  traits_ = {.undirected = edges.undirected,
             .deduplicated = deduplicate || (edges.undirected && plain),
             .weighted = !edges.weights.empty(),
             .skew = edges.skew,
             .type_names = std::move(edges.type_names),
             .columns = std::move(edges.columns)};
  for (const TypedColumn& column : edges.edge_columns) traits_.edge_columns.push_back(column.type);
  Array<Place> place_of = BuildShards(edges, checkpoint);
  ids_ = edges.ids;
  Finish(std::move(place_of));
}

Topology::Topology(const std::shared_ptr<Scheduler>& scheduler, Layout layout, uint32_t capacity,
                   RowSource& rows, Checkpoint checkpoint, std::optional<uint64_t> numbering)
    : built_(std::make_shared<Built>(scheduler)),
      shards_{built_->shards.handle()},
      ownership_(capacity, static_cast<uint32_t>(scheduler->devices().size())),
      traits_(std::move(layout.traits)),
      ids_(layout.ids) {
  if (numbering) built_->numbering = *numbering;
  for (const Side side : traits_.sides()) FillShards(side, rows, checkpoint);
  Finish(std::move(layout.place_of));
}

// Returns the places, by position.
Array<Place> Topology::BuildShards(EdgeList& edges, Checkpoint checkpoint) {
  Array<Place> place_of;
  {
    const int threads = scheduler().own_threads();
    Numbering numbering = NumberVertices(edges, checkpoint, threads);
    PlaceEnds(edges, numbering, checkpoint, threads);
    const Weights weights = !traits_.weighted ? Weights::kNone
                            : traits_.skew    ? Weights::kSkew
                                              : Weights::kSymmetric;
    scheduler().Run(
        BeginShard{shards_.built,
                   {ownership_, traits_.undirected, traits_.deduplicated, numbering.out_degrees,
                    numbering.in_degrees, weights, traits_.typed(), traits_.edge_columns.size()}});
    place_of = std::move(numbering.place_of);
  }
  scheduler().Run(TouchShard{shards_.built}, checkpoint);
  for (size_t i = 0; i < edges.chunks.size(); ++i) {
    checkpoint();
    const Array<Edge> chunk = edges.chunks.Take(i);
    const Array<double> weights = traits_.weighted ? edges.weights.Take(i) : Array<double>();
    const Array<EdgeType> types = edges.types.empty() ? Array<EdgeType>() : edges.types.Take(i);
    Array<Cell> cells;
    cells.reserve(chunk.size() * edges.edge_columns.size());
    for (TypedColumn& column : edges.edge_columns) {
      std::ranges::copy(column.cells.Take(i), std::back_inserter(cells));
    }
    scheduler().Run(AddEdges{shards_.built, chunk, weights, types, cells});
  }
  scheduler().Run(SortShard{shards_.built}, checkpoint);
  return place_of;
}

void Topology::FillShards(Side side, RowSource& rows, Checkpoint checkpoint) {
  scheduler().Run(BeginSide{shards_.built,
                            {ownership_, rows.Open(side), traits_.typed(), traits_.HasWeights(side),
                             traits_.edge_columns.size()}});
  // The next block is read and checked while the ranks take this one.
  RowBlock block;
  RowBlock next;
  for (bool more = rows.Next(block); more; std::swap(block, next)) {
    const bool last = block.end_place() == ids_.size();
    std::future<bool> ahead = std::async(last ? std::launch::deferred : std::launch::async,
                                         [&] { return rows.Next(next); });
    scheduler().Run(AppendRows{shards_.built, RowSpans(block)}, checkpoint);
    more = ahead.get();
  }
}

void Topology::Finish(Array<Place> place_of) {
  Array<Vertex>& vertex_of = built_->vertex_of;
  vertex_of.resize(ownership_.vertices());
  for (uint32_t i = 0; i < vertex_of.size(); ++i) {
    vertex_of[i] = ownership_.VertexAt(i < place_of.size() ? place_of[i] : Place{i});
  }
  place_of = Array<Place>();
  built_->labels.assign(ownership_.padded_vertices(), 0);
  for (uint32_t position = 0; position < ids_.size(); ++position) {
    built_->labels[vertex_of[position]] = ids_.LabelAt(Position{position});
  }

  info_.shards.resize(ownership_.ranks());
  std::vector<ShardEdges> edges(scheduler().reads_peers() ? ownership_.ranks() : 0);
  scheduler().Run(FinishShard{shards_.built, built_->labels, info_.shards, edges});
  for (uint32_t rank = 0; rank < ownership_.ranks(); ++rank) {
    info_.shards[rank].vertices = ownership_.RowsAmong(ids_.size(), rank);
    info_.loops += info_.shards[rank].loops;
  }
  Describe(edges);

  if (scheduler().tuning().small_query_edges > 0) {
    std::vector<ShardEdges> on_host(ownership_.ranks());
    scheduler().Run(ShareShard{shards_.built, on_host});
    host_.emplace(on_host, ownership_.rows());
  }
}

// Fills in all that follows from the traits, the ids, the loops and the shards' counts.
void Topology::Describe(std::span<const ShardEdges> on_devices) {
  info_.vertices = ids_.size() - ids_.removed().size();
  info_.undirected = traits_.undirected;
  info_.weighted = traits_.weighted;
  info_.type_names = traits_.type_names;
  for (const ShardCounts& shard : info_.shards) info_.arcs += shard.arcs;
  info_.edges = info_.undirected ? (info_.arcs + info_.loops) / 2 : info_.arcs;
  for (size_t type = 0; type < traits_.type_names.size(); ++type) {
    type_of_[traits_.type_names[type]] = static_cast<EdgeType>(type);
  }
  for (const ShardEdges& shard : on_devices) peers_.push_back(shard.out);
  for (const ShardEdges& shard : on_devices) peers_.push_back(shard.in);
  shards_.typed = traits_.typed();
  shards_.arcs = info_.arcs;
  shards_.peers = peers_.empty() ? nullptr : peers_.data();
}

Array<Place> Topology::Places() const {
  Array<Place> places(ids_.size());
  std::ranges::transform(by_position(), places.begin(),
                         [&](Vertex vertex) { return ownership_.PlaceOf(vertex); });
  return places;
}

void Topology::FindEach(const IdColumn& ids, size_t first, std::span<Vertex> found) const {
  ids_.FindEach(ids, first, found);
  const Vertex* const vertex_of = built_->vertex_of.data();
  for (Vertex& one : found) one = one != IdMap::kAbsent ? vertex_of[one] : kNoVertex;
}

Vertex Topology::TryFind(const VertexId& id) const {
  const std::optional<Position> position = ids_.Find(id);
  return position ? VertexAt(*position) : kNoVertex;
}

std::optional<EdgeType> Topology::FindType(std::string_view name) const {
  const auto found = type_of_.find(name);
  if (found == type_of_.end()) return std::nullopt;
  return found->second;
}

std::span<const Vertex> Topology::vertices() const {
  return ids_.removed().empty() ? by_position() : cache<RemainingVertices>().in_order;
}

Array<Vertex> Topology::Unused() const {
  Array<Vertex> unused(built_->vertex_of.begin() + ids_.size(), built_->vertex_of.end());
  for (const uint32_t position : ids_.removed()) unused.push_back(VertexAt(Position{position}));
  return unused;
}

std::span<const uint32_t> Topology::public_indexes() const {
  const bool as_built = ids_.removed().empty() && ids_.size() == base().ids_.size();
  return (as_built ? base() : *this).cache<PublicIndexes>().by_vertex;
}

Position Topology::PositionOf(Vertex vertex) const {
  const uint32_t place = IndexOf(ownership_.PlaceOf(vertex));
  return Position{place < base().ids_.size() ? base().public_indexes()[vertex] : place};
}

Array<uint32_t> Topology::PositionsOf(std::span<const Vertex> vertices) const {
  Array<uint32_t> found(vertices.size());
  std::ranges::transform(
      vertices, found.begin(), [&, all = base().public_indexes()](Vertex vertex) {
        return all[vertex] != kNoVertex ? all[vertex] : IndexOf(ownership_.PlaceOf(vertex));
      });
  return found;
}

}  // namespace hopwave
