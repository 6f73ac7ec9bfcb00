// Tensors, weights and stored features, through the client library and a real server.
#include <cmath>
#include <optional>

#include "tests/service/fixtures.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using client::Shape;
using client::View;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;
using enum client::Reduce;
using enum ErrorCode;

using Doubles = std::vector<double>;

template <typename T = float>
std::vector<T> Values(const client::Tensor& tensor) {
  return {tensor.values<T>().begin(), tensor.values<T>().end()};
}

// value(0), value(1) and so on.
template <typename T>
std::vector<T> Tabulate(int64_t count, auto value) {
  std::vector<T> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = static_cast<T>(value(i));
  return values;
}

class Tensors : public OnEachBackEnd {
 protected:
  Floats Aggregate(const client::Aggregation& aggregation) {
    return Values(client_.Aggregate("g", {aggregation}).rows);
  }
};
ON_EACH_BACK_END(Tensors);

TEST_P(Tensors, ScatterAddSumsRowsOfAnyLayout) {
  const Int64s index = {0, 1, 0};
  const auto result = client_.ScatterAdd(View(Floats{1, 2, 3, 4, 5, 6}, {3, 2}), View(index));
  EXPECT_EQ(result.out.shape, (Shape{2, 2}));
  EXPECT_THAT(Values(result.out), ElementsAre(6, 8, 3, 4));
  EXPECT_GT(result.timing.elapsed_ms, 0);
  EXPECT_LE(result.timing.kernel_ms, result.timing.elapsed_ms);
  EXPECT_THAT([&] { result.out.values<int32_t>(); }, Raises(kInvalidArgument, "holds float32"));

  const Int64s columns = {1, 3, 5, 2, 4, 6};
  EXPECT_THAT(
      Values<int64_t>(client_.ScatterAdd(View(columns, {3, 2}, {1, 3}), View(index), 3).out),
      ElementsAre(6, 8, 3, 4, 0, 0));
  EXPECT_EQ(client_.ScatterAdd(View(Doubles{}, {0, 5}), View(Int64s{})).out.shape, (Shape{0, 5}));
}

TEST_P(Tensors, ScatterTakesEveryOption) {
  const Floats src = {-3, -1, 4};
  const std::vector<int32_t> index = {0, 0, 2};
  const auto scatter = [&](const client::ScatterOptions& options) {
    return client_.Scatter(View(src), View(index), options);
  };
  EXPECT_THAT(Values(scatter({.reduce = kMean}).out), ElementsAre(-2, 0, 4));
  EXPECT_THAT(Values(scatter({.reduce = kMul}).out), ElementsAre(3, 1, 4));
  EXPECT_THAT(Values(scatter({.reduce = kMin}).out), ElementsAre(-3, 0, 4));
  const auto greatest = scatter({.dim_size = 4, .reduce = kMax, .return_arg = true});
  EXPECT_THAT(Values(greatest.out), ElementsAre(-1, 0, 4, 0));
  EXPECT_THAT(Values<int64_t>(greatest.arg), ElementsAre(1, 3, 2, 3));
  EXPECT_THAT(Values(scatter({.weight = View(Floats{1, 10}, {2, 1})}).out),
              ElementsAre(-4, 0, 4, -40, 0, 40));
}

TEST_P(Tensors, ScatterReduceAndGatherFollowPyTorch) {
  const auto reduce = [&](const client::TensorView& src, client::ScatterReduceOptions options) {
    return client_.ScatterReduce(View(Floats{10, 7}), 0, View(Int64s{0, 0}), src, options).out;
  };
  const Floats src = {2, 4};
  EXPECT_THAT(Values(reduce(View(src), {})), ElementsAre(16, 7));
  EXPECT_THAT(Values(reduce(View(src), {kMean, false})), ElementsAre(3, 7));
  const client::Tensor assigned = reduce(View(Floats{9}, {}), {kAssign});
  EXPECT_THAT(Values(client_.Gather(assigned, -1, View(Int64s{1, 0, 1})).out),
              ElementsAre(7, 9, 7));
}

TEST_P(Tensors, EachHalfTypeIsAddedAsItself) {
  const auto twice = [&]<typename Half>(Half one) {
    const auto sum = client_.Scatter(View(std::vector{one, one}), View(Int64s{0, 0}));
    return Values<Half>(sum.out);
  };
  EXPECT_THAT(twice(client::Float16{0x3c00}), ElementsAre(client::Float16{0x4000}));
  EXPECT_THAT(twice(client::BFloat16{0x3f80}), ElementsAre(client::BFloat16{0x4000}));
}

