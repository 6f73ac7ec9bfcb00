// Swapping, staging, the rules of edge batches, and the estimate of a load's memory.

#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "sharding/radix_sort.h"
#include "tests/engine/model.h"
#include "tests/engine/reference.h"
#include "tests/engine/setups.h"
#include "tests/engine/tensor_reference.h"
#include "tests/storage/memory_file_system.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class VersionTest : public ::testing::Test {
 protected:
  std::shared_ptr<const Graph> Load(uint32_t length, bool staged = false) {
    return engine.Load("g", Chain(length).ToEdgeList(), {.staged = staged});
  }

  Numbers Read(const Graph& graph) {
    return NumbersOf(graph.features().Find("x")->Read(graph.topology().vertices()).view());
  }

  std::shared_ptr<const Graph> Latest() { return catalog.Find("g"); }

  static Tensor Floats(const Numbers& numbers) { return MakeTensor(DType::kFloat32, numbers); }

  Engine engine = OpenEngine(DevicesUnderTest().back());
  Catalog& catalog = engine.catalog();
};

TEST_F(VersionTest, VersionsRiseThroughSwapsBatchesAndUnloads) {
  EXPECT_EQ(Load(2)->version(), 1);
  EXPECT_EQ(Load(3)->version(), 2);
  EXPECT_EQ(engine.ChangeEdges("g", {}).graph->version(), 3);
  EXPECT_EQ(catalog.Remove("g"), 3);
  EXPECT_THAT([&] { catalog.Remove("g"); }, Raises(ErrorCode::kNotFound, "no graph named"));
  EXPECT_EQ(Load(2)->version(), 4);
  EXPECT_EQ(engine.Load("other", Chain(2).ToEdgeList())->version(), 1);
}

TEST_F(VersionTest, AStagedVersionTakesFeaturesUnseenAndServesOnceActivated) {
  const auto staged = Load(2, /*staged=*/true);
  EXPECT_THAT([&] { catalog.Find("g"); }, Raises(ErrorCode::kNotFound, "activate it"));
  PutFeatures(engine, *staged, "x", Floats({5, 6}).view());
  EXPECT_THAT([&] { catalog.Activate("g", 7); }, Raises(ErrorCode::kFailedPrecondition, "not 7"));
  EXPECT_EQ(catalog.Activate("g", 1)->version(), staged->version());
  EXPECT_THAT(Read(*catalog.Find("g")), ElementsAre(5, 6));
  EXPECT_THAT([&] { catalog.Activate("g"); }, Raises(ErrorCode::kNotFound, "is staged"));

  Load(3, /*staged=*/true);
  catalog.Discard("g");
  EXPECT_TRUE(catalog.List(Stage::kStaged).empty());
  EXPECT_EQ(&Latest()->topology(), &staged->topology());
}

TEST_F(VersionTest, ActivatingNeverLowersTheActiveVersion) {
  Load(2, /*staged=*/true);
  Load(3);
  EXPECT_EQ(catalog.Activate("g", 1)->version(), 3);
  EXPECT_EQ(catalog.Find("g")->info().vertices, 2);
}

TEST_F(VersionTest, AFeatureWriteThatABatchOvertookReachesTheNewVersion) {
  const auto old = PutFeatures(engine, *Load(3), "x", Floats({1, 2, 3}).view());
  const auto graph = engine.ChangeEdges("g", {ListOf({{"2", "9"}})}).graph;
  const Vertex vertex = old->Find(int64_t{1});
  catalog.UpdateFeatures(*old, "x", {&vertex, 1}, Floats({7}).view());
  EXPECT_THAT(Read(*graph), ElementsAre(1, 7, 3, 0));
  EXPECT_THAT(Read(*old), ElementsAre(1, 2, 3));
  PutFeatures(engine, *old, "x", Floats({4, 5, 6}).view());
  EXPECT_THAT(Read(*Latest()), ElementsAre(4, 5, 6, 0));
  catalog.DropFeatures(*old, "x");
  EXPECT_TRUE(Latest()->features().List().empty());
  EXPECT_THAT(Read(*graph), ElementsAre(1, 7, 3, 0)) << "a version keeps what it had";

  Load(2);
  PutFeatures(engine, *graph, "x", Floats({1, 2, 3, 4}).view());
  const Vertex gone_and_kept[] = {graph->Find(int64_t{9}), graph->Find(int64_t{0})};
  EXPECT_EQ(
      catalog.UpdateFeatures(*graph, "x", gone_and_kept, Floats({8, 9}).view()).graph->version(),
      3);
  EXPECT_THAT(Read(*Latest()), ElementsAre(9, 2));
}

