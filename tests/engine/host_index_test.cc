// What the reachability index does alike whatever the devices: its proofs, repairs and upkeep.

#include <gmock/gmock.h>

#include <future>
#include <thread>

#include "engine/components/components.h"
#include "engine/traversals.h"
#include "tests/engine/index_history.h"
#include "tests/engine/random_queries.h"
#include "tests/engine/setups.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

struct EveryPair {
  explicit EveryPair(uint32_t vertices) {
    for (uint32_t pair = 0; pair < vertices * vertices; ++pair) {
      sources.push_back(pair / vertices);
      targets.push_back(pair % vertices);
    }
  }
  ReachQuery Query() const {
    return {.sources = std::span(sources), .targets = std::span(targets)};
  }

  std::vector<uint32_t> sources;
  std::vector<uint32_t> targets;
};

ReachResult AnswerOf(const Graph& graph, const ReachQuery& query) {
  ReachResult result;
  hopwave::Answer(graph, query, result);
  return result;
}

// Of all pairs and a pair of sets, under a seeded mix of everything that a query can say.
void ExpectSameAnswers(const Graph& indexed, const Graph& bare, const TestGraph& plain,
                       uint64_t seed) {
  Random random(seed);
  const EveryPair pairs(plain.vertices);
  const Items drawn = RandomItems(seed, plain, 0, 1);
  ReachQuery query = pairs.Query();
  query.set_pairs.push_back(
      {{std::span(drawn.items[0].sources)}, {std::span(drawn.items[0].targets)}});
  query.direction = drawn.direction;
  query.hops = random.Below(2) == 0;
  if (random.Below(2) == 0) {
    query.filter = {.avoid = std::span(drawn.rules.avoid), .max_degree = drawn.rules.max_degree};
    for (const char type : drawn.rules.types) query.filter.edge_types.emplace_back(1, type);
    query.max_depth = drawn.max_depth;
    query.max_edges = drawn.max_edges;
  }
  if (random.Below(4) == 0 && query.direction == Direction::kOut) {
    query.filter.pattern = std::array{"a+/b?", "^a*", "(a|^b)+"}[random.Below(3)];
  }
  const ReachResult with = AnswerOf(indexed, query);
  const ReachResult without = AnswerOf(bare, query);
  const bool budgeted = query.max_edges.has_value();
  query.max_edges.reset();
  const ReachResult whole = budgeted ? AnswerOf(bare, query) : AnswerOf(indexed, query);
  for (size_t i = 0; i < with.statuses.size(); ++i) {
    const bool now_known = without.statuses[i] == ReachStatus::kTruncated &&
                           with.statuses[i] != ReachStatus::kTruncated;
    const ReachResult& right = now_known ? whole : without;
    ASSERT_EQ(with.statuses[i], right.statuses[i]) << "item " << i << ", query " << seed;
    if (query.hops) {
      ASSERT_EQ(with.hops[i], right.hops[i]) << "item " << i << ", query " << seed;
    }
  }
}

class HostIndex : public ::testing::Test {
 protected:
  std::shared_ptr<const Graph> Indexed(const TestGraph& plain) {
    auto graph = engine.Load("g", plain.ToEdgeList());
    BuildIndex(*graph);
    return graph;
  }

  std::shared_ptr<const Graph> Change(const TestGraph& added, const TestGraph& gone) {
    return engine.ChangeEdges("g", {added.ToEdgeList(), gone.ToEdgeList()}).graph;
  }

  static ReachStatus StatusOf(const Graph& graph, uint32_t from, uint32_t to) {
    const std::array ends = {from, to};
    const std::span<const uint32_t> all(ends);
    return AnswerOf(graph, {.sources = all.first(1), .targets = all.last(1), .hops = false})
        .statuses[0];
  }

  Engine engine = OpenEngine("cpu:3", HostMode().tuning);
};

