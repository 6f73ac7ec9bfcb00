#include "engine/graph.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <future>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/names.h"
#include "sharding/numbering.h"

namespace hopwave {
namespace {

// Searches take turns on the devices, so more at once would not finish sooner. A few let short ones
// pass long ones.
constexpr uint32_t kMaxWorkspaces = 4;

}  // namespace

Graph::Graph(const std::shared_ptr<Scheduler>& scheduler, std::string name, EdgeList edges,
             const LoadOptions& options, Checkpoint checkpoint)
    : shards_(scheduler),
      name_(std::move(name)),
      ownership_(edges.ids.size(), static_cast<uint32_t>(scheduler->devices().size())) {
  edges.undirected |= options.undirected;
  // A graph with no edges learns from its first batch whether it has weights.
  const bool plain = edges.weights.empty() && !edges.chunks.empty();
  traits_ = {.undirected = edges.undirected,
             .deduplicated = options.deduplicate || (edges.undirected && plain),
             .weighted = !edges.weights.empty(),
             .skew = edges.skew,
             .type_names = std::move(edges.type_names),
             .columns = std::move(edges.columns)};
  Array<uint32_t> place_of = BuildShards(edges, checkpoint);
  ids_ = std::move(edges.ids);
  Finish(std::move(place_of));
}

Graph::Graph(const std::shared_ptr<Scheduler>& scheduler, std::string name, Layout layout,
             RowSource& rows, Checkpoint checkpoint)
    : shards_(scheduler),
      name_(std::move(name)),
      ownership_(layout.ids.size(), static_cast<uint32_t>(scheduler->devices().size())),
      traits_(std::move(layout.traits)),
      ids_(std::move(layout.ids)) {
  for (const Side side : traits_.sides()) FillShards(side, rows, checkpoint);
  Finish(std::move(layout.place_of));
}

// Returns the places, by position.
Array<uint32_t> Graph::BuildShards(EdgeList& edges, Checkpoint checkpoint) {
  Scheduler& scheduler = *shards_.scheduler;
  Array<uint32_t> place_of;
  {
    const int threads = scheduler.own_threads();
    Numbering numbering = NumberVertices(edges, checkpoint, threads);
    PlaceEnds(edges, numbering, checkpoint, threads);
    const Weights weights = !traits_.weighted ? Weights::kNone
                            : traits_.skew    ? Weights::kSkew
                                              : Weights::kSymmetric;
    scheduler.Run(
        job::BeginShard{shards_.id,
                        {ownership_, traits_.undirected, traits_.deduplicated,
                         numbering.out_degrees, numbering.in_degrees, weights, traits_.typed()}});
    place_of = std::move(numbering.place_of);
  }
  for (size_t i = 0; i < edges.chunks.size(); ++i) {
    checkpoint();
    const Array<Edge> chunk = edges.chunks.Take(i);
    const Array<double> weights = traits_.weighted ? edges.weights.Take(i) : Array<double>();
    const Array<EdgeType> types = edges.types.empty() ? Array<EdgeType>() : edges.types.Take(i);
    scheduler.Run(job::AddEdges{shards_.id, chunk, weights, types});
  }
  while (!scheduler.Run(job::SortShard{shards_.id})) checkpoint();
  return place_of;
}

void Graph::FillShards(Side side, RowSource& rows, Checkpoint checkpoint) {
  Scheduler& scheduler = *shards_.scheduler;
  scheduler.Run(job::BeginSide{
      shards_.id, {ownership_, rows.Open(side), traits_.typed(), traits_.HasWeights(side)}});
  // The next block is read and checked while the ranks take this one.
  RowBlock block;
  RowBlock next;
  for (bool more = rows.Next(block); more; std::swap(block, next)) {
    const bool last = block.end_place() == ids_.size();
    std::future<bool> ahead = std::async(last ? std::launch::deferred : std::launch::async,
                                         [&] { return rows.Next(next); });
    scheduler.Run(job::AppendRows{shards_.id, RowSpans(block)}, checkpoint);
    more = ahead.get();
  }
}

void Graph::Finish(Array<uint32_t> place_of) {
  vertex_of_ = std::move(place_of);
  labels_.assign(ownership_.padded_vertices(), 0);
  for (uint32_t position = 0; position < vertex_of_.size(); ++position) {
    vertex_of_[position] = ownership_.VertexAt(vertex_of_[position]);
    labels_[vertex_of_[position]] = ids_.LabelAt(Position{position});
  }
  info_ = {.vertices = ids_.size(),
           .undirected = traits_.undirected,
           .weighted = traits_.weighted,
           .type_names = traits_.type_names,
           .shards = std::vector<ShardInfo>(ownership_.ranks())};
  std::vector<ShardEdges> edges(scheduler().reads_peers() ? ownership_.ranks() : 0);
  scheduler().Run(job::FinishShard{shards_.id, labels_, info_.shards, edges});
  if (!edges.empty()) scheduler().Run(job::LinkShards{shards_.id, edges});
  for (const ShardInfo& shard : info_.shards) {
    info_.arcs += shard.arcs;
    info_.loops += shard.loops;
  }
  info_.edges = info_.undirected ? (info_.arcs + info_.loops) / 2 : info_.arcs;

  for (size_t type = 0; type < traits_.type_names.size(); ++type) {
    type_of_[traits_.type_names[type]] = static_cast<EdgeType>(type);
  }
  if (scheduler().tuning().small_query_edges > 0) {
    std::vector<ShardEdges> shards(ownership_.ranks());
    scheduler().Run(job::ShareShard{shards_.id, shards});
    host_.emplace(shards, ownership_.rows());
  }

  // A graph that loads can be searched: it never finds later that there is no room to.
  idle_.reserve(kMaxWorkspaces);
  AddWorkspace();
}

Array<uint32_t> Graph::Places() const {
  Array<uint32_t> places = vertex_of_;
  for (uint32_t& entry : places) entry = ownership_.PlaceOf(entry);
  return places;
}

Vertex Graph::TryFind(const VertexId& id) const {
  const std::optional<Position> position = ids_.Find(id);
  return position ? VertexAt(*position) : kNoVertex;
}

void Graph::RefuseNameOfSet(const VertexId& id) const {
  const auto* const name = std::get_if<std::string_view>(&id);
  if (name == nullptr || vertex_sets_.TryFind(*name) == nullptr) return;
  Fail(ErrorCode::kInvalidArgument,
       "{0} is a stored set, and no vertex; give it as a set: VertexSet({0}) in Python, or an "
       "option "
       "or field such as --avoid-set",
       Quote(*name));
}

void Graph::FailUnknown(const VertexId& id) const {
  Fail(ErrorCode::kNotFound, "graph {} has no vertex {}; ids are as written in what was loaded",
       Quote(name_), QuoteId(id));
}

Vertex Graph::Find(const VertexId& id) const {
  const Vertex vertex = TryFind(id);
  if (vertex == kNoVertex) FailUnknown(id);
  return vertex;
}

void Graph::Find(const IdColumn& ids, Array<Vertex>& vertices) const {
  for (size_t i = 0; i < SizeOf(ids); ++i) vertices.push_back(Find(IdAt(ids, i)));
}

std::optional<EdgeType> Graph::FindType(std::string_view name) const {
  const auto found = type_of_.find(name);
  if (found == type_of_.end()) return std::nullopt;
  return found->second;
}

std::span<const uint32_t> Graph::positions() const {
  const std::lock_guard lock(index_mutex_);
  if (positions_.empty()) {
    positions_.assign(ownership_.padded_vertices(), kNoVertex);
    for (uint32_t position = 0; position < vertex_of_.size(); ++position) {
      positions_[vertex_of_[position]] = position;
    }
  }
  return positions_;
}

Array<uint32_t> Graph::PositionsOf(std::span<const Vertex> vertices) const {
  Array<uint32_t> found(vertices.size());
  std::ranges::transform(vertices, found.begin(),
                         [all = positions()](Vertex vertex) { return all[vertex]; });
  return found;
}

const InEdgeIndex& Graph::in_edges(Scaling scaling) const {
  const std::lock_guard lock(index_mutex_);
  if (!indexes_.contains(scaling)) {
    indexes_.emplace(scaling, IndexInEdges(*shards_.scheduler, *this, scaling));
  }
  return indexes_.at(scaling);
}

void Graph::PrepareHops(Scaling scaling) const {
  const InEdgeIndex& index = in_edges(scaling);
  const std::lock_guard lock(index_mutex_);
  if (prepared_.contains(scaling)) return;
  scheduler().Run(job::IndexInEdges{id(), scaling, {.offsets = index.offsets, .gcn = index.gcn}});
  prepared_.insert(scaling);
}

// Runs of small levels only save time, so a search does without them if rank 0 has no room.
void Graph::AddWorkspace() const {
  Workspace workspace{.id = {shards_.id, workspaces_}};
  if (scheduler().reads_peers() && ownership_.ranks() > 1)
    workspace.queues.resize(ownership_.ranks());
  for (;; workspace.queues.clear()) {
    try {
      scheduler().Run(job::AddSearch{workspace.id, info_.arcs, workspace.queues});
      break;
    } catch (const Error& error) {
      scheduler().Run(job::DropSearch{workspace.id});  // From the ranks that did have room.
      if (error.code() != ErrorCode::kResourceExhausted || workspace.queues.empty()) throw;
    }
  }
  idle_.push_back(std::make_unique<Workspace>(std::move(workspace)));
  ++workspaces_;
}

Graph::Lease Graph::Borrow(Checkpoint checkpoint) const {
  std::unique_lock lock(mutex_);
  if (idle_.empty() && workspaces_ < kMaxWorkspaces) {
    try {
      AddWorkspace();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kResourceExhausted) throw;
    }
  }
  while (!returned_.wait_for(lock, kCheckpointInterval, [&] { return !idle_.empty(); })) {
    checkpoint();
  }
  Lease lease(idle_.back().release(), GiveBack{this});
  idle_.pop_back();
  return lease;
}

std::array<Graph::Lease, 2> Graph::BorrowTwo(Checkpoint checkpoint) const {
  {
    std::unique_lock lock(mutex_);
    while (!returned_.wait_for(lock, kCheckpointInterval, [&] { return !borrowing_two_; })) {
      checkpoint();
    }
    if (workspaces_ < 2) AddWorkspace();
    borrowing_two_ = true;
  }
  const absl::Cleanup let_next_in = [&] {
    const std::lock_guard lock(mutex_);
    borrowing_two_ = false;
    returned_.notify_all();
  };
  Lease first = Borrow(checkpoint);
  return {std::move(first), Borrow(checkpoint)};
}

void Graph::GiveBack::operator()(Workspace* workspace) const {
  const std::lock_guard lock(graph->mutex_);
  graph->idle_.emplace_back(workspace);
  graph->returned_.notify_all();
}

}  // namespace hopwave
