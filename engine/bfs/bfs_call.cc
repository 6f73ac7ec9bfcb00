#include "engine/bfs/bfs_call.h"

#include <algorithm>

#include "base/fail.h"
#include "base/stopwatch.h"
#include "engine/runtime/result_memory.h"
#include "engine/traversal/search_job.h"

namespace hopwave {
namespace {

struct ExportSearchWide {
  static constexpr JobKind kKind = JobKind::kCollective;
  Handle<Search> search;
  int64_t* vertices;
  int64_t* parents;

  void Run(RankWorker& worker) const { worker[search].ExportWide(vertices, parents); }
  void List(Routes& /*routes*/) { Routes::NeedOneProcess(); }
};

int64_t* WideIdsIn(Array<std::byte>& bytes) { return reinterpret_cast<int64_t*>(bytes.data()); }

// A search that nothing limits is small only if its component is, and should waste little on
// finding that out. It gets a share of the budget and, unless that covers the graph, of the arcs.
uint64_t UnlimitedBudget(uint64_t budget, uint64_t arcs) {
  constexpr uint64_t kBudgetShare = 64;
  constexpr uint64_t kArcShare = 1024;
  budget /= kBudgetShare;
  return arcs <= budget ? budget : std::min(budget, arcs / kArcShare);
}

// Keeps the nearest `count` vertices.
void CutLevels(std::vector<uint64_t>& level_sizes, uint64_t count) {
  for (uint64_t& size : level_sizes) {
    size = std::min(size, count);
    count -= size;
  }
  std::erase(level_sizes, 0);
}

}  // namespace

void FillDistances(std::span<const uint64_t> sizes, std::span<uint32_t> distances,
                   std::span<const uint64_t> old_sizes) {
  if (distances.empty()) return;
  uint32_t* const column = distances.data();
  uint64_t old_end = 0;
  uint64_t end = 0;
  for (uint32_t distance = 0; distance < sizes.size(); ++distance) {
    const uint64_t old_begin = old_end;
    const uint64_t begin = end;
    old_end += distance < old_sizes.size() ? old_sizes[distance] : 0;
    end += sizes[distance];
    std::fill(column + begin, column + std::clamp(old_begin, begin, end), distance);
    std::fill(column + std::clamp(old_end, begin, end), column + end, distance);
  }
}

BfsCall::BfsCall(const Graph& graph, const BfsQuery& query, BfsResult& result,
                 Checkpoint checkpoint)
    : graph_(graph),
      query_(query),
      result_(result),
      checkpoint_(checkpoint),
      workspaces_(graph.topology().base().cache<Workspaces>()),
      workspace_(workspaces_.on_host.Borrow()),
      target_(query.target ? graph.Find(*query.target) : kNoVertex),
      spec_{.rules = Rules::Of(graph, query, workspace_->filter, checkpoint),
            .parents = query.output == BfsOutput::kParents,
            .max_results = query.max_results.value_or(kNoLimit)} {}

SortedVertices BfsCall::FindSources() {
  Selected& sources = workspace_->sources;
  if (const auto unknown = sources.Assign(graph_, query_.sources, query_.source_sets).first) {
    graph_.FailUnknown(*unknown);
  }
  if (sources.most_size() == 0) Fail(ErrorCode::kInvalidArgument, "a search needs a source");
  return sources.Merged();
}

const Rules& BfsCall::RulesForRanks() {
  spec_.rules.filter.avoid = workspace_->filter.avoided().Merged();
  return spec_.rules;
}

void BfsCall::Aim(SortedVertices sources) {
  spec_.sources = sources;
  const bool avoided = target_ != kNoVertex && workspace_->filter.avoided().view().Holds(target_) &&
                       !Holds(sources, target_);
  spec_.target = avoided ? kNoVertex : target_;
}

bool BfsCall::TryOnHost(SortedVertices sources) {
  if (graph_.topology().host() == nullptr) return false;
  Aim(sources);
  const bool limited = query_.max_depth || query_.target || query_.max_edges || query_.max_results;
  uint64_t budget = graph_.scheduler().tuning().small_query_edges;
  if (!limited) budget = UnlimitedBudget(budget, graph_.info().arcs);
  SearchOutcome& outcome = workspace_->outcome;
  const VertexUnion avoid = workspace_->filter.avoided().view();
  if (!workspace_->search.Bfs(*graph_.topology().host(), spec_, avoid, budget, outcome))
    return false;

  const Ball& ball = workspace_->search.reached();
  const SearchColumns columns = Prepare(outcome);
  for (size_t i = 0; i < columns.vertices.size(); ++i) {
    columns.vertices[i] = graph_.topology().LabelOf(ball.vertices()[i]);
  }
  for (uint32_t i = 0; i < columns.parents.size(); ++i) {
    columns.parents[i] = columns.vertices[ball.ParentOf(i)];
  }
  FillDistances(outcome.level_sizes, columns.distances);
  Finish(outcome);
  return true;
}

void BfsCall::RunOnDevices(SortedVertices sources, const ResultRoom& wide_room) {
  Aim(sources);
  RulesForRanks();
  SearchOutcome& outcome = workspace_->outcome;
  {
    Scheduler& scheduler = graph_.scheduler();
    const auto ranks = workspaces_.on_ranks.Borrow(checkpoint_);
    RunSearch job{ranks->search.handle(), graph_.topology().shards(), spec_, ranks->queues,
                  &outcome};
    // Between processes, all of the room would travel at every turn.
    const bool in_place = lists_vertices() && scheduler.processes() == 1;
    const bool wide = in_place && wide_room && graph_.ids().labels_are_ids() &&
                      query_.subgraph == Subgraph::kNone;
    if (in_place && !wide) job.columns = result_.columns.Columns(LayoutFor(/*on_host=*/false));
    scheduler.Run(job, checkpoint_);
    const bool written = wide ? ExportWide(job.search, outcome, wide_room)
                              : outcome.reached <= job.columns.vertices.size();
    if (lists_vertices() && !written) {
      job.Continue();
      job.columns = Prepare(outcome);
      scheduler.Run(job);
    }
  }
  Finish(outcome);
}

// Returns false if there is no such room.
bool BfsCall::ExportWide(Handle<Search> search, const SearchOutcome& outcome,
                         const ResultRoom& room) {
  const size_t bytes = outcome.reached * sizeof(int64_t);
  Array<std::byte> vertices = room(bytes);
  Array<std::byte> parents = spec_.parents && !vertices.empty() ? room(bytes) : Array<std::byte>();
  if ((spec_.parents ? parents : vertices).empty()) return false;
  graph_.scheduler().Run(ExportSearchWide{search, WideIdsIn(vertices), WideIdsIn(parents)});
  result_.wide = {std::move(vertices), std::move(parents)};
  return true;
}

void BfsCall::PointAtColumns(const SearchOutcome& outcome) {
  const uint64_t entries = std::min(outcome.reached, spec_.max_results);
  if (auto& [vertices, parents] = result_.wide; !vertices.empty()) {
    const auto cut = [&](Array<std::byte>& bytes) {
      bytes.resize(std::min(bytes.size(), entries * sizeof(int64_t)));
      return std::span<const int64_t>(WideIdsIn(bytes), bytes.size() / sizeof(int64_t));
    };
    result_.vertices = cut(vertices);
    result_.distances = {};
    result_.parents = cut(parents);
    return;
  }
  const SearchColumns columns = ColumnsOf(outcome, entries);
  result_.vertices = graph_.ids().Resolve(columns.vertices, result_.vertex_ids);
  result_.distances = columns.distances;
  result_.parents = graph_.ids().Resolve(columns.parents, result_.parent_ids);
}

ResultColumns::Layout BfsCall::LayoutFor(bool on_host) const {
  return {.parents = spec_.parents, .pageable = on_host || !PinsResults(graph_.scheduler())};
}

SearchColumns BfsCall::ColumnsOf(const SearchOutcome& outcome, uint64_t entries) const {
  if (!lists_vertices()) return {};
  const SearchColumns room = result_.columns.Columns(LayoutFor(outcome.work.on_host));
  return {room.vertices.first(entries), room.distances.first(entries),
          room.parents.first(spec_.parents ? entries : 0)};
}

bool BfsCall::HasRoomFor(const SearchOutcome& outcome) const {
  return outcome.reached <=
         result_.columns.Columns(LayoutFor(outcome.work.on_host)).vertices.size();
}

SearchColumns BfsCall::Prepare(const SearchOutcome& outcome) {
  result_.columns.Reserve(LayoutFor(outcome.work.on_host), lists_vertices() ? outcome.reached : 0,
                          graph_.info().vertices, graph_.topology().shared_scheduler());
  return ColumnsOf(outcome, outcome.reached);
}

void BfsCall::Finish(const SearchOutcome& outcome) {
  result_.level_sizes = outcome.level_sizes;
  result_.truncated = outcome.truncated;
  result_.work = outcome.work;
  if (outcome.work.shared_by == 0) graph_.scheduler().CountEdges(outcome.work.edges);
  result_.target_distance.reset();
  if (outcome.found_target) result_.target_distance = outcome.level_sizes.size() - 1;

  if (outcome.reached > spec_.max_results) CutLevels(result_.level_sizes, spec_.max_results);
  PointAtColumns(outcome);

  result_.edge_sources = result_.edge_targets = {};
  result_.edge_source_storage.labels.clear();
  result_.edge_target_storage.labels.clear();
  result_.edge_types.clear();
  if (query_.subgraph != Subgraph::kNone) {
    ListSubgraph(graph_, spec_, query_.subgraph, result_, checkpoint_);
  }
}

void Bfs(const Graph& graph, const BfsQuery& query, BfsResult& result, Checkpoint checkpoint,
         const ResultRoom& wide_room) {
  const Stopwatch watch;
  result.Release();
  BfsCall call(graph, query, result, checkpoint);
  const SortedVertices sources = call.FindSources();
  if (!call.TryOnHost(sources)) call.RunOnDevices(sources, wide_room);
  result.elapsed = watch.elapsed();
}

}  // namespace hopwave
