// Stored features, aggregations and samples, on every kind of device.

#include <gmock/gmock.h>

#include <atomic>
#include <map>
#include <numeric>
#include <thread>

#include "tests/engine/setups.h"
#include "tests/engine/tensor_reference.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;
using IdList = std::vector<uint32_t>;

// A graph with the features "x".
class Featured {
 public:
  Featured(Engine& engine, const TestGraph& plain, const Tensor& x)
      : graph(engine.Load("test", plain.ToEdgeList())), engine_(engine) {
    graph = PutFeatures(engine, *graph, "x", x.view());
  }
  Featured(Engine& engine, const TestGraph& plain, const Numbers& x)
      : Featured(engine, plain, MakeTensor(DType::kFloat32, x)) {}

  Array<Vertex> Find(const IdList& ids) const {
    Array<Vertex> vertices;
    graph->Find(std::span<const uint32_t>(ids), vertices);
    return vertices;
  }

  AggregatedRows Run(Aggregation what, const std::optional<IdList>& ids = {}) const {
    what.features = "x";
    const Array<Vertex> vertices = Find(ids.value_or(IdList()));
    AggregateQuery query{what};
    if (ids) query.vertices = vertices;
    return hopwave::Aggregate(engine_.catalog(), *graph, query).aggregated;
  }

  Numbers Aggregate(const Aggregation& what, const std::optional<IdList>& ids = {}) const {
    return NumbersOf(*Run(what, ids).rows);
  }

  InferenceResult Sample(const IdList& seeds, const std::vector<int64_t>& fanouts,
                         uint64_t seed = 0, const std::optional<Aggregation>& what = {}) const {
    return SampleAndAggregate(*graph, {{Find(seeds), fanouts, seed}, what});
  }

  Numbers Read(const std::string& name) const {
    return NumbersOf(engine_.catalog()
                         .Find("test")
                         ->features()
                         .Find(name)
                         ->Read(graph->topology().vertices())
                         .view());
  }

  std::shared_ptr<const Graph> graph;

 private:
  Engine& engine_;
};

// Every leaf has an edge to 0.
TestGraph Funnel(uint32_t leaves) {
  TestGraph graph{.vertices = leaves + 1};
  for (uint32_t leaf = 1; leaf <= leaves; ++leaf) graph.edges.push_back({leaf, 0});
  return graph;
}

// With loops, repeats, a hub whose row is several pieces long and, for odd seeds, weights.
TestGraph Tangle(uint64_t seed) {
  TestGraph graph = RandomGraph(3 * seed, /*undirected=*/seed % 4 >= 2);
  Random random(seed);
  for (int i = 0; i < 1200; ++i) graph.edges.push_back({random.Below(graph.vertices), 1});
  for (size_t i = 0; seed % 2 == 1 && i < graph.edges.size(); ++i) {
    graph.weights.push_back(random.Below(8) / 16.0);
  }
  return graph;
}

Numbers RandomNumbers(Random& random, size_t count) {
  Numbers numbers(count);
  for (double& number : numbers) number = random.Below(200) / 8.0 - 15;
  return numbers;
}

template <typename Rows>
Numbers RowsOf(const Numbers& matrix, size_t width, const Rows& rows) {
  Numbers chosen;
  for (const size_t row : rows)
    chosen.insert(chosen.end(), &matrix[row * width], &matrix[row * width] + width);
  return chosen;
}

// By vertex, as the reference has them.
std::vector<WeightedEdge> EdgesOf(const InferenceResult& sample) {
  const Numbers row = NumbersOf(sample.row->view());
  const Numbers col = NumbersOf(sample.col->view());
  const Numbers weights =
      sample.weights ? NumbersOf(sample.weights->view()) : Numbers(row.size(), 1);
  std::vector<WeightedEdge> edges(row.size());
  for (size_t i = 0; i < row.size(); ++i) {
    edges[i] = {sample.storage.labels.at(static_cast<size_t>(row[i])),
                sample.storage.labels.at(static_cast<size_t>(col[i])), weights[i]};
  }
  return edges;
}

class AggregateTest : public ::testing::TestWithParam<std::string> {
 protected:
  // Small graphs take several batches.
  Engine engine = OpenEngine(GetParam(), {.edges_per_job = 700, .slice_bytes = 16});
};