// Past the limits of one message: 16 MiB at the server, and 4 MiB at the client.
TEST_P(Tensors, ManyMegabytesTravelBothWays) {
  constexpr int64_t kSize = 1'200'001;
  constexpr int64_t kOutputs = 700'000;
  const auto src = Tabulate<double>(kSize, [](int64_t e) { return e; });
  const auto index = Tabulate<int64_t>(kSize, [](int64_t e) { return e % kOutputs; });
  const auto last = [](int64_t i) { return i + kOutputs < kSize ? i + kOutputs : i; };
  const auto result = client_.Scatter(View(src), View(index), {.reduce = kMax, .return_arg = true});
  EXPECT_TRUE(Values<double>(result.out) == Tabulate<double>(kOutputs, last));
  EXPECT_TRUE(Values<int64_t>(result.arg) == Tabulate<int64_t>(kOutputs, last));
}

TEST_P(Tensors, ARefusalKeepsItsOwnStatusEvenWhileMostIsUnsent) {
  constexpr int64_t kRows = 6'000'000;
  const Floats big(kRows);
  const Int64s zero = {0};
  EXPECT_THAT([&] { client_.PutFeatures("absent", "x", View(big)); }, Raises(kNotFound, "absent"));
  EXPECT_THAT([&] { client_.Gather(View(big, {kRows}, {-1}), 0, View(zero)); },
              Raises(kInvalidArgument, "stride"));
  EXPECT_THAT([&] { client_.ScatterAdd(View(Floats{1}, {1, 1}), View(zero), int64_t{1} << 45); },
              Raises(kResourceExhausted, ""));
  std::stop_source stopped;
  stopped.request_stop();
  EXPECT_THAT([&] { client_.Gather(View(big), 0, View(zero), {.stop = stopped.get_token()}); },
              Raises(kCancelled, ""));
  EXPECT_THAT(Values(client_.Gather(View(big), 0, View(zero)).out), ElementsAre(0));
}

TEST_P(Tensors, FeaturesAreStoredUpdatedFetchedAndDropped) {
  client_.LoadEdges("g", {Strings{"a", "b"}, Strings{"b", "c"}});
  EXPECT_EQ(client_.PutFeatures("g", "x", View(Floats{1, 2, 3, 4, 5, 6}, {3, 2})).shape,
            (Shape{3, 2}));
  client_.UpdateFeatures("g", "x", {"b"}, View(Floats{8, 9}, {1, 2}));
  EXPECT_THAT(Values(client_.GetFeatures("g", "x")), ElementsAre(1, 2, 8, 9, 5, 6));
  EXPECT_THAT(Values(client_.GetFeatures("g", "x", Strings{"c", "a"})), ElementsAre(5, 6, 1, 2));
  EXPECT_EQ(client_.GetFeatures("g", "x", Strings{}).shape, (Shape{0, 2}));
  EXPECT_EQ(client_.DescribeGraph("g").features.at(0).name, "x");
  client_.DropFeatures("g", "x");
  EXPECT_THAT([&] { client_.GetFeatures("g", "x"); }, Raises(kNotFound, "\"x\""));
  EXPECT_THAT([&] { client_.DropFeatures("g", "\xff"); }, Raises(kInvalidArgument, "UTF-8"));
}

TEST_P(Tensors, AListOfBothIntegersAndStringsIsRefused) {
  client::VertexIds mixed = {0, 1};
  mixed.strings = {"2"};
  EXPECT_THAT([&] { client_.GetFeatures("g", "x", mixed); },
              Raises(kInvalidArgument, "both integers and strings"));
}

TEST_P(Tensors, AggregateTakesEveryOption) {
  client_.LoadEdges("g", {Uint32s{0, 1}, Uint32s{1, 2}, std::nullopt, Doubles{3, 5}});
  client_.PutFeatures("g", "x", View(Floats{1, 2, 4}, {3, 1}));
  EXPECT_THAT(Aggregate({"x"}), ElementsAre(0, 3, 10));
  EXPECT_THAT(Aggregate({.features = "x", .hops = 2}), ElementsAre(0, 0, 15));
  EXPECT_THAT(Aggregate({.features = "x", .norm = client::Norm::kGcn, .ignore_weights = true}),
              Pointwise(FloatNear(1e-6), Floats{1, 1 + std::sqrt(0.5F), 3}));

  const auto some = client_.Aggregate("g", {{.features = "x", .own_rows = true}, Int64s{2, 0}});
  EXPECT_THAT(Values(some.rows), ElementsAre(10, 0));
  EXPECT_THAT(Values(some.own_rows), ElementsAre(4, 1));
  EXPECT_GT(some.timing.elapsed_ms, 0);
  EXPECT_EQ(client_.Aggregate("g", {.aggregation = {"x"}, .store_as = "y"}).stored.value().name,
            "y");
  EXPECT_THAT(Values(client_.GetFeatures("g", "y")), ElementsAre(0, 3, 10));
}

