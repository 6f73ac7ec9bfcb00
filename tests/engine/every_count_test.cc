// Random work on every number of emulated GPUs, with and without peer access.

#include <gtest/gtest.h>

#include <numeric>
#include <tuple>

#include "tests/emulator/emulator.h"
#include "tests/engine/loaded.h"
#include "tests/engine/random_queries.h"
#include "tests/engine/setups.h"
#include "tests/engine/tensor_reference.h"

namespace hopwave::testing {
namespace {

class EveryCountTest : public ::testing::TestWithParam<std::tuple<int, bool>> {
 protected:
  EveryCountTest() {
    emulator::SetDeviceCount(gpus());
    emulator::SetPeerAccess(peer_access());
    emulator::SetSeed(seed());
  }
  ~EveryCountTest() override { emulator::RestoreDefaults(); }

  static int gpus() { return std::get<int>(GetParam()); }
  static bool peer_access() { return std::get<bool>(GetParam()); }
  static uint64_t seed() { return 100 * gpus() + (peer_access() ? 50 : 0); }

  // Small graphs take every step, and change hands between rank 0 and the owners.
  static Engine Open() {
    return OpenEngine(gpus() % 2 == 0 ? "cuda" : "cuda+wide", {.pull_factor = 3,
                                                               .small_level_edges = 40,
                                                               .edges_per_job = 300,
                                                               .slice_bytes = 16,
                                                               .forced_sharing = true});
  }
};

TEST_P(EveryCountTest, TraversalsAgreeWithTheReference) {
  Engine engine = Open();
  uint64_t sharing_launches = 0;
  for (uint64_t each = seed(); each < seed() + 3; ++each) {
    const TestGraph plain = RandomTypedGraph(each, 400);
    Loaded graph(engine, plain);
    for (uint64_t query = 3 * each; query < 3 * each + 3; ++query) {
      EXPECT_EQ(graph.FaultIn(RandomFilteredQuery(query, plain)), "") << query;
    }
    EXPECT_EQ(graph.FaultInReach(RandomItems(each, plain, 4, 2)), "") << each;
    sharing_launches += graph.reach().items_sharing_launches;
  }
  EXPECT_EQ(sharing_launches > 0, peer_access() || gpus() == 1);
}

TEST_P(EveryCountTest, ABatchWithHubsAgreesWithTheReference) {
  Engine engine = Open();
  TestGraph plain = Star(2500);
  plain.edges.insert(plain.edges.end(), {{1, 2}, {2, 3}});
  Loaded graph(engine, plain);
  for (const Direction direction : {Direction::kOut, Direction::kIn, Direction::kBoth}) {
    EXPECT_EQ(graph.FaultInBatch({{0, 1, 2500}, direction, BfsOutput::kDistances}), "");
  }
}

TEST_P(EveryCountTest, AnAggregationAgreesWithTheReference) {
  constexpr int64_t kWidth = 5;
  Engine engine = Open();
  TestGraph plain = RandomTypedGraph(seed(), 300);
  plain.types.clear();
  Numbers x(plain.vertices * kWidth);
  std::iota(x.begin(), x.end(), 0);
  auto graph = engine.Load("g", plain.ToEdgeList());
  graph = PutFeatures(engine, *graph, "x",
                      MakeTensor(DType::kFloat64, x, {{plain.vertices, kWidth}}).view());
  const Numbers right = AggregateOnce(ArcsOf(plain), x, kWidth, Reduce::kSum);
  EXPECT_EQ(NumbersOf(*hopwave::Aggregate(engine.catalog(), *graph, {{"x"}}).aggregated.rows),
            right);
  EXPECT_EQ(
      NumbersOf(*hopwave::Aggregate(engine.catalog(), *graph, {{"x"}, graph->topology().vertices()})
                     .aggregated.rows),
      right);
}

INSTANTIATE_TEST_SUITE_P(On, EveryCountTest,
                         ::testing::Combine(::testing::Range(1, 9), ::testing::Bool()),
                         [](const auto& test) {
                           return std::to_string(std::get<int>(test.param)) +
                                  (std::get<bool>(test.param) ? "_peers" : "_apart");
                         });

}  // namespace
}  // namespace hopwave::testing
