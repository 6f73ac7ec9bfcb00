#include "engine/traversal/host_search.h"

#include <algorithm>

#include "base/prefetch.h"

namespace hopwave {
namespace {

// How many of a level's rows are on their way from memory while one is read.
constexpr uint32_t kRowsAhead = 8;
constexpr uint32_t kDegreesAhead = 48;

// Takes `cost` from `budget`, if it has that much.
bool Spend(uint64_t& budget, uint64_t cost) {
  if (cost > budget) return false;
  budget -= cost;
  return true;
}

void PrefetchRow(HostRows::Row row) {
  const Adjacency& side = row.edges.side[0];
  const Vertex* const first = side.neighbors + side.offsets[row.index];
  const uint64_t last =
      std::min<uint64_t>(side.AsBuilt(row.index).size(), 2 * kCacheLine / sizeof(Vertex));
  Prefetch(first);
  Prefetch(first + last / 2);
  Prefetch(first + last);
}

}  // namespace

void Ball::Start(const HostGraph& graph, const HostRows& rows, const Rules& rules,
                 VertexUnion avoid, SortedVertices origins) {
  rows_ = &rows;
  limited_ = &graph.Along(rules.direction);
  filter_ = rules.filter.OnHost();
  avoid_ = avoid;
  origins_ = origins;
  seen_.Assign(origins, origins.size());
  vertices_.assign(origins.begin(), origins.end());
  links_.resize(origins.size());
  for (uint32_t entry = 0; entry < origins.size(); ++entry) links_[entry] = {entry, 0};
  level_begin_ = unmeasured_ = pruned_ = 0;
  level_edges_ = 0;
  level_end_ = static_cast<uint32_t>(origins.size());
  Measure();
}

// Calls visit(entry, arrays, arcs) for the runs of the last level, until it returns false.
template <typename Visit>
void Ball::ForEachRow(Visit visit) const {
  const HostRows& rows = *rows_;
  uint32_t located = level_begin_;
  uint32_t fetched = level_begin_;
  for (uint32_t entry = level_begin_; entry < level_end_; ++entry) {
    for (; located < level_end_ && located <= entry + 2 * kRowsAhead; ++located) {
      const auto [edges, index] = rows[vertices_[located]];
      Prefetch(edges.side[0].offsets + index);
    }
    for (; fetched < level_end_ && fetched <= entry + kRowsAhead; ++fetched) {
      PrefetchRow(rows[vertices_[fetched]]);
    }
    if (level_begin_ > 0 && IsCutOff(vertices_[entry])) continue;
    const auto [edges, index] = rows[vertices_[entry]];
    for (const Adjacency& side : std::span(edges.side, edges.sides)) {
      const auto stops = [&](const ArcArrays& arrays, ArcRange arcs) {
        return !visit(entry, arrays, arcs);
      };
      if (edges.changed ? AnyRun(side, side.ArcsOf(index), stops)
                        : stops(side, side.AsBuilt(index)))
        return;
    }
  }
}

[[gnu::flatten]] uint64_t Ball::Grow() {
  const uint64_t room = level_end_ + level_edges_;
  if (!seen_.HasRoom(room + pruned_)) {
    seen_.Assign(vertices_, room + pruned_);
    pruned_ = 0;
  }
  vertices_.resize(room);
  links_.resize(room);

  const EdgeFilter filter = filter_;
  const VertexUnion avoid = avoid_;
  const bool avoids = !avoid.empty();
  const VertexHashSet::Inserter insert = seen_.inserter();
  uint32_t size = level_end_;
  WithArcTest(filter, [&](const auto& test) {
    ForEachRow([&](uint32_t entry, const ArcArrays side, ArcRange arcs) {
      ForEachArc(side, arcs, test, [&](Vertex to, uint64_t arc) {
        if ((avoids && avoid.Holds(to)) || !insert(to)) return;
        vertices_[size] = to;
        links_[size++] = {entry, side.TypeOf(arc)};
      });
      return true;
    });
  });
  vertices_.resize(size);
  links_.resize(size);
  level_begin_ = unmeasured_ = std::exchange(level_end_, size);
  level_edges_ = 0;
  return level_end_ - level_begin_;
}

bool Ball::Prune(Guide& guide, uint32_t end) {
  verdicts_.resize(level_end_ - level_begin_);
  if (!guide.Judge(end, std::span(vertices_).subspan(level_begin_), verdicts_)) return false;
  uint32_t kept = level_begin_;
  for (uint32_t entry = level_begin_; const Verdict verdict : verdicts_) {
    if (verdict == Verdict::kYes) return true;
    vertices_[kept] = vertices_[entry];
    links_[kept] = links_[entry++];
    kept += verdict == Verdict::kOpen ? 1 : 0;
  }
  pruned_ += std::exchange(level_end_, kept) - kept;
  vertices_.resize(kept);
  links_.resize(kept);
  return false;
}

void Ball::Measure(uint64_t enough) {
  uint64_t edges = level_edges_;
  const HostRows& rows = *rows_;
  const bool may_cut_off = level_begin_ > 0 && filter_.tests_vertices();
  uint32_t entry = unmeasured_;
  for (; entry < level_end_ && edges <= enough; ++entry) {
    rows.PrefetchDegree(vertices_[std::min(entry + kDegreesAhead, level_end_ - 1)]);
    const Vertex vertex = vertices_[entry];
    if (!may_cut_off || !IsCutOff(vertex)) edges += rows.Degree(vertex);
  }
  unmeasured_ = entry;
  level_edges_ = edges;
}

template <typename IsGoal>
std::optional<Ball::Arc> Ball::Find(IsGoal is_goal, uint64_t& budget) const {
  const EdgeFilter filter = filter_;
  std::optional<Arc> meeting;
  WithArcTest(filter, [&](const auto& test) {
    ForEachRow([&](uint32_t entry, const ArcArrays side, ArcRange arcs) {
      const ArcRange afforded{arcs.begin, arcs.begin + std::min(arcs.size(), budget)};
      budget -= afforded.size();
      const auto meets = [&](Vertex to, uint64_t arc) {
        if (!is_goal(to)) return false;
        meeting = {entry, to, side.TypeOf(arc)};
        return true;
      };
      return !AnyArc(side, afforded, test, meets) && afforded.end == arcs.end;
    });
  });
  return meeting;
}

[[gnu::flatten]] std::optional<Ball::Arc> Ball::Meet(const Ball& other, uint64_t& budget) const {
  const auto is_goal = [&, seen = other.seen_.lookup()](Vertex to) {
    return seen.Contains(to) && (!IsCutOff(to) || Holds(other.origins_, to));
  };
  return Find(is_goal, budget);
}

void Ball::TraceOutwards(uint32_t entry, std::vector<PathStep>& path) const {
  for (;; entry = ParentOf(entry)) {
    path.push_back({vertices_[entry], TypeOf(entry)});
    if (ParentOf(entry) == entry) break;
  }
  std::ranges::reverse(path);
}

void Ball::TraceInwards(uint32_t entry, EdgeType type, std::vector<PathStep>& path) const {
  for (;; entry = ParentOf(entry)) {
    path.push_back({vertices_[entry], std::exchange(type, TypeOf(entry))});
    if (ParentOf(entry) == entry) break;
  }
}

uint32_t Ball::EntryInLastLevel(Vertex vertex) const {
  return static_cast<uint32_t>(
      std::find(vertices_.begin() + level_begin_, vertices_.end(), vertex) - vertices_.begin());
}

bool HostSearch::Bfs(const HostGraph& graph, const SearchSpec& spec, VertexUnion avoid,
                     uint64_t budget, SearchOutcome& outcome) {
  if (!Spend(budget, spec.sources.size())) return false;
  Ball& ball = ends_[0];
  ball.Start(graph, graph.Along(spec.rules.direction), spec.rules, avoid, spec.sources);
  outcome.Clear();
  const Limits limits = spec.limits();
  Progress progress{};
  for (uint64_t found = spec.sources.size();;) {
    outcome.AddLevel(found);
    progress.Find(found, ball.level_edges(),
                  spec.target != kNoVertex && ball.Contains(spec.target));
    if (const Ending ending = limits.After(progress); ending != Ending::kNone) {
      outcome.End(progress, ending);
      outcome.work.on_host = true;
      return true;
    }
    if (!Spend(budget, ball.level_edges())) return false;
    progress.Expand(Step::kSparsePush);
    found = ball.Grow();
    // Measuring costs a cache miss a vertex, and most of a neighbourhood is its last level.
    if (!spec.rules.AtDepthLimit(progress.depth())) ball.Measure();
  }
}

// The last level is by far the largest, and the ends mostly meet early in it. So each level is
// first only read, for a meeting, and is added if there is none.
void HostSearch::Reach(const HostGraph& graph, const PairSpec& spec, VertexUnion avoid,
                       uint64_t budget, Guide* guide, PairOutcome& outcome) {
  if (!Spend(budget, spec.sources.size() + spec.targets.size())) return;
  const Rules& rules = spec.rules;
  ends_[0].Start(graph, graph.Along(rules.direction), rules, avoid, spec.sources);
  ends_[1].Start(graph, graph.Along(Opposite(rules.direction)), rules, avoid, spec.targets);
  while (const auto end = outcome.NextEnd(rules, ends_[0].level_edges(), ends_[1].level_edges())) {
    Ball& ball = ends_[*end];
    const bool affordable = ball.level_edges() <= budget;
    if (const auto meeting = ball.Meet(ends_[1 - *end], budget)) {
      outcome.status = ReachStatus::kReachable;
      if (!spec.path) return;
      const uint32_t met = ends_[1 - *end].EntryInLastLevel(meeting->to);
      ends_[0].TraceOutwards(*end == 0 ? meeting->entry : met, outcome.path);
      ends_[1].TraceInwards(*end == 0 ? met : meeting->entry, meeting->type, outcome.path);
      return;
    }
    if (!affordable) return;
    if (rules.AtDepthLimit(outcome.hops)) continue;
    ball.Grow();
    if (guide != nullptr && ball.Prune(*guide, *end)) {
      outcome.status = ReachStatus::kReachable;
      return;
    }
    MeasureSmallerEnd();
  }
}

void HostSearch::ReachOneWay(const HostGraph& graph, const PairSpec& spec, uint32_t end,
                             VertexUnion far, VertexUnion avoid, uint64_t budget,
                             PairOutcome& outcome) {
  const Rules& rules = spec.rules;
  const bool forward = end == 0;
  const SortedVertices origins = forward ? spec.sources : spec.targets;
  if (!Spend(budget, origins.size())) return;
  Ball& ball = ends_[end];
  ball.Start(graph, graph.Along(forward ? rules.direction : Opposite(rules.direction)), rules,
             avoid, origins);
  const auto is_goal = [&](Vertex to) { return far.Holds(to) && !(forward && avoid.Holds(to)); };
  while (outcome.NextEnd(rules, ball.level_edges(), ball.level_edges())) {
    const bool affordable = ball.level_edges() <= budget;
    if (const auto last = ball.Find(is_goal, budget)) {
      outcome.status = ReachStatus::kReachable;
      if (!spec.path) return;
      if (forward) ball.TraceOutwards(last->entry, outcome.path);
      outcome.path.push_back({last->to, last->type});
      if (!forward) ball.TraceInwards(last->entry, last->type, outcome.path);
      return;
    }
    if (!affordable) return;
    if (rules.AtDepthLimit(outcome.hops)) continue;
    ball.Grow();
    ball.Measure();
  }
  // The far end may have a cheaper level.
  if (outcome.status == ReachStatus::kTruncated) outcome.status.reset();
}

// The other end is measured only until it is seen to be larger.
void HostSearch::MeasureSmallerEnd() {
  Ball* smaller = &ends_[0];
  Ball* larger = &ends_[1];
  for (;; smaller->Measure(2 * larger->level_edges())) {
    if (larger->level_edges() < smaller->level_edges()) std::swap(smaller, larger);
    if (smaller->measured()) break;
  }
  larger->Measure(smaller->level_edges());
}

}  // namespace hopwave
