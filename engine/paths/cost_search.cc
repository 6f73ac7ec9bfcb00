#include "engine/paths/cost_search.h"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <numeric>

#include "base/fail.h"
#include "base/stable_sort.h"
#include "base/text.h"
#include "engine/paths/walk_rules.h"
#include "engine/resident/edge_columns.h"
#include "graph/names.h"

namespace hopwave {
namespace {

// What one pass over a column finds. A cell is negative if its value is, or is missing.
struct CostSurvey {
  CostSurvey(const Topology& graph, const CostColumn& column, Checkpoint checkpoint) {
    constexpr uint64_t kSamples = 1024;
    constexpr double kMostBucketsPerArc = 128;
    const uint64_t arcs = graph.info().arcs;
    const uint64_t stride = 1 + arcs / kSamples;
    Array<Vertex> vertices(graph.ids().size());
    for (uint32_t place = 0; place < vertices.size(); ++place) {
      vertices[place] = graph.ownership().VertexAt(Place{place});
    }
    std::vector<double> samples;
    uint64_t until_sample = 1;
    Cell least = INT64_MAX;
    ArcReader reader(graph, {}, column.index, checkpoint);
    reader.AnyArc(vertices, Side::kOut, [&](size_t i, const ListedArc& arc) {
      if (arc.value > 0) least = std::min(least, arc.value);
      if (arc.value < 0 && (suspects.empty() || suspects.back() != vertices[i])) {
        suspects.push_back(vertices[i]);
      }
      if (arc.value > 0 && --until_sample == 0) {
        samples.push_back(column.CostOf(arc.value));
        until_sample = stride;
      }
      return false;
    });
    if (samples.empty()) return;

    // The vertex at an arc's end then has about one arc that stays in its bucket, so hubs are
    // seldom expanded twice. Unlike the mean, the median does not follow a few huge costs.
    const auto middle = samples.begin() + std::ssize(samples) / 2;
    std::ranges::nth_element(samples, middle);
    double degree = 0;
    for (const uint64_t count : reader.Degrees(vertices, Direction::kOut)) {
      const auto own = static_cast<double>(count);
      degree += own * own / static_cast<double>(arcs);
    }
    const double width = *middle / std::clamp(degree, 1.0, kMostBucketsPerArc);
    bucket_width = std::clamp(std::max(width, column.CostOf(least)), 0x1p-1000, 0x1p1000);
  }

  Array<Vertex> suspects;  // Those with an out-edge that is no cost.
  double bucket_width = 1;
};

// A Topology's cache.
struct CostSurveys {
  explicit CostSurveys(const Topology& /*topology*/) {}

  std::mutex mutex;
  std::map<uint32_t, CostSurvey> by_column;
};

const CostSurvey& SurveyOf(const Graph& graph, const CostColumn& column, Checkpoint checkpoint) {
  // The base's will do, unless an edge that was added is no cost, or it had too few to go by.
  const Topology& own = graph.topology();
  const bool differs =
      own.backlog().has_negative[column.index] || own.info().arcs > 2 * own.base().info().arcs;
  const Topology& surveyed = differs ? own : own.base();
  auto& [mutex, surveys] = surveyed.cache<CostSurveys>();
  const std::lock_guard lock(mutex);
  return surveys.try_emplace(column.index, surveyed, column, checkpoint).first->second;
}

// By cost and then by label. Comparing them took as long as finding them, so a long list is sorted
// by each byte in which any differ. Costs that are not negative order as their bits do.
void SortReached(Array<CostSearch::Reached>& list, Array<CostSearch::Reached>& spare) {
  using Reached = CostSearch::Reached;
  constexpr size_t kFew = 64;
  if (list.size() <= kFew) {
    std::ranges::sort(list, {}, [](Reached one) { return std::pair(one.cost, one.label); });
    return;
  }
  StableSortBy(list, spare, [](Reached one) { return uint64_t{one.label}; });
  StableSortBy(list, spare, [](Reached one) { return std::bit_cast<uint64_t>(one.cost); });
}

// With no branch on the test, which reads an item's entry in `map`.
template <typename Item>
void KeepIf(Array<Item>& items, const auto& map, auto test) {
  constexpr size_t kAhead = 16;
  size_t kept = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    map.Fetch(items[std::min(i + kAhead, items.size() - 1)].vertex);
    const Item item = items[i];
    items[kept] = item;
    kept += test(item);
  }
  items.resize(kept);
}

std::string QuoteVertex(const Graph& graph, Vertex vertex) {
  return QuoteId(graph.ids().IdAt(graph.topology().PositionOf(vertex)));
}

}  // namespace