TEST_P(AggregateTest, TinyGraphsHaveTheirKnownAnswers) {
  EXPECT_THAT(Featured(engine, Chain(3), {1, 2, 4}).Aggregate({.gcn = true}),
              Pointwise(DoubleNear(1e-4), Numbers{1, 1.7071, 3}));
  EXPECT_THAT(
      Featured(engine, {3, Chain(3).edges, true}, {1, 2, 4}).Aggregate({.gcn = true}, IdList{0}),
      ElementsAre(DoubleNear(1.3165, 1e-4)));
  EXPECT_THAT(Featured(engine, {2, {}}, {1, 2}).Aggregate({.reduce = Reduce::kMean}),
              ElementsAre(0, 0));
  EXPECT_THAT(Featured(engine, Chain(2), {-5, 9}).Aggregate({.reduce = Reduce::kMax}),
              ElementsAre(0, -5));
  EXPECT_THAT(Featured(engine, Chain(2), {1, 2}).Aggregate({.hops = 2}, IdList{}), ElementsAre());
  EXPECT_THAT(Featured(engine, {0, {}}, Numbers()).Aggregate({}), ElementsAre());
}

TEST_P(AggregateTest, AWeightStaysWithItsEdgeThroughALoad) {
  const auto sums = [&](const LoadOptions& options, bool skew = false) {
    EdgeList edges = TestGraph{2, {{0, 1}, {1, 0}, {0, 1}}, false, {2, 30, 400}}.ToEdgeList();
    edges.skew = skew;
    auto graph = engine.Load("test", std::move(edges), options);
    graph = PutFeatures(engine, *graph, "x", MakeTensor(DType::kFloat32, {1, 1}).view());
    return NumbersOf(*hopwave::Aggregate(engine.catalog(), *graph, {{"x"}}).aggregated.rows);
  };
  EXPECT_THAT(sums({}), ElementsAre(30, 402));
  EXPECT_THAT(sums({.deduplicate = true}), ElementsAre(30, 2));
  EXPECT_THAT(sums({.undirected = true}), ElementsAre(432, 432));
  EXPECT_THAT(sums({.undirected = true, .deduplicate = true}), ElementsAre(2, 2));
  EXPECT_THAT(sums({.undirected = true}, /*skew=*/true), ElementsAre(-372, 372));
}

TEST_P(AggregateTest, EveryDTypeAggregates) {
  for (const DType dtype : kDTypes) {
    const Featured funnel(engine, Funnel(4), MakeTensor(dtype, {0, -8, 2, -1, -5}));
    EXPECT_THAT(funnel.Aggregate({.reduce = Reduce::kMean}), ElementsAre(-3, 0, 0, 0, 0));
    EXPECT_THAT(funnel.Aggregate({.reduce = Reduce::kMin}, IdList{0}), ElementsAre(-8));
  }
  // Partial sums cross between ranks as float32.
  const Featured half(engine, Funnel(2000), MakeTensor(DType::kFloat16, Numbers(2001, 1000)));
  EXPECT_THAT(half.Aggregate({.reduce = Reduce::kMean}, IdList{0}), ElementsAre(1000));
}

TEST_P(AggregateTest, WhatHasNoAnswerIsRefused) {
  const TestGraph negative{.vertices = 2, .edges = {{0, 1}}, .weights = {-3}};
  const Featured graph(engine, negative, {1, 2});
  EXPECT_THAT([&] { graph.Aggregate({.gcn = true}); },
              Raises(ErrorCode::kInvalidArgument, "vertex 1"));
  EXPECT_THAT([&] { graph.Aggregate({.reduce = Reduce::kMul}); },
              Raises(ErrorCode::kInvalidArgument, "min or max"));
  EXPECT_THAT([&] { graph.Aggregate({.hops = 65}); }, Raises(ErrorCode::kInvalidArgument, "65"));
  EXPECT_THAT([&] { graph.Sample({0}, {-2}); }, Raises(ErrorCode::kInvalidArgument, "-2"));
  EXPECT_THAT([&] { graph.Sample({0}, {1}, 0, Aggregation{.hops = 2}); },
              Raises(ErrorCode::kInvalidArgument, "fan-outs"));
  EXPECT_THAT([&] { graph.Read("y"); }, Raises(ErrorCode::kNotFound, "\"y\""));
  EXPECT_THAT([&] { Featured(engine, Chain(3), {1, 2}); },
              Raises(ErrorCode::kInvalidArgument, "3 vertices"));
  EXPECT_THAT([&] { Featured(engine, negative, MakeTensor(DType::kInt32, {1, 2})).Aggregate({}); },
              Raises(ErrorCode::kInvalidArgument, "floats"));
  EXPECT_THAT(graph.Aggregate({}), ElementsAre(0, -3));
}

