// Components against the serial reference, on every device.

#include "engine/components/components.h"

#include <gmock/gmock.h>

#include <numeric>

#include "tests/engine/mode_test.h"
#include "tests/engine/random_queries.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr bool kStrong = true;

class ComponentsTest : public ModeTest {
 protected:
  std::vector<uint32_t> Labels(const TestGraph& plain, const Rules& rules = {},
                               bool strong = false) {
    Filter filter{.avoid = std::span(rules.avoid), .max_degree = rules.max_degree};
    for (const char type : rules.types) filter.edge_types.emplace_back(1, type);
    const ComponentsResult found = (strong ? StrongComponents : Components)(
        *engine.Load("g", plain.ToEdgeList()), filter, NeverStop);
    std::vector<uint32_t> sizes(found.sizes.size());
    for (const uint32_t label : found.labels) ++sizes.at(label);
    EXPECT_TRUE(std::ranges::equal(found.sizes, sizes));
    return {found.labels.begin(), found.labels.end()};
  }

  // A search from each vertex that no earlier one has reached, around the hubs.
  static std::vector<uint32_t> BySearches(const TestGraph& plain, Rules rules,
                                          bool strong = false) {
    const Reference unfiltered(plain, Direction::kBoth, {});
    for (uint32_t vertex = 0; rules.max_degree && vertex < plain.vertices; ++vertex) {
      if (unfiltered.Degree(vertex) > *rules.max_degree) rules.avoid.push_back(vertex);
    }
    rules.max_degree.reset();
    const Reference forward(plain, strong ? Direction::kOut : Direction::kBoth, rules);
    const Reference backward(plain, strong ? Direction::kIn : Direction::kBoth, rules);
    std::vector<uint32_t> labels(plain.vertices, kUnreached);
    for (uint32_t first = 0, next = 0; first < plain.vertices; ++first) {
      if (labels[first] != kUnreached) continue;
      labels[first] = next++;
      if (std::ranges::count(rules.avoid, first) > 0) continue;
      const std::vector<uint32_t> there = forward.Bfs({{first}}).distances;
      const std::vector<uint32_t> back = backward.Bfs({{first}}).distances;
      for (uint32_t vertex = first; vertex < plain.vertices; ++vertex) {
        if (there[vertex] != kUnreached && back[vertex] != kUnreached)
          labels[vertex] = labels[first];
      }
    }
    return labels;
  }
};

TEST_P(ComponentsTest, LabelsCountByFirstVertexAndIgnoreDirection) {
  EXPECT_THAT(Labels({7, {{5, 1}, {5, 3}, {6, 0}, {2, 2}}}), ElementsAre(0, 1, 2, 1, 3, 1, 0));
  EXPECT_THAT(Labels({}), IsEmpty());
}

TEST_P(ComponentsTest, AnAvoidedVertexOrAHubIsAComponentByItself) {
  const TestGraph plain{.vertices = 5, .edges = {{0, 1}, {1, 2}, {3, 1}, {3, 4}}, .types = "aaba"};
  EXPECT_THAT(Labels(plain, {"a"}), ElementsAre(0, 0, 0, 1, 1));
  EXPECT_THAT(Labels(plain, {.avoid = {3, 99}}), ElementsAre(0, 0, 0, 1, 2));
  EXPECT_THAT(Labels(plain, {.max_degree = 2}), ElementsAre(0, 1, 2, 3, 3));
  EXPECT_THAT([&] { Labels(plain, {"z"}); }, Raises(ErrorCode::kNotFound, "edge type"));
}

TEST_P(ComponentsTest, AShuffledChainIsOneUntilItIsCut) {
  constexpr uint32_t kLength = 3000;
  std::vector<uint32_t> order(kLength);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [](uint32_t vertex) { return Mix(vertex + FirstSeed()); });
  TestGraph chain = Chain(kLength);
  for (Edge& edge : chain.edges) edge = {order[edge.from], order[edge.to]};
  EXPECT_EQ(Labels(chain), std::vector<uint32_t>(kLength, 0));
  const Rules cut{.avoid = {order[kLength / 3]}};
  EXPECT_EQ(Labels(chain, cut), BySearches(chain, cut));
}

// No row has the bridge among its first arcs, and one of its ends is in the giant.
TEST_P(ComponentsTest, ALateArcJoinsACliqueToTheGiant) {
  for (const bool undirected : {false, true}) {
    TestGraph plain{.vertices = 1510, .undirected = undirected};
    for (uint32_t leaf = 3; leaf < 1500; ++leaf) {
      for (uint32_t hub = 0; hub < 3; ++hub) plain.edges.push_back({leaf, hub});
    }
    for (uint32_t from = 1500; from < 1510; ++from) {
      for (uint32_t to = 1500; to < from; ++to) plain.edges.push_back({from, to});
    }
    plain.edges.push_back({1499, 1505});
    EXPECT_EQ(Labels(plain), std::vector<uint32_t>(plain.vertices, 0));
  }
}

TEST_P(ComponentsTest, RandomFiltersAgreeWithTheReference) {
  for (uint64_t seed = FirstSeed(); seed < FirstSeed() + 6; ++seed) {
    const TestGraph plain = RandomTypedGraph(seed, 700);
    const Rules rules = seed % 3 == 0 ? Rules() : RandomFilteredQuery(seed, plain).rules;
    EXPECT_EQ(Labels(plain, rules), BySearches(plain, rules)) << "seed " << seed;
    EXPECT_EQ(Labels(plain, rules, kStrong), BySearches(plain, rules, kStrong)) << "seed " << seed;
  }
}

TEST_P(ComponentsTest, StrongOnesNeedAWayBack) {
  const TestGraph plain{5, {{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 3}, {2, 4}}};
  EXPECT_THAT(Labels(plain, {}, kStrong), ElementsAre(0, 0, 0, 1, 2));
  EXPECT_THAT(Labels(plain, {.avoid = {1}}, kStrong), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(Labels({}, {}, kStrong), IsEmpty());
}

TEST_P(ComponentsTest, ACallThatIsStoppedLeavesTheRanksWell) {
  const auto graph = engine.Load("g", Chain(100).ToEdgeList());
  int checks = 0;
  const auto stop_at_second = [&] {
    if (++checks == 2) throw Error(ErrorCode::kCancelled, "stopped");
  };
  EXPECT_THAT([&] { Components(*graph, {}, stop_at_second); },
              Raises(ErrorCode::kCancelled, "stopped"));
  EXPECT_THAT(Components(*graph, {}).sizes, ElementsAre(100));
}

INSTANTIATE_TEST_SUITE_P(On, ComponentsTest,
                         SampleOfSetups({{"Planned", {}}, {"Restless", {.turn = {}}}}),
                         NameOfSetup);

}  // namespace
}  // namespace hopwave::testing