TEST_F(HostIndex, NoVersionOfAHistoryIsEverMisjudgedAndMostPairsStaySettled) {
  const uint64_t seeds = std::getenv("HOPWAVE_TEST_LONG") != nullptr ? 4000 : 56;
  double shares = 0;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    History history(seed, 64 + seed % 20);
    std::vector versions = {std::pair(Indexed(history.plain), history.plain)};
    for (int round = 0; round < 8; ++round) {
      engine.ChangeEdges("g", history.Next());
      versions.emplace_back(round == 4 ? engine.catalog().Compact("g") : engine.catalog().Find("g"),
                            history.plain);
      if (round % 3 != 1) shares += ShareProven(*versions.back().first, history.plain) / 5;
    }
    for (size_t i = seed % 3; i < versions.size(); i += 3)
      ShareProven(*versions[i].first, versions[i].second);
  }
  EXPECT_GT(shares / static_cast<double>(seeds), 0.6);
}

TEST_F(HostIndex, EveryPairGetsTheSameAnswerWithItAsWithoutUnderEveryFilter) {
  const uint64_t seeds = std::getenv("HOPWAVE_TEST_LONG") != nullptr ? 1000 : 14;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    History history(seed, 24);
    auto indexed = Indexed(history.plain);
    for (uint64_t round = 0; round < 4; ++round) {
      const auto bare = engine.Load("bare", history.plain.ToEdgeList());
      if (bare->traits().type_names.size() < 2) break;
      ExpectSameAnswers(*indexed, *bare, history.plain, 4 * seed + round);
      indexed = engine.ChangeEdges("g", history.Next()).graph;
      if (round == 1) BuildIndex(*indexed);
    }
    EXPECT_GT(DescribeIndex(*indexed).settled, 0);
  }
}

TEST_F(HostIndex, ALongChainOfCyclesNeedsNoDeepStackAndNoSearch) {
  constexpr uint32_t kLength = 90'000;
  TestGraph plain = Chain(kLength);
  for (uint32_t first = 0; first < kLength; first += 3) plain.edges.push_back({first + 2, first});
  const auto graph = Indexed(plain);
  const ComponentsResult found = StrongComponents(*graph, {});
  EXPECT_EQ(found.sizes, Array<uint32_t>(kLength / 3, 3));
  EXPECT_EQ(found.labels.back(), kLength / 3 - 1);
  EXPECT_EQ(StatusOf(*graph, 1, kLength - 1), ReachStatus::kReachable);
  EXPECT_EQ(StatusOf(*graph, kLength - 1, 1), ReachStatus::kUnreachable);
  EXPECT_EQ(DescribeIndex(*graph).settled, 2);
  EXPECT_LE(DescribeIndex(*graph).bytes, 96 * kLength);

  const auto ring = Change({kLength, {{kLength - 1, 0}}}, {});
  EXPECT_THAT(StrongComponents(*ring, {}).sizes, ::testing::ElementsAre(kLength));
  EXPECT_EQ(StatusOf(*ring, kLength - 1, 1), ReachStatus::kReachable);
  EXPECT_EQ(StatusOf(*graph, kLength - 1, 1), ReachStatus::kUnreachable);
}

TEST_F(HostIndex, ASearchThatPrunesFarMoreThanItKeepsStillCountsItsHops) {
  constexpr uint32_t kLength = 60;
  TestGraph comb = Chain(kLength);
  for (uint32_t tooth = 0; tooth < 20 * kLength; ++tooth) {
    comb.edges.push_back({tooth % kLength, comb.vertices++});
    comb.edges.push_back({comb.vertices++, tooth % kLength});
  }
  const std::vector<uint32_t> first = {0};
  const std::vector<uint32_t> last = {kLength - 1};
  const ReachQuery query{.sources = std::span(first), .targets = std::span(last), .paths = true};
  EXPECT_EQ(AnswerOf(*Indexed(comb), query).hops[0], kLength - 1);
}