TEST_P(AggregateTest, RandomGraphsAgreeWithTheReference) {
  for (uint64_t seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const TestGraph plain = Tangle(seed);
    const int64_t width = 1 + random.Below(4);
    const Numbers x = RandomNumbers(random, plain.vertices * width);
    const Featured graph(engine, plain, MakeTensor(DType::kFloat64, x, {{plain.vertices, width}}));
    const Reduce reduces[] = {Reduce::kSum, Reduce::kMean, Reduce::kMin, Reduce::kMax};
    const Aggregation what{
        "x", reduces[random.Below(4)], seed / 4 % 2 == 1, 1 + random.Below(3), seed % 3 == 0, true};

    std::vector<WeightedEdge> arcs = ArcsOf(plain);
    for (WeightedEdge& arc : arcs) arc.weight = what.ignore_weights ? 1 : arc.weight;
    if (what.gcn) arcs = GcnNormalized(arcs, plain.vertices);
    Numbers right = x;
    for (uint32_t hop = 0; hop < what.hops; ++hop)
      right = AggregateOnce(arcs, right, width, what.reduce);
    EXPECT_THAT(graph.Aggregate(what), Pointwise(DoubleNear(1e-7), right));

    const IdList ids = {1, 0, random.Below(plain.vertices), 1, plain.vertices - 1};
    const AggregatedRows chosen = graph.Run(what, ids);
    EXPECT_THAT(NumbersOf(*chosen.rows), Pointwise(DoubleNear(1e-7), RowsOf(right, width, ids)));
    EXPECT_EQ(NumbersOf(*chosen.own_rows), RowsOf(x, width, ids));
  }
}

TEST_P(AggregateTest, RowsAreUpdatedAndResultsKept) {
  const Featured chain(engine, Chain(4), {1, 2, 3, 4});
  const auto x = chain.graph->features().Find("x");
  x->Update(chain.Find({2, 0, 2}), MakeTensor(DType::kFloat32, {7, 8, 9}).view());
  EXPECT_THAT([&] { x->Update(chain.Find({1}), MakeTensor(DType::kFloat64, {7}).view()); },
              Raises(ErrorCode::kInvalidArgument, "float64"));
  EXPECT_THAT([&] { x->Update(chain.Find({1}), MakeTensor(DType::kFloat32, {7, 8}).view()); },
              Raises(ErrorCode::kInvalidArgument, "2 rows"));
  EXPECT_THAT(chain.Read("x"), ElementsAre(8, 2, 9, 4));

  hopwave::Aggregate(engine.catalog(), *chain.graph, {.aggregation = {"x"}, .store_as = "y"});
  hopwave::Aggregate(engine.catalog(), *engine.catalog().Find("test"),
                     {.aggregation = {"y"}, .store_as = "x"});
  EXPECT_THAT(chain.Read("y"), ElementsAre(0, 8, 2, 9));
  EXPECT_THAT(chain.Read("x"), ElementsAre(0, 0, 8, 2));
}

TEST_P(AggregateTest, AnAggregationSeesAllOfAnUpdateOrNone) {
  const Featured chain(engine, Chain(1500), Numbers(1500, 0));
  const std::jthread writer([&] {
    for (int round = 1; round <= 6; ++round) {
      chain.graph->features().Find("x")->Update(
          chain.graph->topology().vertices(),
          MakeTensor(DType::kFloat32, Numbers(1500, round)).view());
    }
  });
  for (int round = 0; round < 3; ++round) {
    const Numbers y = chain.Aggregate({});
    EXPECT_EQ(std::ranges::count(y.begin() + 1, y.end(), y.back()), 1499);
  }
}

