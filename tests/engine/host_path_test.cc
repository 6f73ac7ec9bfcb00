// Which queries a host thread answers, and which move to the devices.

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <future>
#include <thread>

#include "tests/engine/loaded.h"
#include "tests/engine/random_queries.h"
#include "tests/engine/setups.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

// With a pause after every level on the devices.
class HostPathTest : public ::testing::TestWithParam<std::string> {
 protected:
  Engine engine = OpenEngine(GetParam(), {.turn = {}, .small_query_edges = 10});
};

TEST_P(HostPathTest, OnlyWhatOutgrowsTheHostsBudgetMovesToTheDevices) {
  Loaded chain(engine, Chain(30));
  EXPECT_EQ(chain.FaultIn({.sources = {25}, .max_depth = 20}), "");
  EXPECT_TRUE(chain.search().work.on_host);
  EXPECT_EQ(chain.FaultIn({.sources = {0}, .max_depth = 20}), "");
  EXPECT_FALSE(chain.search().work.on_host);

  EXPECT_EQ(chain.FaultInReach({{{{0}, {3}}, {{0}, {29}}, {{7}, {9}}}}), "");
  EXPECT_EQ(chain.reach().items_on_devices, 1);

  EXPECT_EQ(chain.FaultInBatch({.sources = {27, 0, 28}, .max_depth = 20}), "");
  EXPECT_EQ(std::ranges::count(chain.batch_work(), true, &SearchWork::on_host), 2);
}

TEST_P(HostPathTest, PathsFromSeveralHostThreadsAndTheDevicesStayInOrder) {
  TestGraph plain = Chain(40);
  for (const Edge edge : plain.edges) plain.types += "abc"[edge.from % 3];
  Items query;
  for (uint32_t i = 0; i < 1100; ++i) {
    const uint32_t source = i % 23;
    const uint32_t hops = i % 255 == 1 ? 14 : i % 5;
    query.items.push_back({{source}, {i % 97 == 0 ? 99 : source + hops}});
  }
  Loaded chain(engine, plain);
  EXPECT_EQ(chain.FaultInReach(query), "");
  EXPECT_EQ(chain.reach().items_on_devices, 5);
}

TEST_P(HostPathTest, TheDevicesListASubgraphThatIsTooLargeForTheHostInSeveralJobs) {
  Engine thrifty = OpenEngine(GetParam(), {.edges_per_job = 1, .small_query_edges = 100});
  Loaded graph(thrifty, Generated("uniform:6"));
  Query query{.sources = {0}, .max_depth = 1};
  EXPECT_TRUE(graph.Bfs(query).work.on_host);
  query.subgraph = Subgraph::kInduced;
  EXPECT_EQ(graph.FaultIn(query), "");
  EXPECT_FALSE(graph.search().work.on_host);
}

TEST_P(HostPathTest, SmallQueriesAreAnsweredWhileALongOneHoldsTheDevices) {
  const auto graph = engine.Load("g", Chain(30).ToEdgeList());
  Loaded chain(engine, Chain(30), graph);
  Loaded other(engine, Chain(30), graph);
  const auto ask = [&] {
    EXPECT_EQ(other.FaultInReach({{{{26}, {29}}}}), "");
    EXPECT_EQ(other.FaultIn({.sources = {3}, .max_depth = 2, .subgraph = Subgraph::kInduced}), "");
    EXPECT_EQ(other.FaultInBatch({.sources = {27, 28}, .max_depth = 2}), "");
  };

  // The scheduler calls a checkpoint within the job's turn, so no other job starts until it
  // returns. The limit only turns a deadlock into a failure.
  std::future<void> asked;
  bool answered = false;
  const auto hold = [&] {
    asked = std::async(std::launch::async, ask);
    answered = asked.wait_for(std::chrono::minutes(1)) == std::future_status::ready;
  };
  int turns = 0;
  const BfsResult& result = chain.Bfs({{0}}, [&] {
    if (++turns != 15) return;
    const Scheduler::Turn busy(graph->scheduler(), NeverStop);
    hold();
  });
  ASSERT_TRUE(answered);
  asked.get();
  EXPECT_EQ(result.level_sizes.size(), 30);
  EXPECT_FALSE(result.work.on_host);
}

