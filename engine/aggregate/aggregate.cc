// The engine's aggregations, each a chain of hops, and its samples.

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/call_timer.h"
#include "engine/engine.h"
#include "engine/names.h"
#include "engine/neighborhood.h"
#include "engine/resident_rows.h"

namespace hopwave {
namespace {

// One aggregation, checked against its graph.
class Aggregator {
 public:
  Aggregator(std::shared_ptr<Scheduler> scheduler, const Graph& graph, const Aggregation& what,
             KernelTimes times, Checkpoint checkpoint)
      : scheduler_(std::move(scheduler)),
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

  // For every vertex, in public order.
  AggregatedRows OverGraph() {
    auto frozen = features_->Freeze(UpdateLock::Role::kLongReader, checkpoint_);
    CheckRowsForWholeGraph();
    const bool in_place = scheduler_->shares_host_memory() && scheduler_->processes() == 1;
    AggregatedRows both{in_place
                            ? RowReader(OverGraphInPlace())
                            : RowReader(OverGraph(what_.hops), graph_.vertices(), checkpoint_)};
    if (what_.own_rows)
      both.own_rows.emplace(features_, graph_.vertices(), checkpoint_, std::move(frozen));
    return both;
  }

  // The neighbourhood has edges listed `depth` hops out. Each hop needs only the nodes that the
  // later ones read, and so covers one less of those.
  AggregatedRows Over(const Neighborhood& around, size_t depth) {
    HostEdges edges = ScaledEdges(around);
    const auto frozen = features_->Freeze(UpdateLock::Role::kShortReader, checkpoint_);
    features_->CheckPresent(
        what_.features,
        std::span(edges.sources).first(edges.offsets[around.NodesWithin(depth - 1)]));
    if (what_.own_rows) {
      features_->CheckPresent(what_.features,
                              around.nodes().first(around.NodesWithin(depth - what_.hops)));
    }
    std::shared_ptr<Features> result = features_;
    for (uint32_t hop = 0; hop < what_.hops; ++hop) {
      const size_t targets = around.NodesWithin(depth - 1 - hop);
      const uint64_t count = edges.offsets[targets];
      const auto sources = std::span(edges.sources).first(count);
      // The features have a row for each vertex, and the results that follow one for each node.
      if (hop == 1) {
        for (uint32_t& source : sources) source = around.NodeOf(source);
      }
      const size_t ranks = scheduler_->devices().size();
      const auto stride = static_cast<uint32_t>(CeilDiv(targets, ranks));
      edges.offsets.resize(targets + 1);
      edges.offsets.resize(stride * ranks + 1, count);
      edges.weights.resize(std::min(edges.weights.size(), count));
      result = Run(*result, targets, stride, {.edges = {edges.offsets, sources, edges.weights}});
    }
    Array<uint32_t> rows(result->shape().front());
    std::iota(rows.begin(), rows.end(), 0);
    AggregatedRows both{RowReader(result->Read(rows))};
    if (what_.own_rows) both.own_rows.emplace(features_->Read(around.nodes().first(rows.size())));
    return both;
  }

 private:
  HostEdges ScaledEdges(const Neighborhood& around) const {
    const HostEdges& listed = around.edges();
    if (!what_.gcn)
      return {listed.offsets, listed.sources, weighted_ ? listed.weights : Array<double>()};
    const GcnTerm* const terms = graph_.in_edges(scaling_).gcn.data();
    const InEdges in{listed.offsets.data(), listed.sources.data(),
                     weighted_ ? listed.weights.data() : nullptr};
    HostEdges scaled;
    for (uint32_t node = 0; node < listed.lists(); ++node) {
      ForEachGcnEdge(in, node, around.nodes()[node], terms, [&](Vertex source, double weight) {
        scaled.sources.push_back(source);
        scaled.weights.push_back(weight);
      });
      scaled.offsets.push_back(scaled.sources.size());
    }
    return scaled;
  }

  // A vertex's row is read for its out-neighbours, and perhaps for itself.
  void CheckRowsForWholeGraph() const {
    if (features_->missing_count() == 0) return;
    Array<Vertex> read = features_->Missing();
    if (!what_.gcn && !what_.own_rows) {
      ResidentRows rows(graph_);
      const std::span<const uint64_t> degrees = rows.Open(Side::kOut);
      std::erase_if(read,
                    [&](Vertex one) { return degrees[graph_.ownership().PlaceOf(one)] == 0; });
    }
    features_->CheckPresent(what_.features, read);
  }

  HopSpec WholeGraph() const {
    graph_.PrepareHops(scaling_);
    return {.whole_graph = true, .scaling = scaling_, .weighted = weighted_};
  }

  std::shared_ptr<Features> OverGraph(uint32_t hops) {
    std::shared_ptr<Features> result = features_;
    for (uint32_t hop = 0; hop < hops; ++hop) {
      result = Run(*result, graph_.ids().size(), graph_.ownership().rows(), WholeGraph());
    }
    return result;
  }

  // The ranks write the last hop straight into the result.
  Tensor OverGraphInPlace() {
    const std::shared_ptr<Features> from = OverGraph(what_.hops - 1);
    Tensor rows(from->matrix().dtype, from->shape());
    HopSpec last = WholeGraph();
    last.from = last.to = from->matrix();
    last.from_parts = from->parts();
    last.host = rows.bytes.data();
    last.host_rows = graph_.positions();
    Run(last);
    return rows;
  }

  // One hop, along the edges that `spec` names, into a new matrix.
  std::shared_ptr<Features> Run(const Features& from, size_t rows, uint32_t stride, HopSpec spec) {
    auto to =
        std::make_shared<Features>(scheduler_, from.matrix().dtype, from.ShapeOfRows(rows), stride);
    spec.from = from.matrix();
    spec.from_parts = from.parts();
    spec.to = to->matrix();
    Run(spec);
    return to;
  }