CostColumn CostColumn::Of(const Graph& graph, const std::string& name, const PathLimits& limits,
                          Checkpoint checkpoint) {
  const EdgeColumn found = FindEdgeColumn(graph, name, checkpoint);
  const ColumnKind kind = found.type->kind;
  if (kind != ColumnKind::kInt64 && kind != ColumnKind::kFloat64) {
    Fail(ErrorCode::kInvalidArgument, "the column {} is {}, and a cost is a number; name another",
         Quote(name), NameOf(kind));
  }
  CostColumn column{found.index, kind == ColumnKind::kFloat64};
  const CostSurvey& survey = SurveyOf(graph, column, checkpoint);
  column.bucket_width = survey.bucket_width;
  const auto refuse = [&](size_t i, const ListedArc& arc) {
    if (arc.value >= 0) return false;
    Fail(ErrorCode::kInvalidArgument,
         "the edge from {} to {} has {} in the column {}, and a cost must be 0 or more; leave such "
         "edges out with a condition that it is >= 0",
         QuoteVertex(graph, survey.suspects[i]), QuoteVertex(graph, arc.to),
         arc.value == kMissingCell ? "no value" : fmt::to_string(column.CostOf(arc.value)),
         Quote(name));
  };
  ArcReader(graph.topology(), limits.rules.filter, column.index, checkpoint)
      .AnyArc(survey.suspects, Side::kOut, refuse);
  return column;
}

CostSearch::CostSearch(const Graph& graph, const CostColumn& column, ArcReader& reader, bool traces)
    : graph_(graph),
      column_(column),
      reader_(reader),
      traces_(traces),
      costs_(graph.ownership().padded_vertices()),
      links_(graph.ownership().padded_vertices()) {}

void CostSearch::Start(const PathLimits& limits, double max_cost) {
  costs_.Clear();
  links_.Clear();
  for (; in_buckets_ > 0; ++bucket_) {
    in_buckets_ -= buckets_[bucket_].size();
    buckets_[bucket_].clear();
  }
  far_.clear();
  max_cost_ = max_cost;
  base_ = 0;
  bucket_ = 0;
  edges_ = 0;
  truncated_ = false;
  for (const Vertex source : limits.sources) {
    costs_[source].least = 0;
    Enqueue({0, source, 0});
  }
}

inline bool CostSearch::IsCurrent(const Waiting& one) const {
  return costs_.Find(one.vertex).least == one.cost &&
         (!traces_ || links_.Find(one.vertex).hops == one.hops);
}

inline void CostSearch::Enqueue(Waiting one) {
  const double bucket = (one.cost - base_) / column_.bucket_width;
  if (bucket < kBuckets) {
    buckets_[static_cast<size_t>(bucket)].push_back(one);
    ++in_buckets_;
  } else {
    far_.push_back(one);
    std::push_heap(far_.begin(), far_.end());
  }
}

// Moves on to the first bucket that is not empty, if there is one.
bool CostSearch::FindBucket() {
  if (in_buckets_ == 0 && !far_.empty()) {
    base_ = far_.front().cost;
    bucket_ = 0;
    while (!far_.empty() && (far_.front().cost - base_) / column_.bucket_width < kBuckets) {
      std::pop_heap(far_.begin(), far_.end());
      const Waiting nearest = far_.back();
      far_.pop_back();
      Enqueue(nearest);
    }
  }
  while (in_buckets_ > 0 && buckets_[bucket_].empty()) ++bucket_;
  return in_buckets_ > 0;
}

template <bool kTraces>
void CostSearch::Relax(const PathLimits& limits, Side side) {
  const CostColumn column = column_;
  const auto relax = [&](size_t i, const ListedArc& arc) {
    const double cost = round_[i].cost + column.CostOf(arc.value);
    const double least = costs_.Find(arc.to).least;
    if (kTraces ? cost > least : cost >= least) return false;
    const uint32_t hops = round_[i].hops + 1;
    const bool no_better = kTraces && cost == least && hops >= links_.Find(arc.to).hops;
    if (no_better || cost > max_cost_ || limits.Blocks(arc.to)) return false;
    costs_[arc.to].least = cost;
    if (kTraces)
      links_[arc.to] = {{arc.index, rows_[i], static_cast<EdgeType>(arc.type), side}, hops};
    Enqueue({cost, arc.to, hops});
    return false;
  };
  reader_.AnyArc(rows_, side, relax);
}