TEST_F(VersionTest, ASetStaysThroughBatchesThatRenumberItsVertices) {
  Engine sharded = OpenEngine("cpu:3");
  auto old = sharded.Load("g", Chain(40).ToEdgeList());
  const std::vector<std::string> members = {"0", "1", "2", "17", "39"};
  PutSet(sharded.catalog(), *old, "early", members);
  old = sharded.catalog().Find("g");
  auto graph = sharded.ChangeEdges("g", {Chain(4000).ToEdgeList()}).graph;
  ASSERT_NE(graph->ownership().rows(), old->topology().ownership().rows());
  EXPECT_EQ(MembersOf(*graph, "early"), members);

  PutSet(sharded.catalog(), *old, "overtaken", members);
  sharded.catalog().DropVertexSet(*old, "early");
  graph = sharded.catalog().Find("g");
  EXPECT_EQ(MembersOf(*graph, "overtaken"), members);
  EXPECT_EQ(graph->vertex_sets().List().size(), 1);
  EXPECT_EQ(MembersOf(*old, "early"), members);
}

TEST_F(VersionTest, ASetFollowsTheVersionThatItWasPutToUntilThatIsRemoved) {
  const auto active = Load(3);
  PutSet(catalog, *active, "s", {"0"});
  const auto staged = Load(3, /*staged=*/true);
  EXPECT_TRUE(staged->vertex_sets().List().empty());
  PutSet(catalog, *staged, "s", {"2", "1", "2"});
  EXPECT_THAT(MembersOf(*catalog.Find("g"), "s"), ElementsAre("0"));
  EXPECT_THAT(MembersOf(*catalog.Activate("g"), "s"), ElementsAre("1", "2"));

  const auto reloaded = Load(3);
  PutSet(catalog, *staged, "late", {"0"});
  EXPECT_THAT(MembersOf(*reloaded, "s"), ElementsAre("1", "2"));
  EXPECT_THAT(MembersOf(*Latest(), "late"), ElementsAre("0"));

  const auto discarded = Load(3, /*staged=*/true);
  catalog.Discard("g");
  Load(3, /*staged=*/true);
  EXPECT_THAT([&] { PutSet(catalog, *discarded, "s", {}); },
              Raises(ErrorCode::kNotFound, "removed"));
}

TEST_F(VersionTest, ASetNeedsAFitNameAndOutlastsItsDropForWhoeverHoldsIt) {
  const auto graph = Load(3);
  for (const char* const name : {"", "../s", "a b"}) {
    EXPECT_THAT([&] { PutSet(catalog, *graph, name, {}); },
                Raises(ErrorCode::kInvalidArgument, "name a vertex set"));
  }
  const auto set =
      catalog.PutVertexSet(*graph, "s", VertexSet({graph->topology().vertices()[1]})).item;
  catalog.DropVertexSet(*graph, "s");
  EXPECT_THAT(set->vertices(), ElementsAre(graph->topology().vertices()[1]));
  EXPECT_THAT([&] { catalog.DropVertexSet(*graph, "s"); }, Raises(ErrorCode::kNotFound, "\"s\""));
}

TEST_F(VersionTest, BatchesThatComeAtOnceAreAllApplied) {
  Load(1);
  {
    std::vector<std::jthread> callers(4);
    for (int first = 1; std::jthread & caller : callers) {
      caller = std::jthread([this, first] {
        for (int leaf = first; leaf < first + 3; ++leaf) {
          const auto graph = engine.ChangeEdges("g", {ListOf({{"0", std::to_string(leaf)}})}).graph;
          EXPECT_EQ(graph->info().edges, graph->version() - 1);
        }
      });
      first += 3;
    }
  }
  EXPECT_EQ(catalog.Find("g")->info().edges, 12);
}