TEST_P(AggregateTest, AWaitingUpdateLetsShortQueriesPassAndCanBeGivenUp) {
  const Featured chain(engine, Chain(2), {1, 2});
  const auto x = chain.graph->features().Find("x");
  {
    const auto long_query = x->Freeze(UpdateLock::Role::kLongReader, NeverStop);
    std::atomic<bool> waiting = false;
    std::atomic<bool> give_up = false;
    const std::jthread updater([&] {
      const auto checkpoint = [&] {
        waiting = true;
        waiting.notify_one();
        if (give_up) throw Error(ErrorCode::kCancelled, "gave up");
      };
      EXPECT_THAT(
          [&] { x->Update(chain.Find({0}), MakeTensor(DType::kFloat32, {9}).view(), checkpoint); },
          Raises(ErrorCode::kCancelled, "gave up"));
    });
    waiting.wait(false);
    EXPECT_THAT(chain.Aggregate({}, IdList{1}), ElementsAre(1));
    give_up = true;
  }
  EXPECT_THAT(chain.Aggregate({}), ElementsAre(0, 1));
}

TEST_P(AggregateTest, ASampleHasRealEdgesAndIsTheSameOnOneCpuRank) {
  Engine lone = OpenEngine("cpu");
  for (uint64_t seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const TestGraph plain = Tangle(seed);
    const Numbers x = RandomNumbers(random, plain.vertices);
    const std::vector<int64_t> fanouts = {seed < 2 ? 200 : 2, 3};
    const Aggregation what{.features = "x", .hops = 1 + static_cast<uint32_t>(seed % 2)};
    const InferenceResult sample = Featured(engine, plain, x).Sample({1, 0}, fanouts, seed, what);
    std::vector<WeightedEdge> edges = EdgesOf(sample);
    EXPECT_EQ(edges, EdgesOf(Featured(lone, plain, x).Sample({1, 0}, fanouts, seed)));

    Numbers right = AggregateOnce(edges, x, 1, Reduce::kSum);
    if (what.hops == 2) right = AggregateOnce(edges, right, 1, Reduce::kSum);
    const size_t expanded = 2 + sample.node_counts.at(1);
    const auto nodes = std::span(sample.storage.labels).first(what.hops == 2 ? 2 : expanded);
    EXPECT_THAT(NumbersOf(*sample.aggregated.rows),
                Pointwise(DoubleNear(0.1), RowsOf(right, 1, nodes)));

    std::vector<WeightedEdge> arcs = ArcsOf(plain);
    for (size_t node = 0; node < expanded; ++node) {
      const auto into = [&](const auto& all) {
        return std::ranges::count(all, sample.storage.labels[node], &WeightedEdge::to);
      };
      EXPECT_EQ(into(edges), std::min(into(arcs), fanouts[node < 2 ? 0 : 1]));
    }
    std::ranges::sort(arcs);
    std::ranges::sort(edges);
    EXPECT_TRUE(std::ranges::includes(arcs, edges));
  }
}

TEST(Sampling, EverySetOfEdgesIsAsLikely) {
  // The second takes the other algorithm, and is told by the edges that it leaves out.
  for (const auto& [degree, count] : {std::pair{10U, 2U}, {20U, 18U}}) {
    const int sets = static_cast<int>(degree * (degree - 1) / 2);
    std::map<IdList, int> seen;
    for (int draw = 0; draw < 400 * sets; ++draw) {
      IdList chosen(count);
      ChooseEdges(draw / 100, draw % 100, degree, count, chosen.data());
      std::ranges::sort(chosen);
      ++seen[chosen];
    }
    EXPECT_EQ(seen.size(), sets);
    for (const auto& [chosen, times] : seen) EXPECT_NEAR(times, 400, 90);
  }
}

INSTANTIATE_TEST_SUITE_P(On, AggregateTest, ::testing::ValuesIn(DevicesUnderTest()),
                         [](const auto& test) { return AsTestName(test.param); });

}  // namespace
}  // namespace hopwave::testing
