// The answers of searches, on every kind of device and in every mode.

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "base/random.h"
#include "tests/engine/loaded.h"
#include "tests/engine/mode_test.h"
#include "tests/engine/random_queries.h"
#include "tests/support/data.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;

std::vector<Mode> SearchModes() {
  std::vector<Mode> modes = Modes();
  modes.push_back(HostMode());
  return modes;
}

class SearchTest : public ModeTest {};

TEST_P(SearchTest, TinyGraphsHaveTheirKnownDistances) {
  EXPECT_THAT(Load({4, {{0, 1}}}).Distances({{3}}),
              ElementsAre(kUnreached, kUnreached, kUnreached, 0));
  EXPECT_THAT(Load({1, {}}).Distances({{0}}), ElementsAre(0));
  EXPECT_THAT(Load(Chain(3)).Distances({{0}}), ElementsAre(0, 1, 2));
  EXPECT_THAT(Load({4, {{0, 3}, {3, 1}, {1, 2}}}).Distances({{0}}), ElementsAre(0, 2, 3, 1));
}

TEST_P(SearchTest, SourcesShareOneFrontierAndCountOnce) {
  Loaded chain = Load(Chain(4));
  EXPECT_THAT(chain.Distances({{0, 2}}), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(chain.Bfs({{2, 0, 2}}).level_sizes, ElementsAre(2, 2));
}

TEST_P(SearchTest, DirectionChoosesTheEdges) {
  Loaded graph = Load({3, {{0, 1}, {2, 1}}});
  EXPECT_THAT(graph.Distances({{1}, Direction::kOut}), ElementsAre(kUnreached, 0, kUnreached));
  EXPECT_THAT(graph.Distances({{1}, Direction::kIn}), ElementsAre(1, 0, 1));
  EXPECT_THAT(graph.Distances({{0}, Direction::kBoth}), ElementsAre(0, 1, 2));
}

TEST_P(SearchTest, DepthTargetAndBudgetEachEndTheSearch) {
  Loaded chain = Load(Chain(10));
  EXPECT_THAT(chain.Bfs({.sources = {0}, .max_depth = 0}).level_sizes, ElementsAre(1));
  EXPECT_FALSE(chain.Bfs({.sources = {0}, .max_depth = 2}).truncated);
  EXPECT_EQ(chain.Bfs({.sources = {0}, .target = 0}).target_distance, 0);
  EXPECT_EQ(chain.Bfs({.sources = {0}, .target = 4}).level_sizes.size(), 5);
  EXPECT_EQ(chain.Bfs({.sources = {5}, .target = 4}).target_distance, std::nullopt);

  const BfsResult& cut = chain.Bfs({.sources = {0}, .target = 9, .max_edges = 3});
  EXPECT_TRUE(cut.truncated);
  EXPECT_EQ(cut.target_distance, std::nullopt);
  EXPECT_EQ(cut.level_sizes.size(), 4);
}

TEST_P(SearchTest, RanksThatReachOneWordInOneLevelAreOred) {
  // Each of 16 sources, which cover every rank, reaches vertex 16 and one vertex of its own.
  TestGraph graph{.vertices = 33};
  std::vector<uint32_t> sources(16);
  std::iota(sources.begin(), sources.end(), 0);
  for (const uint32_t source : sources) {
    graph.edges.insert(graph.edges.end(), {{source, 16}, {source, 32 - source}});
  }
  Loaded loaded = Load(graph);
  EXPECT_THAT(loaded.Bfs({sources}).level_sizes, ElementsAre(16, 17));
  EXPECT_EQ(loaded.FaultIn({sources}), "");
}

TEST_P(SearchTest, ExpansionsHaveTheirKnownAnswers) {
  Loaded graph = Load({8, {{0, 1}, {0, 2}, {1, 6}, {2, 3}, {3, 4}, {4, 5}, {6, 7}}});
  EXPECT_EQ(graph.Expand({0, 1, 4}), (Expansion{{1, 2, 5, 6}, 4}));

  TestGraph degrees{.vertices = 5};
  for (uint32_t from = 0; const uint32_t degree : {3, 4, 2, 0, 3}) {
    for (uint32_t to = 0; to < degree; ++to) degrees.edges.push_back({from, to});
    ++from;
  }
  Loaded uneven = Load(degrees);
  EXPECT_EQ(uneven.Expand({}), Expansion{});
  EXPECT_EQ(uneven.Expand({0}).degree_sum, 3);
  EXPECT_EQ(uneven.Expand({3}), Expansion{});
  EXPECT_EQ(uneven.Expand({0, 2}).degree_sum, 5);
  EXPECT_EQ(uneven.Expand({0, 1, 2, 3, 4}), (Expansion{{0, 1, 2, 3}, 12}));

  TestGraph ring = Chain(64);
  ring.edges.push_back({63, 0});
  EXPECT_EQ(Load(ring).Expand({0, 31, 32, 63}), (Expansion{{0, 1, 32, 33}, 4}));
}

TEST_P(SearchTest, RandomGraphsAgreeWithTheReference) {
  // Modes get different graphs, so the suite as a whole sees many.
  const uint64_t first_seed = 1000 * mode().name.size();
  for (uint64_t seed = first_seed; seed < first_seed + 4; ++seed) {
    const TestGraph plain = RandomGraph(seed, /*undirected=*/seed % 4 < 2);
    Loaded graph = Load(plain);
    for (uint64_t query = 3 * seed; query < 3 * seed + 3; ++query) {
      EXPECT_EQ(graph.FaultIn(RandomQuery(query, plain)), "") << "query " << query;
    }
    std::vector<uint32_t> frontier;
    Random random(seed);
    for (uint32_t vertex = 0; vertex < plain.vertices; ++vertex) {
      if (random.Below(3) == 0) frontier.push_back(vertex);
    }
    EXPECT_EQ(graph.Expand(frontier), Reference(plain, Direction::kOut).Expand(frontier))
        << "seed " << seed;
  }
}

TEST_P(SearchTest, AStarsHubIsSplitAndFound) {
  Loaded star = Load(Star(10'000));
  EXPECT_EQ(star.FaultIn({{0}}), "");
  // From here a pull has to read the hub's row to its end.
  EXPECT_EQ(star.FaultIn({{9'999}, Direction::kIn}), "");
  EXPECT_EQ(star.FaultIn({{9'999}, Direction::kBoth}), "");
}

// Level by level, the degrees and the sizes cross those at which a GPU changes its kind of push.
TEST_P(SearchTest, LevelsWithAndWithoutHubsFollowEachOther) {
  TestGraph layers{.vertices = 1};
  uint32_t begin = 0;
  for (const auto& [size, degree] :
       {std::pair{4U, 4U}, {20, 5}, {128, 8}, {129, 2}, {70, 3}, {300, 9}, {60, 1}}) {
    const uint32_t end = layers.vertices;
    for (uint32_t edge = 0; edge < (end - begin) * degree; ++edge) {
      layers.edges.push_back({begin + edge / degree, end + edge % size});
    }
    begin = end;
    layers.vertices += size;
  }
  Loaded graph = Load(layers);
  EXPECT_THAT(graph.Bfs({{0}}).level_sizes, ElementsAre(1, 4, 20, 128, 129, 70, 300, 60));
  EXPECT_EQ(graph.FaultIn({{0}}), "");
}

TEST_P(SearchTest, ALongChainRunsTheWayThatWasForced) {
  const uint32_t length = 276;
  Loaded chain = Load(Chain(length));
  EXPECT_EQ(chain.FaultIn({{0}}), "");
  const SearchWork work = chain.Bfs({{length - 10}}).work;
  EXPECT_EQ(work.push_levels + work.pull_levels, 9);
  EXPECT_EQ(work.pull_levels, tuning().forced_step == Step::kPull ? 9 : 0);
}

TEST_P(SearchTest, ARealGraphAgreesWithItsPublishedLevels) {
  SKIP_WITHOUT_DATA();
  Loaded gnutella = Load(FromFile(DataDir() / "snap/p2p-Gnutella08.txt.gz"));
  EXPECT_THAT(gnutella.Bfs({{0}, Direction::kBoth, BfsOutput::kLevelSizes}).level_sizes,
              ElementsAre(1, 10, 317, 1267, 3367, 1257, 80));
  EXPECT_EQ(gnutella.FaultIn({{0}}), "");
}

INSTANTIATE_TEST_SUITE_P(On, SearchTest, SampleOfSetups(SearchModes()), NameOfSetup);

}  // namespace
}  // namespace hopwave::testing