TEST_F(VersionTest, ABatchThatDoesNotSuitTheGraphIsRefused) {
  const auto refused = [&](const NamedEdges& graph, const EdgeBatch& batch, const char* cause) {
    const auto before = engine.Load("g", ListOf(graph));
    EXPECT_THAT([&] { engine.ChangeEdges("g", batch); },
                Raises(ErrorCode::kInvalidArgument, cause));
    EXPECT_EQ(catalog.Find("g"), before);
  };
  refused({{"a", "b", "t"}}, {ListOf({{"a", "c"}})}, "give each a type");
  refused({{"a", "b", "", 2}}, {ListOf({{"a", "c"}})}, "give each a weight");
  refused({{"a", "b"}}, {ListOf({{"a", "c", "", 2}})}, "has no weights");
  refused({{"a", "b"}}, {ListOf({{"a", "c", "t"}})}, "has no edge types");
  refused({{"a", "b"}}, {.remove = ListOf({{"a", "b", "t"}})}, "has no edge types");
  refused({{"a", "b"}}, {Generated("road:2").ToEdgeList()}, "is directed");
  EXPECT_THAT([&] { engine.ChangeEdges("h", {}); }, Raises(ErrorCode::kNotFound, "\"h\""));
}

TEST_F(VersionTest, AnEmptyGraphTakesTypesAndWeightsFromItsFirstBatch) {
  engine.Load("g", {});
  const NamedEdges edges = {{"a", "b", "t", 2}};
  EXPECT_EQ(ArcsIn(*engine.ChangeEdges("g", {ListOf(edges)}).graph, Side::kIn), edges);
}

TEST_F(VersionTest, ABatchThatStopsAtAnyStepLeavesTheOldVersionAndNoMemory) {
  PutSet(catalog, *PutFeatures(engine, *Load(3), "x", Floats({1, 2, 3}).view()), "s", {"1"});
  const auto old = Latest();
  const EdgeBatch batch{ListOf({{"2", "9"}})};
  old->topology().public_indexes();  // Made once, and kept.
  const uint64_t before = HostBudget().used();
  int stops = 0;
  for (; catalog.Find("g") == old; ++stops) {
    EXPECT_EQ(HostBudget().used(), before);
    int left = stops;
    try {
      engine.ChangeEdges("g", batch, Stage::kActive, [&] {
        if (left-- == 0) throw Error(ErrorCode::kCancelled, "cancelled");
      });
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::kCancelled);
    }
  }
  EXPECT_GT(stops, 4);
  EXPECT_EQ(catalog.Find("g")->version(), 2);
}

TEST_F(VersionTest, AGraphOfSeveralBlocksIsRevisedStoredAndRestored) {
  MemoryFileSystem files;
  Engine first = OpenEngine(DevicesUnderTest().at(1));
  first.catalog().Open("/state", files);
  const TestGraph plain = Generated("uniform:14");
  const uint64_t loaded = first.Load("g", plain.ToEdgeList())->info().edges;
  const TestGraph star = Star(plain.vertices + 5);
  const BatchResult batch = first.ChangeEdges("g", {star.ToEdgeList(), star.ToEdgeList()});

  MemoryFileSystem copy = files.AfterPowerCut();
  Engine second = OpenEngine(DevicesUnderTest().front());
  const auto graph = second.catalog().Open("/state", copy).at(0).graph;
  ASSERT_NE(graph, nullptr);
  EXPECT_EQ(graph->info().edges, loaded - batch.removed + plain.vertices + 5);
  const std::vector<uint32_t> sources = {0};
  BfsResult result;
  Bfs(*graph, {.sources = std::span(sources)}, result);
  EXPECT_THAT(result.level_sizes, ElementsAre(1, plain.vertices + 5));
}

