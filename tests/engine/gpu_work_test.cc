// How much work GPUs and their host do, as the emulator counts it.

#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "base/random.h"
#include "bench/plain_graph.h"
#include "engine/reach/rank_pairs.h"
#include "tests/engine/growth.h"
#include "tests/engine/tensor_reference.h"

namespace hopwave::testing {
namespace {

class GpuWork : public ::testing::Test {
 protected:
  ~GpuWork() override { emulator::RestoreDefaults(); }
};

TEST_F(GpuWork, AWholeSearchOfAnyShapeOnOneGpuWaitsTwice) {
  const TestGraph skewed = Generated("kronecker:13");
  for (const TestGraph& plain : {skewed, Generated("road:60"), Chain(3000)}) {
    const WarmSearch search("cuda:0+wide", {}, plain);
    EXPECT_EQ(search.fault, "");
    EXPECT_LE(search[&Counters::host_waits], 2);
    // The reset, the seed, the levels, and a column each of vertices, distances and parents.
    EXPECT_LE(search[&Counters::launches], 6);
  }
  for (const Step step : {Step::kSparsePush, Step::kDensePush, Step::kPull}) {
    EXPECT_LE(WarmSearch("cuda:0", {.forced_step = step}, Chain(30))[&Counters::host_waits], 2);
  }
}

TEST_F(GpuWork, TheKernelPushesAndPullsWhereTheHostsLoopDoes) {
  for (const char* spec : {"kronecker:12", "uniform:11", "road:40"}) {
    const SearchWork in_kernel = WarmSearch("cuda:0", {}, Generated(spec)).work;
    const SearchWork on_host = WarmSearch("cpu", {}, Generated(spec)).work;
    EXPECT_EQ(in_kernel.push_levels, on_host.push_levels) << spec;
    EXPECT_EQ(in_kernel.pull_levels, on_host.pull_levels) << spec;
    EXPECT_EQ(in_kernel.pull_levels == 0, spec == std::string_view("road:40"));
  }
}

TEST_F(GpuWork, ASearchLongerThanATurnLetsItsCallerCancelIt) {
  for (const char* devices : {"cuda:0", "cuda:0,1"}) {
    Engine engine = OpenEngine(devices, {.turn = {}});
    Loaded chain(engine, Chain(50));
    int checkpoints = 0;
    EXPECT_EQ(chain.Bfs({{0}}, [&] { ++checkpoints; }).level_sizes.size(), 50);
    EXPECT_GE(checkpoints, 49);
  }
}

TEST_F(GpuWork, AWarmSearchAllocatesNoDeviceOrPinnedMemory) {
  for (const char* devices : {"cuda:0", "cuda:0,1"}) {
    for (const Mode& mode : Modes()) {
      const WarmSearch search(devices, mode.tuning, Generated("kronecker:9"));
      EXPECT_EQ(search.growth.allocations(), 0) << devices << " " << mode.name;
      EXPECT_GT(search[&Counters::launches], 0);
    }
  }
}

TEST_F(GpuWork, NorDoNewResultsAndWarmBatches) {
  Engine engine = OpenEngine("cuda:0", {.forced_sharing = true});
  const TestGraph plain = Generated("uniform:8");
  Loaded graph(engine, plain);
  const auto work = [&] {
    EXPECT_EQ(graph.FaultInBatch({.sources = {1, 2, 3}, .output = BfsOutput::kDistances}), "");
    EXPECT_EQ(graph.FaultInReach({{{{1}, {2}}, {{3}, {4}}}}), "");
    const uint32_t source = 1;
    BfsResult result;
    hopwave::Bfs(graph.graph(), {.sources = std::span(&source, 1), .output = BfsOutput::kParents},
                 result);
  };
  EXPECT_GT(Growth(work).allocations(), 0);
  EXPECT_EQ(Growth(work).allocations(), 0);
}

TEST_F(GpuWork, ASmallSearchNeitherWaitsForTheDevicesNorCostsItsResultThePinnedMemory) {
  Engine engine = OpenEngine("cuda:0", {.small_query_edges = 30});
  TestGraph plain = Star(20);
  plain.vertices += 2;
  plain.edges.resize(plain.edges.size() + 40, {21, 22});
  Loaded graph(engine, plain);
  EXPECT_FALSE(graph.Bfs({{21}}).work.on_host);
  const auto running = engine.activity().running;
  EXPECT_EQ(graph.FaultIn({.sources = {0}, .max_depth = 1}), "");
  EXPECT_EQ(engine.activity().running, running);
  EXPECT_EQ(Growth([&] { EXPECT_EQ(graph.FaultIn({{21}}), ""); })[&Counters::host_waits], 2);
}

TEST_F(GpuWork, TenThousandPairsTakeAtMostFiftyLaunches) {
  constexpr size_t kPairs = 10'000;
  const TestGraph plain = Generated("kronecker:16");
  Random random(1);
  std::vector<uint32_t> sources;
  std::vector<uint32_t> targets;
  while (sources.size() < kPairs) {
    sources.push_back(random.Below(plain.vertices));
    targets.push_back((sources.back() + 1 + random.Below(plain.vertices - 1)) % plain.vertices);
  }
  Engine engine = OpenEngine("cuda:0+wide");
  const auto graph = engine.Load("g", plain.ToEdgeList());
  ReachResult result;
  const Growth growth([&] {
    hopwave::Reach(*graph, {std::span<const uint32_t>(sources), std::span<const uint32_t>(targets)},
                   result);
  });
  EXPECT_LE(growth[&Counters::launches], 50);
  EXPECT_EQ(result.items_on_devices, kPairs);
  EXPECT_TRUE(std::ranges::equal(result.hops,
                                 bench::PlainGraph(plain.ToEdgeList()).Hops(sources, targets)));
}

TEST_F(GpuWork, OnlyAPairThatOutgrowsItsBlockHasAllTheRanks) {
  const Items items{{{{0}, {3}}, {{0}, {29}}, {{5}, {9}}}};
  Engine engine = OpenEngine("cuda:0,1", {.pair_edges = 10 * PairLaunchView::kLeastLevelCost});
  Loaded chain(engine, Chain(30));
  EXPECT_EQ(chain.FaultInReach(items), "");
  EXPECT_EQ(chain.reach().items_on_devices, 3);
  EXPECT_EQ(chain.reach().items_sharing_launches, 2);

  // So has every pair, if there is no room for a batch that is larger than the last.
  emulator::SetDeviceBytes(1);
  EXPECT_EQ(chain.FaultInReach({std::vector(9, items.items.front())}), "");
  EXPECT_EQ(chain.reach().items_sharing_launches, 0);
}

TEST_F(GpuWork, APairWhoseLevelDoesNotFitItsSlotIsStillAnswered) {
  // Both ends are hubs, so either must grow past its room.
  constexpr uint32_t kLeaves = kMostPairVertices + 2 * PairLaunchView::kSpareEntries;
  TestGraph plain{.vertices = 2 * kLeaves + 2, .edges = {{2, 3}}};
  for (uint32_t leaf = 2; leaf < plain.vertices; leaf += 2) {
    plain.edges.insert(plain.edges.end(), {{0, leaf}, {leaf + 1, 1}});
  }
  Engine engine = OpenEngine("cuda:0+wide");
  Loaded graph(engine, plain);
  Items items{{{{0}, {1}}, {{0}, {3}}}};
  items.items.resize(8, {{2}, {1}});  // So many that the budget would cover the level.
  EXPECT_EQ(graph.FaultInReach(items), "");
  EXPECT_EQ(graph.reach().items_sharing_launches, 7);
}

TEST_F(GpuWork, ABatchSharesAHubAmongItsBlocks) {
  if (!emulator::HasRaceHooks()) GTEST_SKIP() << "this build does not count accesses";
  constexpr uint32_t kHubEdges = 1 << 17;
  TestGraph plain{.vertices = 1 << 14, .edges = std::vector<Edge>(kHubEdges, {0, 1})};
  for (const Step step : {Step::kDensePush, Step::kPull}) {
    Engine engine = OpenEngine("cuda:0+wide", {.forced_step = step, .forced_sharing = true});
    Loaded graph(engine, plain);
    // The second search never comes to vertex 1, so a pull reads all the edges into it.
    const Query query{.sources = {0, 2}, .output = BfsOutput::kLevelSizes, .max_depth = 1};
    const Growth growth([&] { EXPECT_EQ(graph.FaultInBatch(query), ""); });
    EXPECT_GT(growth[&Counters::global_accesses], 2 * kHubEdges);
    EXPECT_LT(growth[&Counters::critical_accesses], growth[&Counters::global_accesses] / 2);
    EXPECT_LT(growth[&Counters::critical_accesses], 2 * kHubEdges);
  }
}

TEST_F(GpuWork, ARoadNetworkOnFourGpusTakesAtMostTwentyCollectivesInAll) {
  const WarmSearch search("cuda:0,1,2,3", {}, Generated("road:500"));
  EXPECT_EQ(search.fault, "");
  EXPECT_GT(search.levels(), 500);
  EXPECT_LE(search.growth.nccl_calls(), 20);
}

TEST_F(GpuWork, SmallLevelsTakeCollectivesOnlyWithoutPeerAccessAndLargeOnesAlways) {
  const auto calls = [](const TestGraph& plain) {
    return WarmSearch("cuda:0,1", {}, plain).growth.nccl_calls();
  };
  EXPECT_EQ(calls(Chain(20)), 2);
  EXPECT_GT(calls(Generated("kronecker:11")), 6);
  emulator::SetPeerAccess(false);
  EXPECT_GT(calls(Chain(20)), 2 * 19);
  emulator::SetPeerAccess(true);
  for (const auto& [name, value] :
       {std::pair("NCCL_P2P_DISABLE", "1"), {"NCCL_P2P_LEVEL", "LOC"}}) {
    setenv(name, value, /*overwrite=*/1);
    EXPECT_GT(calls(Chain(20)), 2 * 19) << name;
    unsetenv(name);
  }
}

TEST_F(GpuWork, AGraphWithNoRoomForRunsIsSearchedWithoutThem) {
  const TestGraph plain = Chain(20, 100'000);
  uint64_t lesser_rank = 0;
  {
    Engine engine = OpenEngine("cuda:0,1");
    const Loaded graph(engine, plain);
    lesser_rank = engine.activity().device_bytes.back();
    EXPECT_GT(engine.activity().device_bytes.front(), lesser_rank + (1 << 20));
  }
  emulator::SetDeviceBytes(lesser_rank + (100 << 10));
  const WarmSearch search("cuda:0,1", {}, plain);
  EXPECT_EQ(search.fault, "");
  EXPECT_GT(search.growth.nccl_calls(), 2 * 19);
}

class GpuTraffic : public ::testing::TestWithParam<int> {
 protected:
  GpuTraffic() { emulator::SetDeviceCount(GetParam()); }
  ~GpuTraffic() override { emulator::RestoreDefaults(); }
};

TEST_P(GpuTraffic, AWarmAggregationSendsJustTheRowsThatOthersNeedAndGivesOneRanksBits) {
  constexpr int64_t kWidth = 8;
  for (const char* spec : {"kronecker:9", "road:25"}) {
    TestGraph plain = Generated(spec);
    plain.undirected = false;
    Random random(1);
    Numbers numbers(plain.vertices * kWidth);
    for (double& number : numbers) number = 1.0 / (1 + random.Below(1000));
    const Tensor x = MakeTensor(DType::kFloat32, numbers, {{plain.vertices, kWidth}});
    Engine engine = OpenEngine("cuda");
    Engine lone = OpenEngine("cpu");
    auto graph = engine.Load("g", plain.ToEdgeList());
    auto whole = lone.Load("g", plain.ToEdgeList());
    graph = PutFeatures(engine, *graph, "x", x.view());
    whole = PutFeatures(lone, *whole, "x", x.view());

    const auto owner = [&](uint32_t id) { return graph->Find(id) / graph->ownership().rows(); };
    std::vector<std::set<std::pair<uint32_t, uint32_t>>> needed(GetParam());
    for (const auto [from, to] : plain.edges) {
      if (owner(from) != owner(to)) needed[owner(from)].emplace(from, owner(to));
    }
    for (const bool gcn : {false, true}) {
      const AggregateQuery query{{.features = "x", .gcn = gcn}};
      const Numbers right =
          NumbersOf(*hopwave::Aggregate(lone.catalog(), *whole, query).aggregated.rows);
      const auto run = [&] {
        EXPECT_EQ(NumbersOf(*hopwave::Aggregate(engine.catalog(), *graph, query).aggregated.rows),
                  right);
      };
      run();
      const Growth growth(run);
      for (size_t rank = 0; rank < needed.size(); ++rank) {
        EXPECT_EQ(growth.input_bytes(rank), needed[rank].size() * kWidth * sizeof(float)) << spec;
      }
    }
  }
}

TEST_P(GpuTraffic, ASampledAggregationSendsEachRowToARankOnce) {
  Engine engine = OpenEngine("cuda");
  const TestGraph plain{2, std::vector<Edge>(500, {0, 1})};
  auto graph = engine.Load("g", plain.ToEdgeList());
  graph = PutFeatures(engine, *graph, "x", MakeTensor(DType::kFloat64, {1, 2}).view());
  const std::vector<Vertex> targets(GetParam(), graph->Find(1));  // One for each rank.
  const Growth growth([&] {
    EXPECT_EQ(
        NumbersOf(*hopwave::Aggregate(engine.catalog(), *graph, {{"x"}, targets}).aggregated.rows),
        Numbers(targets.size(), 500));
  });
  EXPECT_EQ(growth[&Counters::sends], GetParam() - 1);
  EXPECT_EQ(growth.input_bytes(graph->Find(0) / graph->ownership().rows()),
            (GetParam() - 1) * sizeof(double));
}

INSTANTIATE_TEST_SUITE_P(Ranks, GpuTraffic, ::testing::Values(2, 4, 8));

TEST_F(GpuWork, AnAggregationWithNoRoomForWholeRowsGoesInSlices) {
  constexpr int64_t kWidth = 100;
  emulator::SetDeviceBytes(8 << 20);
  Engine engine = OpenEngine("cuda:0,1");
  const TestGraph plain = Generated("uniform:10");
  Numbers x(plain.vertices * kWidth);
  std::iota(x.begin(), x.end(), 0);
  auto graph = engine.Load("g", plain.ToEdgeList());
  graph = PutFeatures(engine, *graph, "x",
                      MakeTensor(DType::kFloat64, x, {{plain.vertices, kWidth}}).view());
  // Room for the result and as much again, where whole rows would take three times as much again.
  const uint64_t own_bytes = x.size() * sizeof(double) / 2;
  emulator::SetDeviceBytes(engine.activity().device_bytes.front() + 2 * own_bytes + (100 << 10));
  const Growth growth([&] {
    EXPECT_EQ(NumbersOf(*hopwave::Aggregate(engine.catalog(), *graph, {{"x"}}).aggregated.rows),
              AggregateOnce(ArcsOf(plain), x, kWidth, Reduce::kSum));
  });
  EXPECT_GT(growth[&Counters::sends], 2);
  EXPECT_LE(growth.input_bytes(0), own_bytes);
}

}  // namespace
}  // namespace hopwave::testing