TEST_P(Tensors, WeightsAndIdsOfManyChunksStayInStep) {
  constexpr int64_t kSize = 300'000;  // A ring, in which edge v > v + 1 has the weight v.
  const auto offsets = Tabulate<uint64_t>(kSize + 1, [](int64_t v) { return v; });
  const auto next = Tabulate<int64_t>(kSize, [](int64_t v) { return (v + 1) % kSize; });
  const auto weights = Tabulate<double>(kSize, [](int64_t v) { return v; });
  const Int64s from(offsets.begin(), offsets.end() - 1);
  const auto weights_into = [&](const client::VertexIds& vertices) {
    client_.PutFeatures("g", "ones", View(Doubles{1}, {kSize, 1}, {0, 0}));
    return Values<double>(client_.Aggregate("g", {{"ones"}, vertices}).rows);
  };
  EXPECT_TRUE(client_.LoadCsr("g", {offsets, next, weights}).weighted);
  EXPECT_TRUE(weights_into(next) == weights);
  client_.LoadEdges("g", {from, next, kSize, weights});
  EXPECT_TRUE(weights_into(Tabulate<std::string>(
                  kSize, [&](int64_t v) { return std::to_string(next[v]); })) == weights);

  EXPECT_FALSE(client_.LoadCsr("g", {offsets, next, weights}, {.ignore_weights = true}).weighted);
  EXPECT_THAT([&] { client_.LoadCsr("g", {offsets, next, Doubles{1}}); },
              Raises(kInvalidArgument, "300000 edges but 1 weights"));
}

TEST_P(Tensors, ASampleComesWithItsWeightsAndAggregation) {
  client_.LoadEdges("g", {Strings{"a", "b"}, Strings{"b", "c"}, std::nullopt, Doubles{3, 5}});
  client_.PutFeatures("g", "x", View(Floats{1, 2, 4}, {3, 1}));
  const client::Aggregation aggregation = {.features = "x", .own_rows = true};
  const auto sample = client_.Sample("g", {{"c"}, {-1, 1}, 0, aggregation});
  EXPECT_THAT(sample.nodes.strings, ElementsAre("c", "b", "a"));
  EXPECT_THAT(Values<int64_t>(sample.row), ElementsAre(1, 2));
  EXPECT_THAT(Values<int64_t>(sample.col), ElementsAre(0, 1));
  EXPECT_THAT(Values<double>(sample.weights), ElementsAre(5, 3));
  EXPECT_THAT(sample.num_sampled_nodes, ElementsAre(1, 1, 1));
  EXPECT_THAT(sample.num_sampled_edges, ElementsAre(1, 1));
  EXPECT_THAT(Values(sample.rows), ElementsAre(10, 3));
  EXPECT_THAT(Values(sample.own_rows), ElementsAre(4, 2));

  client_.LoadEdges("g", {Tabulate<uint32_t>(999, [](int64_t v) { return v; }), Uint32s(999, 999)});
  const auto nodes = [&](uint64_t seed) { return client_.Sample("g", {{999}, {5}, seed}).nodes; };
  EXPECT_EQ(nodes(1).size(), 6);
  EXPECT_TRUE(nodes(1) == nodes(1) && nodes(1) != nodes(2));
}

TEST_P(Tensors, ASampleUpToATimeSeesGuestsAndComesWithRowsAndColumns) {
  client_.LoadEdges("g", {Strings{"a", "b"}, Strings{"c", "c"}, std::nullopt, Doubles{3, 5}});
  client_.PutFeatures("g", "x", View(Floats{1, 2, 4}, {3, 1}));
  const Floats row = {8};
  const client::Guests guests{.sources = {"c"},
                              .targets = {"new"},
                              .weights = {1},
                              .rows = {{"x", {"new"}, View(row, {1, 1})}}};
  const auto sample = client_.Sample("g", {.seeds = {"new"},
                                           .fanouts = {5, 5},
                                           .time = "weight",
                                           .until = ColumnValues{.name = "until", .integers = {4}},
                                           .columns = {"weight"},
                                           .features = {"x"},
                                           .guests = guests});
  EXPECT_THAT(sample.nodes.strings, ElementsAre("new", "c", "a"));
  EXPECT_THAT(Values<int64_t>(sample.batch), ElementsAre(0, 0, 0));
  EXPECT_THAT(Values<double>(sample.columns.at("weight")), ElementsAre(1, 3));
  EXPECT_THAT(Values(sample.features.at("x")), ElementsAre(8, 4, 1));

  const client::Filter heavy{.where = {{"weight", Comparison::kGreater, {4.0}}}};
  const auto found =
      client_.Aggregate("g", {.aggregation = {"x"}, .filter = heavy, .guests = guests});
  EXPECT_THAT(Values(found.rows), ElementsAre(0, 0, 10, 0));
}

TEST(Address, AUrlIsRefusedUnlessItIsOneOfGrpcsOwn) {
  const std::string& address = SharedServer().address();
  EXPECT_THAT([&] { client::Client("http://" + address); },
              Raises(kInvalidArgument, "drop the http://"));
  EXPECT_THAT(Hopwave({"list", "--server", "grpc://" + address}), FailsWith(2, "HOST:PORT"));
  EXPECT_NO_THROW(client::Client("dns:///" + address).ListGraphs());
}

}  // namespace
}  // namespace hopwave::testing
