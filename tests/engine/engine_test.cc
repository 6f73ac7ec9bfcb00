// The engine around the searches: devices, the catalog, refusals and concurrent callers.

#include <gmock/gmock.h>

#include <cstdlib>
#include <iterator>
#include <numeric>
#include <thread>

#include "bench/plain_graph.h"
#include "bench/verifier.h"
#include "graph/edge_collector.h"
#include "tests/engine/faults.h"
#include "tests/engine/loaded.h"
#include "tests/engine/setups.h"
#include "tests/support/errors.h"

namespace hopwave::testing {

std::vector<std::string> DevicesUnderTest() {
  return ChosenDevices("cpu cpu:2 cpu:3 3xcpu cpu:4 cpu:5 cpu:8");
}

namespace {

using ::testing::ElementsAre;

TEST(Devices, MalformedChoicesAreRefused) {
  for (const char* spec : {"", "gpu", "cpu:0", "cpu:", "cpu:-1", "cpu:2,3", "cpu:257", "cpu:2x",
                           "cuda:", "cuda:0,", "cuda:a", "cpu:99999999999"}) {
    EXPECT_THAT([&] { OpenRanks({.devices = spec}); },
                Raises(ErrorCode::kInvalidArgument, "not a choice of devices"))
        << spec;
  }
  EXPECT_THAT([] { Engine({}); }, Raises(ErrorCode::kInvalidArgument, "at least one rank"));
}

TEST(Devices, AGpuThatIsNotThereIsRefused) {
  EXPECT_THAT([] { OpenRanks({.devices = "cuda:200"}); },
              Raises(ErrorCode::kFailedPrecondition, "200"));
}

TEST(Devices, ThreadsAreDividedAmongRanks) {
  const Engine engine(OpenRanks({.devices = "cpu:3", .threads = 7}).ranks);
  std::vector<uint32_t> threads;
  for (const DeviceInfo& device : engine.devices()) threads.push_back(device.threads);
  EXPECT_THAT(threads, ElementsAre(2, 2, 3));
}

// On the last choice of devices, which has several ranks, and with a pause after every level.
class EngineTest : public ::testing::Test {
 protected:
  Engine engine = OpenEngine(DevicesUnderTest().back(), {.turn = {}});
};

TEST_F(EngineTest, LoopsAndRepeatsAreKeptUnlessAskedOtherwise) {
  const TestGraph plain{3, {{0, 1}, {0, 1}, {1, 0}, {2, 2}, {2, 2}, {1, 2}}};
  const auto counts = [&](const LoadOptions& options) {
    const GraphInfo info = engine.Load("g", plain.ToEdgeList(), options)->info();
    return std::vector{info.edges, info.arcs, info.loops};
  };
  EXPECT_THAT(counts({}), ElementsAre(6, 6, 2));
  EXPECT_THAT(counts({.deduplicate = true}), ElementsAre(4, 4, 1));
  EXPECT_THAT(counts({.undirected = true}), ElementsAre(3, 5, 1));
}

TEST_F(EngineTest, ASmallGraphStillSpreadsOverEveryRank) {
  const auto graph = engine.Load("g", Chain(engine.devices().size()).ToEdgeList());
  for (const ShardInfo& shard : graph->info().shards) EXPECT_EQ(shard.vertices, 1);
}

TEST_F(EngineTest, AGraphWithNoVerticesLoadsAndExpands) {
  EXPECT_EQ(Loaded(engine, {}).Expand({}), Expansion{});
}

TEST_F(EngineTest, ResultsComeInTheUsersOwnIds) {
  EdgeCollector wide;
  wide.AddEdge(INT64_MAX, int64_t{-5});
  const auto numbers = engine.Load("numbers", std::move(wide).Finish());
  const std::array<int64_t, 1> number = {INT64_MAX};
  BfsResult result;
  hopwave::Bfs(*numbers, {.sources = std::span(number), .output = BfsOutput::kParents}, result);
  EXPECT_THAT(std::get<std::span<const int64_t>>(result.vertices), ElementsAre(INT64_MAX, -5));
  EXPECT_THAT(std::get<std::span<const int64_t>>(result.parents),
              ElementsAre(INT64_MAX, INT64_MAX));

  EdgeCollector text;
  text.AddEdge("7", "007");
  const auto names = engine.Load("names", std::move(text).Finish());
  const std::array<std::string_view, 1> name = {"7"};
  hopwave::Bfs(*names, {.sources = std::span(name), .output = BfsOutput::kDistances}, result);
  EXPECT_THAT(std::get<std::span<const std::string_view>>(result.vertices),
              ElementsAre("7", "007"));
}

TEST_F(EngineTest, BadQueriesAreRefusedWithTheirCause) {
  Loaded chain(engine, Chain(10));
  EXPECT_THAT([&] { chain.Bfs({{1, 15}}); }, Raises(ErrorCode::kNotFound, "no vertex 15"));
  EXPECT_THAT([&] { chain.Bfs({.sources = {1}, .target = 15}); },
              Raises(ErrorCode::kNotFound, "no vertex 15"));
  EXPECT_THAT([&] { chain.Bfs({}); }, Raises(ErrorCode::kInvalidArgument, "needs a source"));
  EXPECT_THAT([&] { chain.Expand({12}); }, Raises(ErrorCode::kInvalidArgument, "bit 12"));
  Array<uint32_t> found;
  EXPECT_THAT([&] { hopwave::ExpandFrontier(chain.graph(), std::vector<uint32_t>(2), found); },
              Raises(ErrorCode::kInvalidArgument, "need 1"));
  EXPECT_EQ(chain.FaultIn({{0}}), "");
}

TEST_F(EngineTest, NamesThatCouldLeaveAFolderAreRefused) {
  for (const std::string& name :
       std::vector<std::string>{"", "..", "a/b", "-x", "a\nb", "a b", std::string(129, 'a')}) {
    EXPECT_THAT([&] { engine.Load(name, Chain(2).ToEdgeList()); },
                Raises(ErrorCode::kInvalidArgument, "cannot name a graph"));
  }
}

TEST_F(EngineTest, AGraphInUseOutlivesItsNameAndThenFreesEverything) {
  const uint64_t before = HostBudget().used();
  {
    Loaded first(engine, Chain(5));
    const Loaded second(engine, Chain(9));
    EXPECT_EQ(engine.catalog().Find("test")->info().vertices, 9);
    engine.catalog().Remove("test");
    EXPECT_THAT([&] { engine.catalog().Find("test"); }, Raises(ErrorCode::kNotFound, "\"test\""));
    EXPECT_EQ(first.FaultIn({{0}}), "");
  }
  EXPECT_EQ(HostBudget().used(), before);
}

// Raises on its nth call.
auto CancelAt(int nth) {
  return [calls = std::make_shared<int>(nth)] {
    if (--*calls == 0) throw Error(ErrorCode::kCancelled, "cancelled");
  };
}

TEST_F(EngineTest, ASearchCancelledAtAnyLevelLeavesTheNextOneRight) {
  Loaded graph(engine, Generated("road:12"));
  for (int nth = 1; nth < 12; ++nth) {
    EXPECT_THAT([&] { graph.Bfs({{5}}, CancelAt(nth)); }, Raises(ErrorCode::kCancelled, ""));
    EXPECT_EQ(graph.FaultIn({{70}}), "");
  }
}

TEST_F(EngineTest, ALoadThatStopsAtAnyStepLeavesTheOldGraphAndNoMemory) {
  engine.Load("g", Chain(5).ToEdgeList());
  const uint64_t before = HostBudget().used();
  for (int nth = 1; nth <= 4; ++nth) {
    EXPECT_THAT([&] { engine.Load("g", Chain(9).ToEdgeList(), {}, CancelAt(nth)); },
                Raises(ErrorCode::kCancelled, ""));
    EXPECT_EQ(HostBudget().used(), before);
  }
  EXPECT_EQ(engine.catalog().Find("g")->info().vertices, 5);
}

TEST_F(EngineTest, ALoadThatRunsOutOfMemoryAtAnyPointIsRefusedCleanly) {
  const TestGraph plain = Generated("kronecker:10");
  const uint64_t limit = HostBudget().limit();
  const uint64_t before = HostBudget().used();
  int refusals = 0;
  for (uint64_t room = 0; engine.catalog().List().empty(); room += 16'384) {
    EXPECT_EQ(HostBudget().used(), before);
    EdgeList edges = plain.ToEdgeList();
    HostBudget().set_limit(HostBudget().used() + room);
    try {
      engine.Load("g", std::move(edges));
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::kResourceExhausted);
      ++refusals;
    }
    HostBudget().set_limit(limit);
  }
  EXPECT_GT(refusals, 3);
}

TEST_F(EngineTest, AShortSearchPassesALongOneThatIsUnderWay) {
  Loaded chain(engine, Chain(50));
  const std::array<uint32_t, 1> near_the_end = {47};
  BfsResult passing;
  int turns = 0;
  const BfsResult& result = chain.Bfs({{0}}, [&] {
    if (++turns == 10) hopwave::Bfs(chain.graph(), {.sources = std::span(near_the_end)}, passing);
  });
  EXPECT_EQ(passing.level_sizes.size(), 3);
  EXPECT_EQ(result.level_sizes.size(), 50);
}

TEST_F(EngineTest, ConcurrentSearchesAndLoadsAllGetRightAnswers) {
  const TestGraph plain = Generated("road:12");
  const auto shared = engine.Load("shared", plain.ToEdgeList());
  const Reference reference(plain, Direction::kOut);
  std::vector<std::jthread> callers;
  callers.reserve(8);
  for (uint32_t caller = 0; caller < 8; ++caller) {
    callers.emplace_back([&, caller] {
      BfsResult result;
      for (uint32_t round = 0; round < 3; ++round) {
        const std::vector<uint32_t> sources = {caller * 10 + round};
        hopwave::Bfs(*shared, {.sources = std::span(sources)}, result);
        EXPECT_EQ(result.level_sizes, reference.Bfs({sources}).level_sizes);
        EXPECT_EQ(Loaded(engine, Chain(3 + caller)).FaultIn({{round}}), "");
      }
    });
  }
}

// Levels large enough for crews, several batches and full grids, as a server would run them.
TEST(LargerGraphs, AgreeWithTheReferenceInEveryMode) {
  for (const char* spec : {"kronecker:14", "uniform:13"}) {
    const TestGraph plain = Generated(spec);
    const Reference reference(plain, Direction::kOut, {});
    for (const std::string& devices : {DevicesUnderTest().front(), DevicesUnderTest().at(1)}) {
      for (const Mode& mode : Modes()) {
        Engine engine = OpenEngine(WithWideGrids(devices), mode.tuning);
        Loaded graph(engine, plain);
        for (const BfsOutput output : {BfsOutput::kDistances, BfsOutput::kParents}) {
          const Query query{.sources = {1, 2}, .output = output};
          EXPECT_EQ(FaultIn(graph.Bfs(query), query, reference, graph.graph().info()), "")
              << spec << " on " << devices << " " << mode.name;
        }
      }
    }
  }
}

TEST(LargerGraphs, AgreeWithTheReferenceUnderFiltersInBatchesAndInPairs) {
  TestGraph plain = Generated("kronecker:12");
  for (const Edge edge : plain.edges) plain.types += "aab"[Mix(edge.from + edge.to) % 3];
  const Rules rules{"a", {3, 30, 300}, 400};
  std::vector<uint32_t> sources(24);
  std::iota(sources.begin(), sources.end(), 0);
  for (const std::string& devices : {DevicesUnderTest().front(), DevicesUnderTest().at(1)}) {
    for (const Direction direction : {Direction::kOut, Direction::kBoth}) {
      plain.undirected = direction == Direction::kOut;
      Engine engine = OpenEngine(WithWideGrids(devices), {.small_level_edges = 0});
      Loaded graph(engine, plain);
      Query query{sources, direction, BfsOutput::kDistances};
      query.rules = rules;
      EXPECT_EQ(graph.FaultInBatch(query), "") << devices;
      query.output = BfsOutput::kParents;
      query.subgraph = Subgraph::kTraversed;
      EXPECT_EQ(graph.FaultIn(query), "") << devices;
      Items items{.direction = direction, .rules = rules};
      for (const uint32_t source : sources) items.items.push_back({{source}, {100 + source}});
      EXPECT_EQ(graph.FaultInReach(items), "") << devices;
    }
  }
}

TEST_F(EngineTest, TheBenchmarksVerifierCatchesEachKindOfWrongAnswer) {
  const TestGraph plain{5, {{0, 1}, {1, 2}, {0, 3}, {2, 4}}};
  const EdgeList edges = plain.ToEdgeList();
  bench::Verifier verifier(edges, /*undirected=*/false);
  const auto check = [&](std::vector<uint32_t> vertices, Array<uint32_t> distances,
                         std::vector<uint32_t> parents) {
    BfsResult result{.level_sizes = std::vector<uint64_t>(distances.back() + 1),
                     .vertices = std::span(vertices),
                     .distances = std::move(distances),
                     .parents = std::span(parents)};
    for (const uint32_t distance : result.distances) ++result.level_sizes[distance];
    verifier.Check(edges.ids, int64_t{0}, result);
  };
  EXPECT_NO_THROW(check({0, 1, 3, 2, 4}, {0, 1, 1, 2, 3}, {0, 0, 0, 1, 2}));
  EXPECT_THAT([&] { check({0, 1, 3, 2}, {0, 1, 1, 2}, {}); },
              Raises(ErrorCode::kInternal, "missing"));
  EXPECT_THAT([&] { check({0, 1, 3, 2, 4}, {0, 1, 1, 2, 2}, {}); },
              Raises(ErrorCode::kInternal, "no edge from the level above"));
  EXPECT_THAT([&] { check({0, 1, 3, 2, 4}, {0, 1, 1, 2, 3}, {0, 0, 0, 3, 2}); },
              Raises(ErrorCode::kInternal, "none from its parent"));
}

TEST(Benchmarks, TheirPlainSearchesAgreeWithTheReference) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const TestGraph graph = RandomTypedGraph(seed, 60);
    const Reference reference(graph, Direction::kOut);
    bench::PlainGraph plain(graph.ToEdgeList());
    std::vector<uint32_t> targets(graph.vertices);
    std::iota(targets.begin(), targets.end(), 0);
    for (const uint32_t source : targets) {
      const std::vector<uint32_t> distances = reference.Bfs({{source}}).distances;
      EXPECT_EQ(plain.Hops(std::vector(targets.size(), source), targets),
                std::vector<int32_t>(distances.begin(), distances.end()));
      std::vector<uint64_t> sizes;
      for (const auto& level : plain.Levels(source, 2)) sizes.push_back(level.size());
      EXPECT_EQ(sizes, reference.Bfs({.sources = {source}, .max_depth = 2}).level_sizes);
    }
  }
}

}  // namespace
}  // namespace hopwave::testing
