#include "engine/aggregate/aggregate.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <numeric>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/aggregate/pass_jobs.h"
#include "engine/aggregate/scaled_edges.h"
#include "engine/catalog/catalog.h"
#include "engine/resident/resident_rows.h"
#include "graph/names.h"

namespace hopwave {
namespace {

// A Topology's cache: the ranks' parts of its InEdgeIndex, for each scaling that has been used.
class WholeGraphIndexes {
 public:
  explicit WholeGraphIndexes(const Topology& topology) : held_(topology.shared_scheduler()) {}

  Handle<RankIndexes> With(const Graph& graph, Scaling scaling) {
    const InEdgeIndex& index = InEdgesOf(graph, scaling);
    const std::lock_guard lock(mutex_);
    if (scalings_.contains(scaling)) return held_.handle();
    held_.scheduler()->Run(AddIndex{held_.handle(),
                                    graph.topology().shards(),
                                    scaling,
                                    {.offsets = index.offsets, .gcn = index.gcn}});
    scalings_.insert(scaling);
    return held_.handle();
  }

 private:
  Held<RankIndexes> held_;
  std::mutex mutex_;
  std::set<Scaling> scalings_;
};

// One aggregation, checked against its graph. It is a chain of passes, one for each hop.
class Aggregator {
 public:
  Aggregator(const Graph& graph, const Aggregation& what, KernelTimes times, Checkpoint checkpoint)
      : scheduler_(graph.topology().shared_scheduler()),
        graph_(graph),
        what_(what),
        times_(times),
        checkpoint_(checkpoint),
        features_(graph.features().Find(what.features)),
        weighted_(graph.info().weighted && !what.ignore_weights),
        scaling_(!what.gcn   ? Scaling::kPlain
                 : weighted_ ? Scaling::kGcn
                             : Scaling::kGcnUnweighted) {
    if (what.reduce == Reduce::kMul || what.reduce == Reduce::kAssign) {
      Fail(ErrorCode::kInvalidArgument, "an aggregation's reduce must be sum, mean, min or max");
    }
    if (what.hops < 1 || what.hops > kMaxHops) {
      Fail(ErrorCode::kInvalidArgument, "hops is {}, but must be from 1 to {}", what.hops,
           kMaxHops);
    }
    if (IsInteger(features_->matrix().dtype) && (weighted_ || what.gcn)) {
      Fail(ErrorCode::kInvalidArgument,
           "the features {} are {}, which cannot be scaled; store them as floats{}",
           Quote(what.features), NameOf(features_->matrix().dtype),
           what.gcn ? "" : ", or ignore the graph's weights");
    }
  }

  bool weighted() const { return weighted_; }

  // For every vertex, left on the ranks.
  std::shared_ptr<Features> Keep() {
    const auto frozen = features_->Freeze(UpdateLock::Role::kLongReader, checkpoint_);
    CheckRowsForWholeGraph();
    return OverGraph(what_.hops);
  }

  std::shared_ptr<Features> Keep(const Tensor& in_public_order) const {
    auto kept = std::make_shared<Features>(graph_.topology(), in_public_order.dtype,
                                           in_public_order.shape, checkpoint_);
    kept->Fill(graph_.topology().vertices(), in_public_order.view(), checkpoint_);
    return kept;
  }

  // For every vertex, in public order.
  AggregatedRows OverGraph() {
    auto frozen = features_->Freeze(UpdateLock::Role::kLongReader, checkpoint_);
    CheckRowsForWholeGraph();
    const bool in_place = scheduler_->shares_host_memory() && scheduler_->processes() == 1;
    AggregatedRows both{in_place ? RowReader(OverGraphInPlace())
                                 : RowReader(OverGraph(what_.hops), graph_.topology().vertices(),
                                             checkpoint_, what_.room)};
    if (what_.own_rows)
      both.own_rows.emplace(features_, graph_.topology().vertices(), checkpoint_, what_.room,
                            std::move(frozen));
    return both;
  }

