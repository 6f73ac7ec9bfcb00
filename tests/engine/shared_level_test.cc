// Searches of shards so large that a CPU rank shares their levels among its threads.

#include <gtest/gtest.h>

#include <numeric>

#include "base/random.h"
#include "kernels/cpu/walk/thread_group.h"
#include "tests/engine/loaded.h"
#include "tests/engine/setups.h"

namespace hopwave::testing {
namespace {

// The mean degree gives it two columns of heads. Vertex 0 is a hub at both ends of its edges.
TestGraph LargeTypedGraph(uint32_t vertices) {
  TestGraph graph{.vertices = vertices};
  Random random(vertices);
  for (uint32_t edge = 0; edge < 7 * vertices; ++edge) {
    const auto end = [&]() -> uint32_t {
      return random.Below(100) == 0 ? 0 : random.Below(vertices);
    };
    graph.edges.push_back({end(), end()});
    graph.types += "aab"[edge % 3];
  }
  return graph;
}

class SharedLevelTest : public ::testing::TestWithParam<uint32_t> {};

TEST_P(SharedLevelTest, EachStepAgreesWithTheReference) {
  const uint32_t ranks = GetParam();
  const TestGraph plain = LargeTypedGraph(ranks * cpu::kSmallShard + 777);
  const RankOptions options{.devices = "cpu:" + std::to_string(ranks),
                            .threads = static_cast<int>(2 * ranks + 1)};
  for (const std::optional<Step> step :
       {std::optional<Step>(), {Step::kSparsePush}, {Step::kDensePush}, {Step::kPull}}) {
    SCOPED_TRACE(step ? static_cast<int>(*step) : -1);
    Engine engine(OpenRanks(options).ranks, {.forced_step = step});
    Loaded graph(engine, plain);
    EXPECT_EQ(graph.FaultIn({{5}, Direction::kOut, BfsOutput::kParents}), "");
    EXPECT_GT(graph.search().distances.size(), plain.vertices / 2);
    EXPECT_EQ(graph.FaultIn({{6}, Direction::kBoth, BfsOutput::kDistances}), "");
    EXPECT_EQ(
        graph.FaultIn({.sources = {7, 8}, .rules = {.types = "a", .avoid = {9}, .max_degree = 12}}),
        "");
  }
}

// Rank 0 takes this graph's levels for all, and they are wide enough for it to share among threads.
TEST_P(SharedLevelTest, AWideRunAgreesWithTheReference) {
  constexpr uint32_t kWidth = 3000;
  TestGraph plain{.vertices = 30 * kWidth};
  for (uint32_t vertex = kWidth; vertex < plain.vertices; ++vertex) {
    plain.edges.insert(plain.edges.end(),
                       {{vertex - kWidth, vertex}, {(vertex - kWidth) ^ 1, vertex}});
  }
  Query query{std::vector<uint32_t>(kWidth)};
  std::iota(query.sources.begin(), query.sources.end(), 0);
  Engine engine(OpenRanks({.devices = "cpu:" + std::to_string(GetParam()), .threads = 3}).ranks);
  EXPECT_EQ(Loaded(engine, plain).FaultIn(query), "");
}

INSTANTIATE_TEST_SUITE_P(Ranks, SharedLevelTest, ::testing::Values(1, 2));

}  // namespace
}  // namespace hopwave::testing
