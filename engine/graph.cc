#include "engine/graph.h"

#include <chrono>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/scheduler.h"
#include "sharding/numbering.h"

namespace hopwave {
namespace {

// Searches take turns on the devices, so more at once would not finish sooner. A few let short ones
// pass long ones.
constexpr uint32_t kMaxWorkspaces = 4;

constexpr std::chrono::milliseconds kCheckpointInterval{10};

std::string Describe(const VertexId& id) {
  const auto* text = std::get_if<std::string_view>(&id);
  return text != nullptr ? Quote(*text) : std::to_string(std::get<int64_t>(id));
}

}  // namespace

Graph::Graph(const std::shared_ptr<Scheduler>& scheduler, std::string name, EdgeList edges,
             const LoadOptions& options, Checkpoint checkpoint)
    : shards_{scheduler, scheduler->NewGraphId()},
      name_(std::move(name)),
      ownership_(edges.ids.size(), static_cast<uint32_t>(scheduler->devices().size())) {
  edges.undirected |= options.undirected;
  BuildShards(edges, options.deduplicate, checkpoint);

  Array<Label> labels(ownership_.padded_vertices(), 0);
  for (uint32_t position = 0; position < vertex_of_.size(); ++position) {
    labels[vertex_of_[position]] = edges.ids.LabelAt(Position{position});
  }
  info_.shards.resize(ownership_.ranks());
  scheduler->Run(job::FinishShard{shards_.id, labels, info_.shards});

  ids_ = std::move(edges.ids);
  info_.vertices = ids_.size();
  info_.undirected = edges.undirected;
  for (const ShardInfo& shard : info_.shards) {
    info_.arcs += shard.arcs;
    info_.loops += shard.loops;
  }
  info_.edges = info_.undirected ? (info_.arcs + info_.loops) / 2 : info_.arcs;

  // A graph that loads can be searched: it never finds later that there is no room to.
  idle_.reserve(kMaxWorkspaces);
  AddWorkspace();
}

void Graph::BuildShards(EdgeList& edges, bool deduplicate, Checkpoint checkpoint) {
  Scheduler& scheduler = *shards_.scheduler;
  Array<uint32_t> place_of;
  {
    Numbering numbering = NumberVertices(edges, checkpoint);
    scheduler.Run(job::BeginShard{
        shards_.id,
        {ownership_, edges.undirected, deduplicate, numbering.out_degrees, numbering.in_degrees}});
    place_of = std::move(numbering.place_of);
  }
  for (Array<Edge>& chunk : edges.chunks) {
    checkpoint();
    for (Edge& edge : chunk) edge = {place_of[edge.from], place_of[edge.to]};
    scheduler.Run(job::AddEdges{shards_.id, chunk});
    chunk = Array<Edge>();
  }
  while (!scheduler.Run(job::SortShard{shards_.id})) checkpoint();

  vertex_of_ = std::move(place_of);
  for (uint32_t& entry : vertex_of_) entry = ownership_.VertexAt(entry);
}

Graph::Shards::~Shards() {
  try {
    scheduler->Run(job::DropShard{id});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // Only failed devices refuse, and their memory goes with the scheduler.
  }
}

Vertex Graph::Find(const VertexId& id) const {
  const std::optional<Position> position = ids_.Find(id);
  if (!position) {
    Fail(ErrorCode::kNotFound, "graph {} has no vertex {}; ids are as written in what was loaded",
         Quote(name_), Describe(id));
  }
  return VertexAt(*position);
}

void Graph::AddWorkspace() const {
  const SearchId id{shards_.id, workspaces_};
  try {
    shards_.scheduler->Run(job::AddSearch{id, info_.arcs});
  } catch (const Error&) {
    shards_.scheduler->Run(job::DropSearch{id});  // From the ranks that did have room.
    throw;
  }
  idle_.push_back(std::make_unique<Workspace>(Workspace{.id = id}));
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

void Graph::GiveBack::operator()(Workspace* workspace) const {
  const std::lock_guard lock(graph->mutex_);
  graph->idle_.emplace_back(workspace);
  graph->returned_.notify_one();
}

}  // namespace hopwave
