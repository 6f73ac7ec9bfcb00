// Pairs and pairs of sets, on every device and in every mode.

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/engine/faults.h"
#include "tests/engine/loaded.h"
#include "tests/engine/mode_test.h"
#include "tests/engine/random_queries.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using enum ReachStatus;

Item Pair(uint32_t source, uint32_t target) { return {{source}, {target}}; }

class ReachTest : public ModeTest {
 protected:
  // Of an answer that is right, paths included.
  static Array<int32_t> Hops(Loaded& graph, const Items& query) {
    EXPECT_EQ(graph.FaultInReach(query), "");
    return graph.reach().hops;
  }
};

TEST_P(ReachTest, EachItemHasItsOwnStatus) {
  Loaded chain = Load(Chain(5));
  Items query{{Pair(0, 3), Pair(3, 0), Pair(15, 0), Pair(2, 2), Pair(0, 15), Pair(1, 3)}};
  EXPECT_THAT(Hops(chain, query), ElementsAre(3, -1, -1, 0, -1, 2));
  EXPECT_THAT(chain.reach().statuses, ElementsAre(kReachable, kUnreachable, kUnknownVertex,
                                                  kReachable, kUnknownVertex, kReachable));
  EXPECT_THAT(Ids(chain.reach().path_vertices), ElementsAre(0, 1, 2, 3, 2, 1, 2, 3));

  query.max_depth = 2;
  EXPECT_THAT(chain.Reach(query).statuses,
              ElementsAre(kNotWithinDepth, kNotWithinDepth, kUnknownVertex, kReachable,
                          kUnknownVertex, kReachable));
  EXPECT_THAT(Hops(chain, {}), ElementsAre());
}

TEST_P(ReachTest, ABudgetThatRunsOutGivesTruncatedAndNeverUnreachable) {
  Loaded chain = Load(Chain(10));
  EXPECT_THAT(chain.Reach({.items = {Pair(0, 9), Pair(4, 6)}, .max_edges = 3}).statuses,
              ElementsAre(kTruncated, kReachable));
}

TEST_P(ReachTest, DirectionChoosesTheEdges) {
  Loaded graph = Load({3, {{0, 1}, {2, 1}}});
  const std::vector<Item> items = {Pair(0, 1), Pair(1, 0), Pair(0, 2)};
  EXPECT_THAT(Hops(graph, {items, Direction::kOut}), ElementsAre(1, -1, -1));
  EXPECT_THAT(Hops(graph, {items, Direction::kIn}), ElementsAre(-1, 1, -1));
  EXPECT_THAT(Hops(graph, {items, Direction::kBoth}), ElementsAre(1, 1, 2));
}

TEST_P(ReachTest, APathNamesTheAllowedOneOfParallelEdges) {
  Loaded graph =
      Load({.vertices = 3, .edges = {{0, 1}, {0, 1}, {1, 2}, {1, 2}, {0, 2}}, .types = "abcaa"});
  EXPECT_THAT(Hops(graph, {.items = {Pair(0, 2)}, .rules = {"bc"}}), ElementsAre(2));
  EXPECT_THAT(graph.reach().path_types, ElementsAre(1, 2));
}

TEST_P(ReachTest, AnAvoidedTargetIsNotReachedUnlessItIsASource) {
  Loaded chain = Load(Chain(4));
  EXPECT_THAT(Hops(chain, {.items = {Pair(0, 1), Pair(0, 2), Pair(1, 1), Pair(1, 3), {{0, 1}, {1}}},
                           .rules = {.avoid = {1}}}),
              ElementsAre(-1, -1, 0, 2, 0));
}

TEST_P(ReachTest, APathMayStartOrEndAtAHubButNotPassOne) {
  // 1 has three edges out. 5 has three in, which do not count from either end of the search.
  Loaded graph = Load({7, {{0, 1}, {1, 2}, {1, 3}, {1, 4}, {2, 5}, {3, 5}, {4, 5}, {5, 6}}});
  EXPECT_THAT(Hops(graph, {.items = {Pair(0, 1), Pair(0, 2), Pair(1, 6), {{0, 1}, {6}}},
                           .rules = {.max_degree = 2}}),
              ElementsAre(1, -1, 3, 3));
}

TEST_P(ReachTest, SetsGiveTheShortestWayFromAnyToAny) {
  Loaded chain = Load(Chain(10));
  const std::vector<Item> items = {
      {{0, 4, 9}, {3, 6, 8}}, {{5, 6}, {6, 7}}, {{}, {1}}, {{1}, {}}, {{0, 15}, {1}}};
  for (const bool stored : {false, true}) {
    EXPECT_THAT(Hops(chain, {.items = items, .stored_sets = stored}), ElementsAre(2, 0, -1, -1, 1));
  }
}

TEST_P(ReachTest, RandomItemsAgreeWithTheReference) {
  // The host is quick, and has a mode where the devices have nine.
  const uint64_t graphs = all_on_host() ? 30 : 2;
  uint64_t on_devices = 0;
  for (uint64_t seed = FirstSeed(); seed < FirstSeed() + graphs; ++seed) {
    const TestGraph plain = RandomTypedGraph(seed, 300);
    Loaded graph = Load(plain);
    for (uint64_t query = 3 * seed; query < 3 * seed + 3; ++query) {
      const Items items = RandomItems(query, plain, all_on_host() ? 40 : 3, all_on_host() ? 10 : 2);
      EXPECT_EQ(graph.FaultInReach(items), "") << "query " << query;
      const ReachResult& result = graph.reach();
      on_devices += result.items_on_devices;
      if (all_on_devices()) {
        EXPECT_GE(result.items_on_devices,
                  std::ranges::count_if(result.hops, [](int32_t hops) { return hops > 0; }));
      }
    }
  }
  EXPECT_EQ(on_devices == 0, all_on_host());
}

INSTANTIATE_TEST_SUITE_P(On, ReachTest, SampleOfSetups(ModesWithHost()), NameOfSetup);

}  // namespace
}  // namespace hopwave::testing