TEST_P(HostPathTest, ConcurrentCallersEachKeepTheirOwnFilters) {
  const TestGraph plain = RandomTypedGraph(1, 60);
  const auto graph = engine.Load("g", plain.ToEdgeList());
  std::vector<std::jthread> callers;
  callers.reserve(4);
  for (uint64_t caller = 0; caller < 4; ++caller) {
    callers.emplace_back([&, caller] {
      Loaded own(engine, plain, graph);
      for (uint64_t seed = 3 * caller; seed < 3 * caller + 3; ++seed) {
        Query query = RandomFilteredQuery(seed, plain);
        Items items = RandomItems(seed, plain, 3, 1);
        query.stored_sets = items.stored_sets = false;  // Callers would pick the same names.
        EXPECT_EQ(own.FaultIn(query), "") << "query " << seed;
        EXPECT_EQ(own.FaultInReach(items), "") << "items " << seed;
      }
    });
  }
}

TEST_P(HostPathTest, AReachCancelledOnTheDevicesLeavesTheNextOneRight) {
  Engine by_levels = OpenEngine(GetParam(), {.turn = {}, .small_query_edges = 12, .pair_edges = 0});
  Loaded chain(by_levels, Chain(20));
  for (int nth = 1; nth <= 7; nth += 2) {
    int turns = 0;
    const auto cancel = [&] {
      if (++turns == nth) throw Error(ErrorCode::kCancelled, "cancelled");
    };
    const Items query{.items = {{{0}, {18}}}, .rules = {.avoid = {19}}};
    EXPECT_THAT([&] { chain.Reach(query, cancel); }, Raises(ErrorCode::kCancelled, ""));
    EXPECT_EQ(chain.FaultInReach({{{{4}, {19}}}}), "");
  }
}

TEST_P(HostPathTest, UnknownTypesAndSetsAndUnevenPairsAreRefused) {
  const auto graph =
      engine.Load("g", TestGraph{.vertices = 2, .edges = {{0, 1}}, .types = "a"}.ToEdgeList());
  const std::array<uint32_t, 1> zero = {0};
  const IdColumn ids = std::span(zero);
  BfsResult search;
  ReachResult reach;
  const auto unknown = Raises(ErrorCode::kNotFound, "\"nope\"");
  for (const Filter& filter : {Filter{.edge_types = {"a", "nope"}}, {.avoid_sets = {"nope"}}}) {
    const BfsQuery query{.sources = ids, .filter = filter};
    EXPECT_THAT([&] { hopwave::Bfs(*graph, query, search); }, unknown);
    EXPECT_THAT([&] { hopwave::BfsBatch(*graph, query, [](size_t, const BfsResult*) {}); },
                unknown);
    EXPECT_THAT(
        [&] { hopwave::Reach(*graph, {.sources = ids, .targets = ids, .filter = filter}, reach); },
        unknown);
  }
  EXPECT_THAT([&] { hopwave::Bfs(*graph, {.source_sets = {"nope"}}, search); }, unknown);
  EXPECT_THAT([&] { hopwave::Reach(*graph, {.set_pairs = {{{ids}, {.sets = {"nope"}}}}}, reach); },
              unknown);
  EXPECT_THAT([&] { hopwave::Reach(*graph, {.sources = ids}, reach); },
              Raises(ErrorCode::kInvalidArgument, "target"));
}

INSTANTIATE_TEST_SUITE_P(On, HostPathTest, ::testing::ValuesIn(DevicesInOneProcess()),
                         [](const auto& test) { return AsTestName(test.param); });

}  // namespace
}  // namespace hopwave::testing
