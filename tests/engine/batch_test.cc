// Edge types in the shards, edge batches, and graphs read back, on every choice of devices.

#include <gmock/gmock.h>

#include <numeric>

#include "tests/engine/model.h"
#include "tests/engine/reference.h"
#include "tests/engine/setups.h"
#include "tests/engine/tensor_reference.h"
#include "tests/storage/memory_file_system.h"

namespace hopwave::testing {
namespace {

class BatchTest : public ::testing::TestWithParam<std::string> {
 protected:
  MemoryFileSystem files;
  Engine engine = OpenEngine(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Devices, BatchTest, ::testing::ValuesIn(DevicesUnderTest()),
                         [](const auto& info) { return AsTestName(info.param); });

void ExpectSame(const Graph& graph, const Model& model) {
  EXPECT_EQ(graph.info().vertices, model.vertices.size());
  EXPECT_EQ(graph.info().edges, model.edges.size());
  EXPECT_EQ(graph.info().loops,
            std::ranges::count_if(model.edges, [](const auto& e) { return e.from == e.to; }));
  for (const Side side : {Side::kOut, Side::kIn}) EXPECT_EQ(ArcsIn(graph, side), model.Arcs(side));
}

// The seed's bits choose among every kind of graph.
void RunRandomBatches(Engine& engine, uint64_t seed) {
  SCOPED_TRACE(seed);
  Random random(seed);
  const bool typed = (seed & 1) != 0;
  const bool weighted = (seed & 2) != 0;
  Model model{.undirected = (seed & 8) != 0, .deduplicated = (seed & 4) != 0};
  model.skew = model.undirected && model.deduplicated;
  const auto edges = [&](size_t count, uint32_t vertices) {
    NamedEdges drawn = RandomEdges(random, count, vertices, "v", typed, weighted);
    // With few weights, many an edge is also listed the other way round.
    for (NamedEdge& edge : drawn) edge.weight = weighted ? 1 + random.Below(2) : 0;
    return drawn;
  };
  const NamedEdges loaded = edges(130, 20);
  model.Apply(loaded, {});
  EdgeList list = ListOf(loaded);
  list.skew = model.skew;
  const auto first = engine.Load("g", std::move(list), {model.undirected, model.deduplicated});
  const Model at_first = model;

  for (const uint32_t round : {0, 1, 2}) {
    const NamedEdges remove = RandomEdges(random, 15, 25, "v", typed && round != 1, false);
    const NamedEdges add = edges(30, 3 + 20 * round);
    const BatchResult result = engine.ChangeEdges("g", {ListOf(add), ListOf(remove)});
    EXPECT_EQ((std::vector{result.added, result.repeats, result.removed, result.missing,
                           result.new_vertices}),
              model.Apply(add, remove));
    ExpectSame(*result.graph, model);
  }
  ExpectSame(*first, at_first);
}

TEST_P(BatchTest, EveryKindOfGraphFollowsAPlainListThroughLoadsAndBatches) {
  for (uint64_t seed = 0; seed < 16; ++seed) RunRandomBatches(engine, seed);
}

TEST_P(BatchTest, SearchesAndFeaturesAreRightAfterAGraphOutgrowsItsShards) {
  TestGraph plain = Chain(500);
  Numbers x(plain.vertices);
  std::iota(x.begin(), x.end(), 1);
  auto old = engine.Load("g", plain.ToEdgeList());
  old = PutFeatures(engine, *old, "x", MakeTensor(DType::kFloat32, x).view());

  TestGraph added = Star(1600);
  const auto graph = engine.ChangeEdges("g", {.add = added.ToEdgeList()}).graph;
  added.edges.insert(added.edges.end(), plain.edges.begin(), plain.edges.end());
  const std::vector<uint32_t> sources = {1600};
  BfsResult result;
  hopwave::Bfs(*graph, {.sources = std::span(sources), .output = BfsOutput::kParents}, result);
  EXPECT_EQ(result.level_sizes, Reference(added, Direction::kOut).Bfs({sources}).level_sizes);

  x.resize(added.vertices, 0);
  EXPECT_EQ(NumbersOf(*hopwave::Aggregate(engine.catalog(), *graph, {{"x"}}).aggregated.rows),
            AggregateOnce(ArcsOf(added), x, 1, Reduce::kSum));
}

TEST_P(BatchTest, StoredFilesAreTheSameOnAnyDevicesAndComeBackWhole) {
  const auto fill = [](Engine& target, FileSystem& disk) {
    target.catalog().Open("/state", disk);
    Random random(5);
    for (const bool undirected : {false, true}) {
      const std::string name = undirected ? "undirected" : "directed";
      auto graph = target.Load(name, ListOf(RandomEdges(random, 300, 90, "v", true, true)),
                               {.undirected = undirected});
      Numbers x(graph->info().vertices);
      std::iota(x.begin(), x.end(), 1);
      graph = PutFeatures(target, *graph, "x", MakeTensor(DType::kInt64, x).view());
      target.ChangeEdges(name, {ListOf(RandomEdges(random, 20, 120, "v", true, true))});
    }
  };
  fill(engine, files);
  MemoryFileSystem lone_files;
  Engine lone = OpenEngine("cpu");
  fill(lone, lone_files);
  EXPECT_TRUE(files.contents() == lone_files.contents());

  MemoryFileSystem copy = lone_files.AfterPowerCut();
  Engine restarted = OpenEngine(GetParam());
  restarted.catalog().Open("/state", copy);
  EXPECT_EQ(Summary(restarted), Summary(lone));
}

}  // namespace
}  // namespace hopwave::testing