  void Run(HopSpec spec) {
    spec.reduce = what_.reduce;
    std::optional<Held<HopId, job::DropHop>> hop;
    Begin(spec, hop);
    for (uint32_t column = 0; column < spec.to.width; column += spec.slice_width) {
      job::RunHop batch{.hop = hop->id, .first_column = column, .times = times_};
      while (!scheduler_->Run(batch, checkpoint_)) batch.first_column.reset();
    }
  }

  // Chooses the widest slice that every rank has room to gather.
  void Begin(HopSpec& spec, std::optional<Held<HopId, job::DropHop>>& hop) {
    const bool gathers = scheduler_->gathers_rows();
    const uint64_t most_columns = scheduler_->tuning().slice_bytes / BytesOf(spec.to.dtype);
    spec.slice_width = gathers ? std::min<uint64_t>(spec.to.width, most_columns) : spec.to.width;
    for (;; spec.slice_width = std::bit_ceil(spec.slice_width) / 2) {
      try {
        scheduler_->Run(job::BeginHop{hop.emplace(scheduler_).id, graph_.id(), spec});
        return;
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kResourceExhausted || !gathers || spec.slice_width == 1)
          throw;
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

void CheckFanouts(const SampleQuery& query) {
  if (query.fanouts.size() > kMaxHops) {
    Fail(ErrorCode::kInvalidArgument, "there are {} fan-outs, and the limit is {}",
         query.fanouts.size(), kMaxHops);
  }
  for (const int64_t fanout : query.fanouts) {
    if (fanout < -1)
      Fail(ErrorCode::kInvalidArgument, "a fan-out is {}; give a count, or -1 for every edge",
           fanout);
  }
  if (query.aggregation && query.aggregation->hops > query.fanouts.size()) {
    Fail(ErrorCode::kInvalidArgument,
         "an aggregation of {} hops needs as many fan-outs, and there are {}",
         query.aggregation->hops, query.fanouts.size());
  }
}

void Export(const Graph& graph, const Neighborhood& around, SampleResult& result) {
  const std::span<const uint32_t> positions = graph.positions();
  result.nodes.reserve(around.nodes().size());
  for (const Vertex vertex : around.nodes()) {
    result.nodes.push_back(graph.ids().LabelAt(Position{positions[vertex]}));
  }

  const HostEdges& edges = around.edges();
  const Shape shape{static_cast<int64_t>(edges.sources.size())};
  result.row = Tensor(DType::kInt64, shape);
  result.col = Tensor(DType::kInt64, shape);
  std::ranges::transform(edges.sources, result.row.As<int64_t>().begin(),
                         [&](Vertex source) { return around.NodeOf(source); });
  int64_t* const col = result.col.As<int64_t>().data();
  for (uint32_t node = 0; node < edges.lists(); ++node) {
    std::fill(col + edges.offsets[node], col + edges.offsets[node + 1], node);
  }
  if (graph.info().weighted) {
    std::ranges::copy(edges.weights,
                      result.weights.emplace(DType::kFloat64, shape).As<double>().begin());
  }
}

}  // namespace

AggregateResult Engine::Aggregate(const Graph& graph, const AggregateQuery& query,
                                  Checkpoint checkpoint) {
  CallTimer timer(*scheduler_);
  Aggregator aggregator(scheduler_, graph, query.aggregation, timer.kernels(), checkpoint);
  AggregateResult result;
  if (!query.store_as.empty()) {
    CheckName(query.store_as, "features");
    if (query.vertices || query.aggregation.own_rows) {
      Fail(ErrorCode::kInvalidArgument,
           "a stored result is for every vertex, and takes neither vertices nor own_rows");
    }
    result.stored = catalog_.PutFeatures(graph, query.store_as, aggregator.Keep(), checkpoint).item;
  } else if (query.vertices) {
    Neighborhood around(graph, *query.vertices, aggregator.weighted());
    for (uint32_t hop = 0; hop < query.aggregation.hops; ++hop, checkpoint()) {
      if (hop > 0) around.AddSources();
      around.ListEdges(*scheduler_, UINT64_MAX, /*seed=*/0, timer.kernels());
    }
    result.aggregated = aggregator.Over(around, query.aggregation.hops);
  } else {
    result.aggregated = aggregator.OverGraph();
  }
  result.timing = timer.Read();
  return result;
}

SampleResult Engine::Sample(const Graph& graph, const SampleQuery& query, Checkpoint checkpoint) {
  CallTimer timer(*scheduler_);
  CheckFanouts(query);
  std::optional<Aggregator> aggregator;
  if (query.aggregation) {
    aggregator.emplace(scheduler_, graph, *query.aggregation, timer.kernels(), checkpoint);
  }

  SampleResult result{.node_counts = {query.seeds.size()}};
  Neighborhood around(graph, query.seeds, graph.info().weighted);
  for (const int64_t fanout : query.fanouts) {
    checkpoint();
    const size_t nodes = around.nodes().size();
    const size_t edges = around.edges().sources.size();
    around.ListEdges(*scheduler_, static_cast<uint64_t>(fanout), query.seed, timer.kernels());
    around.AddSources();
    result.node_counts.push_back(around.nodes().size() - nodes);
    result.edge_counts.push_back(around.edges().sources.size() - edges);
  }
  Export(graph, around, result);
  if (aggregator) result.aggregated = aggregator->Over(around, query.fanouts.size());
  result.timing = timer.Read();
  return result;
}

}  // namespace hopwave
