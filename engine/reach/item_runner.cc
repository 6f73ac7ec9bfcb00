#include "engine/reach/item_runner.h"

#include <algorithm>

namespace hopwave {
namespace {

// An end with more vertices than this, and than this many times the other's, is first only asked
// about. Searching from it would cost its size, however near the other end is.
constexpr size_t kLopsided = 16;

// A vertex that both have, or kNoVertex.
Vertex AnyShared(SortedVertices some, VertexUnion others) {
  const auto shared = std::ranges::find_if(some, [&](Vertex one) { return others.Holds(one); });
  return shared != some.end() ? *shared : kNoVertex;
}

bool AnyPathWillDo(const ReachQuery& query, const ItemRules& common) {
  return !query.hops && !query.max_depth && !common.rules.filter.OnHost().active() &&
         common.avoid.empty();
}

}  // namespace

ItemRunner::ItemRunner(const Graph& graph, const ReachQuery& query, const ItemRules& common,
                       HostWorkspace& work)
    : graph_(graph),
      query_(query),
      common_(common),
      work_(work),
      pairs_(SizeOf(query.paired())),
      spec_{.rules = common.rules, .path = query.lists_paths()},
      index_(graph, common.rules, query.direction, AnyPathWillDo(query, common)) {}

void ItemRunner::Prepare(IndexRange items) {
  prepared_ = {std::min(items.begin, pairs_), std::min(items.end, pairs_)};
  for (const uint32_t end : {0, 1}) {
    if (common_.sets[end]) continue;
    graph_.topology().FindEach(end == 0 ? query_.sources : query_.targets, prepared_.begin,
                               std::span(vertices_[end]).first(prepared_.size()));
  }
}

void ItemRunner::LookUp(std::span<ReachStatus> statuses) {
  std::ranges::fill(statuses, kUnanswered);
  if (common_.sets[0] || common_.sets[1]) return;
  if (index_.SettleEach(vertices_[0], vertices_[1], spec_.rules.Miss(),
                        statuses.first(prepared_.size()))) {
    looked_up_ = prepared_.end;
  }
}

void ItemRunner::PrefetchEnds(size_t item) const {
  const HostGraph* const host = graph_.topology().host();
  if (host == nullptr || item >= prepared_.end) return;
  for (const uint32_t end : {0, 1}) {
    const Vertex vertex = common_.sets[end] ? kNoVertex : vertices_[end][item - prepared_.begin];
    if (vertex == kNoVertex) continue;
    const HostRows& rows = host->Along(end == 0 ? query_.direction : Opposite(query_.direction));
    const auto [edges, row] = rows[vertex];
    rows.PrefetchDegree(vertex);
    Prefetch(edges.side[0].offsets + row);
  }
}

const PairOutcome& ItemRunner::TryOnHost(size_t item) {
  const HostGraph* const host = graph_.topology().host();
  index_.CountPairs(item < looked_up_ ? 0 : 1);
  if (NeedsSearch(item) && host != nullptr) {
    SearchOnHost(*host);
    index_.NoteSearch(work_.pair.status, work_.pair.edges);
  }
  return work_.pair;
}

void ItemRunner::SearchOnHost(const HostGraph& host) {
  const uint64_t budget = graph_.scheduler().tuning().small_query_edges;
  const size_t near_size = End(near_).most_size();
  const size_t far_size = End(1 - near_).most_size();
  if (far_size > kLopsided * near_size) {
    work_.search.ReachOneWay(host, spec_, near_, End(1 - near_).view(), common_.avoid,
                             std::min<uint64_t>(budget, far_size), work_.pair);
    if (work_.pair.status) return;
    work_.pair.Clear();
  }
  if (near_size + far_size <= budget && ListEnd(1 - near_)) {
    work_.search.Reach(host, spec_, common_.avoid, budget, index_.for_search(), work_.pair);
  }
}

void ItemRunner::AddTo(PairLaunch& launch, size_t item) {
  if (NeedsSearch(item) && ListEnd(1 - near_)) launch.Add(item, spec_);
}

const PairOutcome& ItemRunner::RunOnDevices(size_t item, Checkpoint checkpoint) {
  if (!NeedsSearch(item) || !ListEnd(1 - near_)) return work_.pair;
  PairSpec spec = spec_;
  Array<Vertex> avoid;
  if (AnyShared(spec.sources, common_.avoid) != kNoVertex) {
    spec.rules.filter.avoid = Without(spec.rules.filter.avoid, {{&spec.sources, 1}}, avoid);
  }
  const Topology& topology = graph_.topology();
  const auto ends = topology.base().cache<Workspaces>().on_ranks.BorrowSeveral<2>(checkpoint);
  if (!pair_) pair_.emplace(topology.shared_scheduler());
  topology.scheduler().Run(RunPair{pair_->handle(),
                                   {ends[0]->search.handle(), ends[1]->search.handle()},
                                   topology.shards(),
                                   spec,
                                   &work_.pair},
                           checkpoint);
  return work_.pair;
}

// Puts the smaller end in the spec, or else fills in the outcome.
bool ItemRunner::NeedsSearch(size_t item) {
  PairOutcome& outcome = work_.pair;
  outcome.Clear();
  if (!FindEnds(item)) {
    outcome.status = ReachStatus::kUnknownVertex;
    return false;
  }
  near_ = End(0).most_size() <= End(1).most_size() ? 0 : 1;
  const Vertex both = AnyShared(End(near_).Merged(), End(1 - near_).view());
  if (both != kNoVertex) {
    outcome.status = ReachStatus::kReachable;
    if (spec_.path) outcome.path.push_back({both, 0});
    return false;
  }
  const Verdict verdict = item < looked_up_ ? index_.Start(End(0), End(1), item - prepared_.begin)
                                            : index_.Start(End(0), End(1));
  if (verdict == Verdict::kOpen) return ListEnd(near_);
  outcome.status = verdict == Verdict::kYes ? ReachStatus::kReachable : spec_.rules.Miss();
  return false;
}

// Puts that end in the spec. If it is empty, this fills in the outcome and returns false.
bool ItemRunner::ListEnd(uint32_t end) {
  SortedVertices& listed = end == 0 ? spec_.sources : spec_.targets;
  listed = End(end).Merged();
  if (end == 1) listed = Without(listed, common_.avoid, work_.open_targets);
  if (listed.empty()) work_.pair.status = spec_.rules.Miss();
  return !listed.empty();
}

bool ItemRunner::FindEnds(size_t item) {
  if (item >= pairs_) {
    const auto& [sources, targets] = query_.set_pairs[item - pairs_];
    unknown_ids_ += End(0).Assign(graph_, sources.ids, sources.sets).count;
    unknown_ids_ += End(1).Assign(graph_, targets.ids, targets.sets).count;
    return true;
  }
  for (const uint32_t end : {0, 1}) {
    const Vertex& vertex = vertices_[end][item - prepared_.begin];
    if (!common_.sets[end] && vertex == kNoVertex) return false;
    End(end).Assign(common_.sets[end] ? common_.sets[end]->vertices() : std::span(&vertex, 1));
  }
  return true;
}

}  // namespace hopwave
