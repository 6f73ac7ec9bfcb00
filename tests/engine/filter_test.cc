// Searches with filters, budgets of results and subgraphs, on every device and in every mode.

#include <gmock/gmock.h>

#include "tests/engine/loaded.h"
#include "tests/engine/mode_test.h"
#include "tests/engine/random_queries.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Edges = std::vector<TypedEdge>;

constexpr uint32_t kNo = kUnreached;

class FilterTest : public ModeTest {};

TEST_P(FilterTest, OnlyEdgesOfTheChosenTypesAreFollowedButAllAreCounted) {
  Loaded graph = Load({.vertices = 4, .edges = {{0, 1}, {1, 2}, {0, 2}, {2, 3}}, .types = "aabc"});
  EXPECT_THAT(graph.Distances({.sources = {0}, .rules = {"a"}}), ElementsAre(0, 1, 2, kNo));
  EXPECT_EQ(graph.search().work.edges, 4);
  EXPECT_THAT(graph.Distances({.sources = {0}, .rules = {"cb"}}), ElementsAre(0, kNo, 1, 2));
  EXPECT_THAT(graph.Distances({.sources = {2}, .direction = Direction::kIn, .rules = {"b"}}),
              ElementsAre(1, kNo, 0, kNo));
}

TEST_P(FilterTest, AnAvoidedVertexIsNeverEnteredUnlessItIsASource) {
  Loaded graph = Load({5, {{0, 1}, {1, 2}, {0, 3}, {3, 4}, {4, 2}}});
  EXPECT_THAT(graph.Distances({.sources = {0}, .target = 1, .rules = {.avoid = {0, 1, 99}}}),
              ElementsAre(0, kNo, 3, 1, 2));
  EXPECT_EQ(graph.search().target_distance, std::nullopt);
  EXPECT_THAT(graph.Distances({.sources = {0}, .rules = {.avoid = {1, 4}}, .stored_sets = true}),
              ElementsAre(0, kNo, kNo, 1, kNo));
}

TEST_P(FilterTest, AHubIsReachedButNotPassedUnlessItIsASource) {
  // 1 has three edges out, only one of them of type a, and one in.
  Loaded graph = Load({.vertices = 5, .edges = {{0, 1}, {1, 2}, {1, 3}, {1, 4}}, .types = "aabb"});
  EXPECT_THAT(graph.Distances({.sources = {0}, .max_edges = 1, .rules = {"a", {}, 2}}),
              ElementsAre(0, 1, kNo, kNo, kNo));
  EXPECT_FALSE(graph.search().truncated);
  EXPECT_THAT(graph.Distances({.sources = {1}, .rules = {.max_degree = 0}}),
              ElementsAre(kNo, 0, 1, 1, 1));

  const auto levels = [&](uint32_t source, Direction direction, uint64_t max_degree) {
    return graph
        .Bfs({{source}, direction, BfsOutput::kLevelSizes, {}, {}, {}, {{}, {}, max_degree}})
        .level_sizes;
  };
  EXPECT_THAT(levels(0, Direction::kOut, 3), ElementsAre(1, 1, 3));
  EXPECT_THAT(levels(0, Direction::kBoth, 3), ElementsAre(1, 1));
  EXPECT_THAT(levels(2, Direction::kIn, 1), ElementsAre(1, 1, 1));
}

TEST_P(FilterTest, ABudgetOfResultsKeepsExactlyThatManyNearestFirst) {
  Loaded graph = Load({5, {{0, 1}, {0, 2}, {0, 3}, {3, 4}}});
  const auto levels = [&](uint64_t max_results) {
    EXPECT_EQ(graph.FaultIn({.sources = {0}, .max_results = max_results}), "");
    EXPECT_EQ(graph.search().truncated, max_results < 5);
    return graph.search().level_sizes;
  };
  EXPECT_THAT(levels(0), IsEmpty());
  EXPECT_THAT(levels(3), ElementsAre(1, 2));
  EXPECT_THAT(levels(4), ElementsAre(1, 3));
  EXPECT_THAT(levels(5), ElementsAre(1, 3, 1));
}

TEST_P(FilterTest, ASubgraphHasEachEdgeOnceAndAsItWasLoaded) {
  TestGraph plain{.vertices = 4,
                  .edges = {{0, 0}, {0, 1}, {0, 1}, {0, 2}, {1, 2}, {2, 0}, {2, 3}},
                  .types = "aaabaaa"};
  Query query{.sources = {0}, .max_depth = 1, .subgraph = Subgraph::kTraversed};
  Loaded graph = Load(plain);
  EXPECT_EQ(graph.Edges(query), (Edges{{0, 0, 'a'}, {0, 1, 'a'}, {0, 1, 'a'}, {0, 2, 'b'}}));
  query.direction = Direction::kIn;
  EXPECT_EQ(graph.Edges(query), (Edges{{0, 0, 'a'}, {2, 0, 'a'}}));
  query.direction = Direction::kBoth;
  query.rules.types = "a";
  EXPECT_EQ(graph.Edges(query), (Edges{{0, 0, 'a'}, {0, 1, 'a'}, {0, 1, 'a'}, {2, 0, 'a'}}));
  query.subgraph = Subgraph::kInduced;
  EXPECT_EQ(graph.Edges(query),
            (Edges{{0, 0, 'a'}, {0, 1, 'a'}, {0, 1, 'a'}, {1, 2, 'a'}, {2, 0, 'a'}}));

  plain.undirected = true;
  EXPECT_EQ(Load(plain).Edges(query), (Edges{{0, 0, 'a'}, {0, 1, 'a'}, {0, 2, 'a'}, {1, 2, 'a'}}));
}

TEST_P(FilterTest, ASubgraphThatABudgetCutsSaysSoThoughItsVerticesAreWhole) {
  Loaded graph = Load({2, {{0, 1}, {1, 0}, {1, 0}, {1, 1}}});
  Query query{.sources = {0}, .max_depth = 1, .max_results = 3, .subgraph = Subgraph::kInduced};
  EXPECT_EQ(graph.Edges(query).size(), 3);
  EXPECT_TRUE(graph.search().truncated);

  query.max_results.reset();
  query.max_edges = 2;
  EXPECT_EQ(graph.FaultIn(query), "");
  EXPECT_TRUE(graph.search().truncated);
  EXPECT_THAT(graph.search().level_sizes, ElementsAre(1, 1));
}

TEST_P(FilterTest, RandomFiltersAgreeWithTheReference) {
  // The host is quick, and has a mode where the devices have nine.
  const uint64_t graphs = all_on_host() ? 30 : 2;
  for (uint64_t seed = FirstSeed(); seed < FirstSeed() + graphs; ++seed) {
    const TestGraph plain = RandomTypedGraph(seed, 400);
    Loaded graph = Load(plain);
    for (uint64_t query = 6 * seed; query < 6 * seed + 6; ++query) {
      EXPECT_EQ(graph.FaultIn(RandomFilteredQuery(query, plain)), "") << "query " << query;
      if (all_on_host() || all_on_devices()) {
        EXPECT_EQ(graph.search().work.on_host, all_on_host()) << "query " << query;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, FilterTest, SampleOfSetups(ModesWithHost()), NameOfSetup);

}  // namespace
}  // namespace hopwave::testing