// The same for a search that has grown large, and keeps no paths.
void CostSearch::RelaxInBulk(const PathLimits& limits, Side side) {
  constexpr size_t kAhead = 16;
  ResizeForOverwrite(round_costs_, round_.size());
  std::ranges::transform(round_, round_costs_.begin(), &Waiting::cost);
  LeastCost* const known = costs_.by_vertex();
  const auto take = [&](std::span<const Offer> offers) {
    for (size_t i = 0; i < offers.size(); ++i) {
      Prefetch<Use::kWrite>(known + offers[std::min(i + kAhead, offers.size() - 1)].to);
      const auto [cost, to] = offers[i];
      if (cost >= known[to].least || cost > max_cost_ || limits.Blocks(to)) continue;
      known[to].least = cost;
      Enqueue({cost, to, 0});
    }
    reader_.Spend(offers.size());
  };
  const std::span<const uint64_t> degrees = limits.rules.direction == Direction::kBoth
                                                ? reader_.Degrees(rows_, DirectionOf(side))
                                                : degrees_;
  finder_.Find(graph_.topology(), limits.rules.filter.OnHost(), column_.index, column_.is_real,
               {rows_, round_costs_, degrees, side}, known, take);
}

// Expands what is in the bucket now, unless that would pass the budget.
bool CostSearch::Expand(const PathLimits& limits) {
  round_.clear();
  round_.swap(buckets_[bucket_]);
  in_buckets_ -= round_.size();
  reader_.Spend(round_.size());
  KeepIf(round_, costs_, [&](const Waiting& one) { return IsCurrent(one); });
  for (const Waiting& one : round_) known_.push_back({one.cost, one.vertex});
  limits.RemoveHubs(round_, reader_, &Waiting::vertex);
  ResizeForOverwrite(rows_, round_.size());
  std::ranges::transform(round_, rows_.begin(), &Waiting::vertex);

  degrees_ = reader_.Degrees(rows_, limits.rules.direction);
  const uint64_t edges = std::reduce(degrees_.begin(), degrees_.end());
  if (edges > limits.rules.max_edges - edges_) return false;
  edges_ += edges;
  AnySide(SidesAlong(limits.rules.direction, graph_.info().undirected), [&](Side side) {
    if (traces_) {
      Relax<true>(limits, side);
    } else if (reader_.on_host() && costs_.by_vertex() != nullptr) {
      RelaxInBulk(limits, side);
    } else {
      Relax<false>(limits, side);
    }
    return false;
  });
  return true;
}

std::span<const CostSearch::Reached> CostSearch::Next(const PathLimits& limits) {
  known_.clear();
  while (known_.empty() && !truncated_ && FindBucket()) {
    while (!truncated_ && !buckets_[bucket_].empty()) truncated_ = !Expand(limits);
    // Whatever is still waiting costs no less than the least of the last round.
    double sure = std::numeric_limits<double>::infinity();
    for (size_t i = 0; truncated_ && i < round_.size(); ++i) sure = std::min(sure, round_[i].cost);
    KeepIf(known_, costs_, [&](Reached one) {
      return (one.cost <= sure) & (costs_.Find(one.vertex).least == one.cost);
    });
  }
  for (Reached& one : known_) one.label = graph_.topology().LabelOf(one.vertex);
  SortReached(known_, spare_);
  known_.erase(std::ranges::unique(known_, {}, &Reached::vertex).begin(), known_.end());
  return known_;
}

Vertex CostSearch::ParentOf(Vertex vertex) const {
  const Vertex parent = links_.Find(vertex).edge.row;
  return parent != kNoVertex ? parent : vertex;
}

int32_t CostSearch::Trace(Vertex vertex, FoundPaths* paths) const {
  int32_t hops = 0;
  for (;; vertex = ParentOf(vertex), ++hops) {
    if (paths != nullptr) paths->vertices.push_back(vertex);
    if (ParentOf(vertex) == vertex) break;
    if (paths != nullptr) paths->edges.push_back(links_.Find(vertex).edge);
  }
  if (paths == nullptr) return hops;
  std::reverse(paths->vertices.end() - hops - 1, paths->vertices.end());
  std::reverse(paths->edges.end() - hops, paths->edges.end());
  return hops;
}

// A search from the target too would add the costs in another order, and round them otherwise.
PairFinding CostSearch::Run(const PathLimits& limits, Selected& targets, FoundPaths* paths,
                            uint64_t& edges) {
  Start(limits, std::numeric_limits<double>::max());
  std::optional<PairFinding> finding;
  while (!finding) {
    const std::span<const Reached> known = Next(limits);
    const auto is_target = [&](Reached one) { return targets.view().Holds(one.vertex); };
    if (const auto found = std::ranges::find_if(known, is_target); found != known.end()) {
      finding = {ReachStatus::kReachable, Trace(found->vertex, paths), found->cost};
    } else if (known.empty()) {
      finding = {truncated_ ? ReachStatus::kTruncated : ReachStatus::kUnreachable};
    }
  }
  edges += edges_;
  return *finding;
}

}  // namespace hopwave
