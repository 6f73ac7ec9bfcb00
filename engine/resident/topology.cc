#include "engine/resident/topology.h"

#include <algorithm>
#include <future>
#include <utility>

#include "engine/resident/shard_jobs.h"
#include "sharding/numbering.h"

namespace hopwave {
namespace {

struct Positions {
  explicit Positions(const Topology& topology)
      : by_vertex(topology.ownership().padded_vertices(), kNoVertex) {
    for (uint32_t position = 0; const Vertex vertex : topology.vertices())
      by_vertex[vertex] = position++;
  }

  Array<uint32_t> by_vertex;
};

}  // namespace

Topology::Topology(const std::shared_ptr<Scheduler>& scheduler, EdgeList edges, bool deduplicate,
                   Checkpoint checkpoint)
    : shards_(scheduler),
      ownership_(edges.ids.size(), static_cast<uint32_t>(scheduler->devices().size())) {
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
  ids_ = std::move(edges.ids);
  Finish(std::move(place_of));
}

Topology::Topology(const std::shared_ptr<Scheduler>& scheduler, Layout layout, RowSource& rows,
                   Checkpoint checkpoint)
    : shards_(scheduler),
      ownership_(layout.ids.size(), static_cast<uint32_t>(scheduler->devices().size())),
      traits_(std::move(layout.traits)),
      ids_(std::move(layout.ids)) {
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
        BeginShard{shards(),
                   {ownership_, traits_.undirected, traits_.deduplicated, numbering.out_degrees,
                    numbering.in_degrees, weights, traits_.typed(), traits_.edge_columns.size()}});
    place_of = std::move(numbering.place_of);
  }
  scheduler().Run(TouchShard{shards()}, checkpoint);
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
    scheduler().Run(AddEdges{shards(), chunk, weights, types, cells});
  }
  scheduler().Run(SortShard{shards()}, checkpoint);
  return place_of;
}

void Topology::FillShards(Side side, RowSource& rows, Checkpoint checkpoint) {
  scheduler().Run(BeginSide{shards(),
                            {ownership_, rows.Open(side), traits_.typed(), traits_.HasWeights(side),
                             traits_.edge_columns.size()}});
  // The next block is read and checked while the ranks take this one.
  RowBlock block;
  RowBlock next;
  for (bool more = rows.Next(block); more; std::swap(block, next)) {
    const bool last = block.end_place() == ids_.size();
    std::future<bool> ahead = std::async(last ? std::launch::deferred : std::launch::async,
                                         [&] { return rows.Next(next); });
    scheduler().Run(AppendRows{shards(), RowSpans(block)}, checkpoint);
    more = ahead.get();
  }
}

void Topology::Finish(Array<Place> place_of) {
  vertex_of_.resize(place_of.size());
  std::ranges::transform(place_of, vertex_of_.begin(),
                         [&](Place place) { return ownership_.VertexAt(place); });
  place_of = Array<Place>();
  labels_.assign(ownership_.padded_vertices(), 0);
  for (uint32_t position = 0; position < vertex_of_.size(); ++position) {
    labels_[vertex_of_[position]] = ids_.LabelAt(Position{position});
  }
  info_ = {.vertices = ids_.size(),
           .undirected = traits_.undirected,
           .weighted = traits_.weighted,
           .type_names = traits_.type_names,
           .shards = std::vector<ShardCounts>(ownership_.ranks())};
  std::vector<ShardEdges> edges(scheduler().reads_peers() ? ownership_.ranks() : 0);
  scheduler().Run(FinishShard{shards(), labels_, info_.shards, edges});
  if (!edges.empty()) scheduler().Run(LinkShards{shards(), edges});
  for (const ShardCounts& shard : info_.shards) {
    info_.arcs += shard.arcs;
    info_.loops += shard.loops;
  }
  info_.edges = info_.undirected ? (info_.arcs + info_.loops) / 2 : info_.arcs;

  for (size_t type = 0; type < traits_.type_names.size(); ++type) {
    type_of_[traits_.type_names[type]] = static_cast<EdgeType>(type);
  }
  if (scheduler().tuning().small_query_edges > 0) {
    std::vector<ShardEdges> on_host(ownership_.ranks());
    scheduler().Run(ShareShard{shards(), on_host});
    host_.emplace(on_host, ownership_.rows());
  }
}

Array<Place> Topology::Places() const {
  Array<Place> places(vertex_of_.size());
  std::ranges::transform(vertex_of_, places.begin(),
                         [&](Vertex vertex) { return ownership_.PlaceOf(vertex); });
  return places;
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

std::span<const uint32_t> Topology::positions() const { return cache<Positions>().by_vertex; }

Array<uint32_t> Topology::PositionsOf(std::span<const Vertex> vertices) const {
  Array<uint32_t> found(vertices.size());
  std::ranges::transform(vertices, found.begin(),
                         [all = positions()](Vertex vertex) { return all[vertex]; });
  return found;
}

}  // namespace hopwave