  // The neighbourhood has edges listed `depth` hops out. Each hop needs only the nodes that the
  // later ones read, and so covers one less of those.
  AggregatedRows Over(const Neighborhood& around, size_t depth) {
    const Guests& guests = around.guests();
    ScaledEdges edges(around, scaling_, weighted_, checkpoint_);
    const auto frozen = features_->Freeze(UpdateLock::Role::kShortReader, checkpoint_);
    std::shared_ptr<Features> result = FirstRows(
        guests, std::span(edges.sources).first(edges.offsets[around.NodesWithin(depth - 1)]));
    for (uint32_t hop = 0; hop < what_.hops; ++hop) {
      const size_t targets = around.NodesWithin(depth - 1 - hop);
      const uint64_t count = edges.offsets[targets];
      // The features have a row for each vertex, and the results that follow one for each node.
      const auto sources = std::span(hop == 0 ? edges.sources : edges.source_nodes).first(count);
      const size_t ranks = scheduler_->devices().size();
      const auto stride = static_cast<uint32_t>(CeilDiv(targets, ranks));
      edges.offsets.resize(targets + 1);
      edges.offsets.resize(stride * ranks + 1, count);
      edges.weights.resize(std::min(edges.weights.size(), count));
      result = Run(*result, targets, stride, {.edges = {edges.offsets, sources, edges.weights}});
    }
    Array<uint32_t> rows(around.NodesWithin(depth - what_.hops));
    std::iota(rows.begin(), rows.end(), 0);
    AggregatedRows both{RowReader(result->Read(rows, checkpoint_, what_.room))};
    if (what_.own_rows) {
      Tensor own(features_->matrix().dtype, features_->ShapeOfRows(rows.size()), what_.room);
      guests.ReadRows(what_.features, around.nodes().first(rows.size()), own.bytes, checkpoint_);
      both.own_rows.emplace(std::move(own));
    }
    return both;
  }

 private:
  // A matrix that has the rows of `sources`. If guests change any, it is a new one, and the sources
  // become its rows.
  std::shared_ptr<Features> FirstRows(const Guests& guests, std::span<Vertex> sources) const {
    if (!guests.Changes(what_.features) || sources.empty()) {
      features_->CheckPresent(what_.features, sources);
      return features_;
    }
    Array<Vertex> distinct(sources.begin(), sources.end());
    SortDistinct(distinct);
    for (Vertex& source : sources)
      source = std::ranges::lower_bound(distinct, source) - distinct.begin();
    Tensor rows(features_->matrix().dtype, features_->ShapeOfRows(distinct.size()));
    guests.ReadRows(what_.features, distinct, rows.bytes, checkpoint_);
    auto matrix = std::make_shared<Features>(
        scheduler_, rows.dtype, rows.shape, CeilDiv(distinct.size(), scheduler_->devices().size()));
    std::iota(distinct.begin(), distinct.end(), 0);
    matrix->Fill(distinct, rows.view(), checkpoint_);
    return matrix;
  }

  // A vertex's row is read for its out-neighbours, and perhaps for itself.
  void CheckRowsForWholeGraph() const {
    if (features_->missing_count() == 0) return;
    Array<Vertex> read = features_->Missing(graph_.topology());
    if (!what_.gcn && !what_.own_rows) {
      ResidentRows rows(graph_.topology());
      const std::span<const uint64_t> degrees = rows.Open(Side::kOut);
      std::erase_if(
          read, [&](Vertex one) { return degrees[IndexOf(graph_.ownership().PlaceOf(one))] == 0; });
    }
    features_->CheckPresent(what_.features, read);
  }

  PassSpec WholeGraph() const {
    return {.whole_graph = true, .scaling = scaling_, .weighted = weighted_};
  }

  std::shared_ptr<Features> OverGraph(uint32_t hops) {
    std::shared_ptr<Features> result = features_;
    for (uint32_t hop = 0; hop < hops; ++hop) {
      result = Run(*result, graph_.ownership().vertices(), graph_.ownership().rows(), WholeGraph());
    }
    return result;
  }

  // The ranks write the last hop straight into the result.
  Tensor OverGraphInPlace() {
    const std::shared_ptr<Features> from = OverGraph(what_.hops - 1);
    Tensor rows(from->matrix().dtype, from->ShapeOfRows(graph_.info().vertices), what_.room);
    PassSpec last = WholeGraph();
    last.host = rows.bytes.data();
    last.host_rows = graph_.topology().public_indexes();
    Run(*from, *from, last);
    return rows;
  }