TEST_F(HostIndex, ABatchTooLargeToRepairSpoilsOnlyWhatItCould) {
  Indexed(Chain(1000));  // Too long for a lookup to follow.
  const TestGraph many{1000, std::vector<Edge>(Lineage::kRemembered + 1, Edge{999, 100})};
  const auto added = Change(many, {});
  EXPECT_EQ(StatusOf(*added, 600, 500), ReachStatus::kReachable);
  EXPECT_EQ(DescribeIndex(*added).settled, 0);
  EXPECT_EQ(StatusOf(*added, 0, 999), ReachStatus::kReachable);
  EXPECT_EQ(DescribeIndex(*added).settled, 1);
  EXPECT_EQ(DescribeIndex(*added).state, IndexState::kStale);

  BuildIndex(*added);
  const auto removed = Change({}, {1000, {{999, 100}}});
  EXPECT_EQ(StatusOf(*removed, 600, 500), ReachStatus::kUnreachable);
  EXPECT_EQ(DescribeIndex(*removed).settled, 1);
  EXPECT_EQ(StatusOf(*removed, 600, 0), ReachStatus::kUnreachable);
  EXPECT_EQ(DescribeIndex(*removed).settled, 2);
}

TEST_F(HostIndex, ReadersOfManyVersionsAgreeWithTheReferenceWhileItIsRepairedAndRebuilt) {
  History history(2, 64);
  Indexed(history.plain);
  std::vector<std::future<double>> readers;
  for (int round = 0; round < 12; ++round) {
    const auto graph = engine.ChangeEdges("g", history.Next()).graph;
    readers.push_back(std::async(std::launch::async, [=, plain = history.plain] {
      if (round % 4 == 3) BuildIndex(*graph);
      return ShareProven(*graph, plain);
    }));
  }
  EXPECT_GT(readers.back().get(), 0.7);
}

TEST_F(HostIndex, ABuildWithNoRoomIsRefusedAndCanBeTriedAgain) {
  const auto graph = engine.Load("g", Chain(50'000).ToEdgeList());
  const uint64_t limit = HostBudget().limit();
  HostBudget().set_limit(HostBudget().used() + 1'000'000);
  EXPECT_THAT([&] { BuildIndex(*graph); }, Raises(ErrorCode::kResourceExhausted, ""));
  HostBudget().set_limit(limit);
  EXPECT_EQ(DescribeIndex(*graph).state, IndexState::kNone);
  BuildIndex(*graph);
  EXPECT_EQ(DescribeIndex(*graph).state, IndexState::kReady);
}

TEST(IndexUnasked, ComesOnceMissesHaveCostAsMuchAndOnlyIfItFits) {
  Engine engine = OpenEngine("cpu", {.small_query_edges = UINT64_MAX, .indexes_by_itself = true});
  const auto graph = engine.Load("g", Chain(4000).ToEdgeList());
  const auto ask = [&](uint32_t from, uint32_t to, size_t count) {
    const std::vector<uint32_t> sources(count, from);
    const std::vector<uint32_t> targets(count, to);
    AnswerOf(*graph, {.sources = std::span(sources), .targets = std::span(targets)});
    return DescribeIndex(*graph).state;
  };
  EXPECT_EQ(ask(0, 3999, 100), IndexState::kNone);  // It would not have spared these.
  EXPECT_EQ(ask(2001, 2000, 10), IndexState::kNone);
  const uint64_t limit = HostBudget().limit();
  HostBudget().set_limit(HostBudget().used() + 1'000'000);
  EXPECT_EQ(ask(2001, 2000, 100), IndexState::kNone);
  HostBudget().set_limit(limit);
  EXPECT_NE(ask(2001, 2000, 1), IndexState::kNone);
  BuildIndex(*graph);
  EXPECT_EQ(DescribeIndex(*graph).builds, 1);
}

}  // namespace
}  // namespace hopwave::testing
