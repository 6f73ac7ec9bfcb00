// Every traversal and aggregation through an overlay, on every choice of devices and in every mode.

#include <gmock/gmock.h>

#include <numeric>

#include "base/random.h"
#include "engine/aggregate/aggregate.h"
#include "tests/engine/mode_test.h"
#include "tests/engine/random_queries.h"
#include "tests/engine/tensor_reference.h"

namespace hopwave::testing {
namespace {

class OverlayTest : public ModeTest {
 protected:
  // Removes some of the graph's edges and adds others, many at vertex 0 and some at a new one.
  Loaded Change(TestGraph& plain, Random& random, bool grows) {
    TestGraph gone{.vertices = plain.vertices};
    for (uint32_t count = random.Below(plain.edges.size() / 8 + 2); count > 0; --count) {
      gone.edges.push_back(plain.edges[random.Below(plain.edges.size())]);
    }
    TestGraph next{.vertices = plain.vertices + (grows ? 1 : 0), .undirected = plain.undirected};
    const auto keep = [](TestGraph& graph, Edge edge, const std::string& type) {
      graph.edges.push_back(edge);
      graph.types += type;
    };
    for (size_t i = 0; i < plain.edges.size(); ++i) {
      const Edge edge = plain.edges[i];
      const bool goes =
          std::ranges::count(gone.edges, edge) > 0 ||
          (plain.undirected && std::ranges::count(gone.edges, Edge{edge.to, edge.from}) > 0);
      if (!goes) keep(next, edge, plain.types.empty() ? "" : plain.types.substr(i, 1));
    }
    TestGraph added{.vertices = next.vertices};
    const auto end = [&] {
      return random.Below(4) == 0 ? 0 : next.vertices - 1 - random.Below(next.vertices);
    };
    for (uint32_t count = 1 + random.Below(plain.edges.size() / 4 + 8); count > 0; --count) {
      const Edge edge{end(), end()};
      const std::string type =
          plain.types.empty() ? "" : plain.types.substr(random.Below(plain.types.size()), 1);
      for (TestGraph* graph : {&next, &added}) keep(*graph, edge, type);
    }
    plain = next;
    return {engine, plain,
            engine.ChangeEdges("test", {added.ToEdgeList(), gone.ToEdgeList()}).graph};
  }

  static void ExpectRight(Loaded& loaded, const TestGraph& plain, uint64_t seed) {
    for (const uint64_t one : {2 * seed, 2 * seed + 1}) {
      Query query = one % 2 == 0 ? RandomQuery(one, plain) : RandomFilteredQuery(one, plain);
      query.stored_sets = false;  // Storing one would move on to the latest version.
      EXPECT_EQ(loaded.FaultIn(query), "") << one;
    }
    Items items = RandomItems(seed, plain, 3, 1);
    items.stored_sets = false;
    EXPECT_EQ(loaded.FaultInReach(items), "");
    EXPECT_EQ(loaded.Expand({0}), Reference(plain, Direction::kOut).Expand({0}));
  }
};

class SharedOverlayTest : public OverlayTest {};

INSTANTIATE_TEST_SUITE_P(On, OverlayTest, SampleOfSetups(ModesWithHost()), NameOfSetup);
INSTANTIATE_TEST_SUITE_P(
    On, SharedOverlayTest,
    SampleOfSetups({{"SharedPush", {.forced_step = Step::kDensePush, .forced_sharing = true}},
                    {"SharedPull", {.forced_step = Step::kPull, .forced_sharing = true}}}),
    NameOfSetup);

TEST_P(OverlayTest, EachVersionAnswersAsItsOwnEdgesWouldThroughRandomBatches) {
  const uint64_t seed = FirstSeed();
  Random random(seed);
  TestGraph plain = RandomTypedGraph(seed, 150);
  plain.edges.push_back({0, 0});
  if (!plain.types.empty()) plain.types += plain.types[0];
  Load(plain);
  Loaded early = Change(plain, random, /*grows=*/false);
  const TestGraph at_first = plain;
  for (uint64_t round = 0; round < 6; ++round) {
    SCOPED_TRACE(round);
    Loaded latest = Change(plain, random, /*grows=*/round >= 3);
    if (round % 3 == 2) ExpectRight(latest, plain, seed + round);
    if (round == 2) ExpectRight(early, at_first, seed);
  }
  Loaded compacted(engine, plain, engine.catalog().Compact("test"));
  EXPECT_EQ(compacted.graph().topology().backlog().changes, 0);
  EXPECT_EQ(compacted.FaultIn(RandomFilteredQuery(seed, plain)), "");
}

// The hub is cut into pieces, and has many stretches in each.
TEST_P(SharedOverlayTest, BatchesOfSearchesAndAggregationsReadAHubThatHasChanged) {
  Random random(FirstSeed());
  TestGraph plain = Star(1500);
  for (uint32_t leaf = 1; leaf < 1200; ++leaf) plain.edges.push_back({leaf, 0});
  const Loaded first = Load(plain);
  Numbers x(plain.vertices);
  std::iota(x.begin(), x.end(), 1);
  PutFeatures(engine, first.graph(), "x", MakeTensor(DType::kFloat64, x).view());
  Change(plain, random, /*grows=*/false);
  Loaded changed = Change(plain, random, /*grows=*/true);
  ASSERT_EQ(&changed.graph().topology().base(), &first.graph().topology());

  for (const Direction direction : {Direction::kOut, Direction::kBoth}) {
    EXPECT_EQ(
        changed.FaultInBatch(
            {.sources = {0, 7, 1501}, .direction = direction, .output = BfsOutput::kDistances}),
        "");
  }
  x.push_back(0);
  EXPECT_EQ(NumbersOf(*Aggregate(engine.catalog(), changed.graph(), {{"x"}}).aggregated.rows),
            AggregateOnce(ArcsOf(plain), x, 1, Reduce::kSum));
}

}  // namespace
}  // namespace hopwave::testing