  // One hop, along the edges that `spec` names, into a new matrix.
  std::shared_ptr<Features> Run(const Features& from, size_t rows, uint32_t stride, PassSpec spec) {
    auto to =
        std::make_shared<Features>(scheduler_, from.matrix().dtype, from.ShapeOfRows(rows), stride);
    Run(from, *to, spec);
    return to;
  }

  void Run(const Features& from, const Features& to, PassSpec spec) {
    spec.from = from.matrix();
    spec.from_parts = from.parts();
    spec.to = to.matrix();
    spec.reduce = what_.reduce;
    BeginPass begin{.shards = graph_.topology().shards(),
                    .from = from.handle(),
                    .to = to.handle(),
                    .spec = spec};
    if (spec.whole_graph) {
      begin.indexes = graph_.topology().cache<WholeGraphIndexes>().With(graph_, scaling_);
    }
    std::optional<Held<Pass>> pass;
    BeginWidest(begin, pass);
    for (uint32_t column = 0; column < spec.to.width; column += begin.spec.slice_width) {
      scheduler_->Run(RunPass{pass->handle(), column, times_}, checkpoint_);
    }
  }

  // Chooses the widest slice that every rank has room to gather.
  void BeginWidest(BeginPass& begin, std::optional<Held<Pass>>& pass) {
    const Matrix& matrix = begin.spec.to;
    const bool gathers = scheduler_->gathers_rows();
    const uint64_t most_columns = scheduler_->tuning().slice_bytes / BytesOf(matrix.dtype);
    uint32_t& width = begin.spec.slice_width;
    width = gathers ? std::min<uint64_t>(matrix.width, most_columns) : matrix.width;
    for (;; width = std::bit_ceil(width) / 2) {
      try {
        begin.pass = pass.emplace(scheduler_).handle();
        return scheduler_->Run(begin);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kResourceExhausted || !gathers || width == 1) throw;
      }
    }
  }

  std::shared_ptr<Scheduler> scheduler_;
  const Graph& graph_;
  const Aggregation& what_;
  KernelTimes times_;
  Checkpoint checkpoint_;
  std::shared_ptr<Features> features_;
  bool weighted_;
  Scaling scaling_;
};

}  // namespace

AggregateResult Aggregate(Catalog& catalog, const Guests& guests, const AggregateQuery& query,
                          Checkpoint checkpoint) {
  const Graph& graph = guests.graph();
  CallTimer timer(graph.scheduler());
  Aggregator aggregator(graph, query.aggregation, timer.kernels(), checkpoint);
  FilterCompiler compiler;
  DrawRules rules = RulesFor(graph, query.filter, compiler, checkpoint);
  rules.lists_weights = aggregator.weighted();
  const auto around = [&](std::span<const Vertex> vertices) {
    Neighborhood listed(guests, rules, vertices, checkpoint);
    for (uint32_t hop = 0; hop < query.aggregation.hops; ++hop) {
      if (hop > 0) listed.AddSources();
      listed.ListEdges({}, timer.kernels());
    }
    return aggregator.Over(listed, query.aggregation.hops);
  };

  AggregateResult result;
  const bool as_stored = !rules.filters() && guests.empty();
  if (!query.store_as.empty()) {
    CheckName(query.store_as, "features");
    if (query.vertices || query.aggregation.own_rows || !guests.empty()) {
      Fail(ErrorCode::kInvalidArgument,
           "a stored result is for every vertex, and takes neither vertices nor own_rows, nor new "
           "edges or rows");
    }
    auto kept = as_stored ? aggregator.Keep()
                          : aggregator.Keep(*around(guests.AllVertices()).rows->whole());
    result.stored = catalog.PutFeatures(graph, query.store_as, std::move(kept), checkpoint).item;
  } else if (query.vertices) {
    result.aggregated = around(*query.vertices);
  } else {
    result.aggregated = as_stored ? aggregator.OverGraph() : around(guests.AllVertices());
  }
  result.timing = timer.Read();
  return result;
}

void CheckAggregation(const Graph& graph, const Aggregation& what) {
  const Aggregator checked(graph, what, {}, NeverStop);
}

AggregatedRows AggregateOver(const Aggregation& what, const Neighborhood& around, size_t depth,
                             KernelTimes times, Checkpoint checkpoint) {
  return Aggregator(around.guests().graph(), what, times, checkpoint).Over(around, depth);
}

}  // namespace hopwave