TEST(RadixSort, AgreesWithAComparisonSort) {
  Random random(1);
  for (const uint32_t bits : {1, 3, 11, 12, 22, 23, 32}) {
    for (const size_t count : {0, 1, 47, 48, 49, 50, 51, 600, 3000}) {
      std::vector<uint32_t> keys(count);
      for (uint32_t& key : keys) key = random.Next() >> (64 - bits);
      std::vector<uint32_t> right = keys;
      std::ranges::sort(right);
      RadixSort(keys, bits, std::vector<uint32_t>(count).data());
      EXPECT_EQ(keys, right) << count << " of " << bits << " bits";
    }
  }
}

TEST(RowGroups, CoverTheRowsInOrderAndTellThemApart) {
  for (const uint32_t most_bits : {0, 1, 5, 31}) {
    const RowGroups groups(most_bits);
    for (uint32_t group = 0, row = 0; row < 20'000; ++group) {
      ASSERT_EQ(groups.FirstRowOf(group), row);
      const uint32_t size = 1U << groups.BitsOf(row);
      ASSERT_TRUE(row % size == 0 && groups.BitsOf(row) <= most_bits);
      ASSERT_EQ(groups.GroupOf(row), group);
      ASSERT_EQ(groups.GroupOf(row + size - 1), group);
      row += size;
    }
  }
}

// Returns the refusal, if there is one.
template <typename Work>
std::string WithRoomFor(uint64_t bytes, Work work) {
  const uint64_t limit = HostBudget().limit();
  HostBudget().set_limit(HostBudget().used() + bytes);
  std::string refusal;
  try {
    work();
  } catch (const Error& error) {
    refusal = error.what();
    EXPECT_EQ(error.code(), ErrorCode::kResourceExhausted);
  }
  HostBudget().set_limit(limit);
  return refusal;
}

TEST(Estimate, ALoadFitsInItsEstimateAndNotInHalfOfIt) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    Engine engine = OpenEngine(DevicesUnderTest().at(seed % 2));
    const bool annotated = seed / 2 == 1;
    const bool strings = seed / 2 == 2;
    Random random(seed);
    NamedEdges edges = RandomEdges(random, 12'000, 3000, "", annotated, annotated);
    for (NamedEdge& edge : edges) {
      for (std::string* id : {&edge.from, &edge.to}) {
        *id = (strings ? "v" : "") + std::to_string(10'000 + 3 * random.Below(3000));
      }
    }
    const GraphSize size{
        ListOf(edges).ids.size(), edges.size(), seed % 3 == 0, annotated, annotated,
        strings ? 6U : 0U};
    const Estimate estimate = EstimateLoad(engine.scheduler(), size);
    EXPECT_EQ(estimate.refusal, "");

    const auto load = [&] { engine.Load("g", ListOf(edges), {.undirected = size.undirected}); };
    const uint64_t before = HostBudget().used();
    EXPECT_NE(WithRoomFor(estimate.peak_bytes / 2, load), "");
    ASSERT_EQ(WithRoomFor(estimate.peak_bytes, load), "");
    EXPECT_NEAR(HostBudget().used() - before, estimate.resident_bytes,
                0.1 * estimate.resident_bytes);
    EXPECT_GT(estimate.device_bytes, engine.catalog().Find("g")->info().shards[0].bytes);
  }
}

TEST_F(VersionTest, WhatCannotFitIsRefusedWithTheNumbers) {
  EXPECT_THAT(EstimateLoad(engine.scheduler(), {1000, 1'000'000'000'000}).refusal,
              ::testing::AllOf(HasSubstr("1000000000000 edges does not fit"), HasSubstr("TiB")));
  EXPECT_THAT([&] { EstimateLoad(engine.scheduler(), {.edges = UINT64_MAX}); },
              Raises(ErrorCode::kInvalidArgument, "past the limit"));

  const auto old = Load(2);
  EdgeList edges = Chain(5000).ToEdgeList();
  EXPECT_THAT(WithRoomFor(100'000, [&] { engine.Load("g", std::move(edges)); }),
              HasSubstr("5000 vertices and 4999 edges does not fit"));
  EXPECT_EQ(catalog.Find("g"), old);
}

}  // namespace
}  // namespace hopwave::testing
