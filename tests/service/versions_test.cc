// Versions, staging and batches of edges, through the C++ client.
#include <atomic>
#include <thread>

#include "tests/service/fixtures.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using enum ErrorCode;
using client::View;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Versions : public OnEachBackEnd {};
ON_EACH_BACK_END(Versions);

TEST_P(Versions, EveryReplyNamesItsVersion) {
  LoadChain(client_, "named", 3);
  const uint64_t version = client_.LoadEdges("named", {Uint32s{0}, Uint32s{1}}).version;
  EXPECT_EQ(version, 2);
  const Floats rows = {1, 2};
  const Uint64s versions = {
      client_.DescribeGraph("named").version,
      client_.ListVertices("named").version,
      client_.Bfs("named", {.sources = {0}, .output = client::BfsOutput::kParents}).version,
      client_.ExpandFrontier("named", Uint32s{1}).version,
      client_.PutFeatures("named", "x", View(rows)).version,
      client_.UpdateFeatures("named", "x", {1, 0}, View(rows)).version,
      client_.GetFeatures("named", "x").version,
      client_.Aggregate("named", {.aggregation = {"x"}}).version,
      client_.Sample("named", {.seeds = {1}, .fanouts = {1}}).version,
      client_.DropFeatures("named", "x"),
      client_.UnloadGraph("named")};
  EXPECT_THAT(versions, ::testing::Each(version));
  client_.LoadEdges("named", {});
  EXPECT_EQ(client_.ListVertices("named").version, 3);
}

TEST_P(Versions, AStagedVersionGetsItsFeaturesBeforeItServes) {
  LoadChain(client_, "staged", 3);
  const auto stage = [&] {
    return client_.LoadEdges("staged", {Uint32s{7}, Uint32s{8}}, {.stage = true}).version;
  };
  EXPECT_EQ(stage(), 2);
  EXPECT_EQ(client_.DiscardGraph("staged"), 2);
  EXPECT_THAT(client_.ListStagedGraphs(), IsEmpty());
  EXPECT_EQ(stage(), 3);
  client_.PutFeatures("staged@staged", "x", View(Floats{1, 2}));
  EXPECT_TRUE(client_.ListStagedGraphs().at(0).staged);
  EXPECT_THAT(client_.DescribeGraph("staged").features, IsEmpty());
  EXPECT_THAT([&] { client_.ActivateGraph("staged@2"); }, Raises(kFailedPrecondition, "2"));
  EXPECT_EQ(client_.Bfs("staged@1", {.sources = {0}}).reached, 3);

  EXPECT_FALSE(client_.ActivateGraph("staged@3").staged);
  EXPECT_THAT(client_.GetFeatures("staged", "x").values<float>(), ElementsAre(1, 2));
  EXPECT_THAT([&] { client_.DescribeGraph("staged@1"); }, Raises(kNotFound, "version 1"));
  EXPECT_THAT([&] { client_.DescribeGraph("staged@new"); }, Raises(kInvalidArgument, "NAME@7"));
  EXPECT_THAT([&] { client_.UnloadGraph("staged@3"); }, Raises(kInvalidArgument, "name alone"));
  EXPECT_THAT([&] { client_.ChangeEdges("staged@3", {}); }, Raises(kInvalidArgument, "@staged"));
}

TEST_P(Versions, ABatchChangesTypedEdgesAndKeepsTheFeatures) {
  const Strings vertices = {"c", "alone", "b", "a"};
  const client::GraphInfo graph =
      client_.LoadEdges("batch", {.sources = Strings{"a", "a", "b"},
                                  .targets = Strings{"b", "b", "c"},
                                  .types = Strings{"rail", "road", "road"},
                                  .vertices = vertices});
  EXPECT_THAT(graph.edge_types, ElementsAre("rail", "road"));
  client_.PutFeatures("batch", "x", View(Floats{1, 2, 4, 8}));

  const client::EdgeChange change = client_.ChangeEdges(
      "batch",
      {.add = {.sources = Strings{"c"}, .targets = Strings{"new"}, .types = Strings{"air"}},
       .remove = {.sources = Strings{"a", "b"},
                  .targets = Strings{"b", "c"},
                  .types = Strings{"road", "rail"}}});
  EXPECT_THAT((Uint64s{change.added, change.removed, change.missing, change.new_vertices}),
              ::testing::Each(1));
  EXPECT_EQ(change.graph.version, graph.version + 1);
  EXPECT_EQ(client_.ListVertices("batch").strings, vertices + Strings{"new"});
  EXPECT_THAT(client_.Aggregate("batch", {.aggregation = {"x"}}).rows.values<float>(),
              ElementsAre(4, 0, 8, 0, 1));
}

// Version v is a chain of v + 1 vertices whose features are all v.
TEST_P(Versions, ASnapshotKeepsWhatIsRemovedByConditionAndByVertex) {
  const Server own(GetParam(), {"--small-query-edges", "0"});
  const client::Client& live = own.client();
  const Strings from = {"a", "b", "c"};
  const Strings to = {"b", "c", "d"};
  const std::vector<ColumnValues> columns = {{.name = "time", .integers = {1, 2, 3}}};
  live.LoadEdges("g", {.sources = from, .targets = to, .columns = columns});
  std::optional<client::Snapshot> snapshot = live.HoldSnapshot("g");
  const std::string name = snapshot->name();

  EXPECT_EQ(live.ChangeEdges("g", {.remove_where = {{"time", Comparison::kGreater, {int64_t{2}}}}})
                .removed,
            1);
  const client::VertexRemoval removal = live.RemoveVertices("g", {"a", "z"});
  EXPECT_THAT(
      (std::array{removal.vertices, removal.edges, removal.missing, removal.graph.pending_changes}),
      ::testing::ElementsAre(1, 1, 1, 3));
  EXPECT_EQ(live.Bfs("g", {.sources = {"b"}}).level_sizes.size(), 2);
  EXPECT_EQ(live.CompactGraph("g").pending_changes, 0);
  EXPECT_EQ(live.Bfs(name, {.sources = {"a"}}).level_sizes.size(), 4);
  snapshot.reset();
  EXPECT_THAT([&] { live.DescribeGraph(name); }, Raises(ErrorCode::kNotFound, "released"));
}

TEST_P(Versions, AQueryDuringSwapsAnswersFromOneVersion) {
  const auto swap_to = [&](uint32_t version) {
    Uint32s ids(version + 1);
    std::iota(ids.begin(), ids.end(), 0);
    client_.LoadEdges("swapped", {std::span(ids).first(version), std::span(ids).subspan(1)},
                      {.stage = true});
    client_.PutFeatures("swapped@staged", "x", View(Int64s(ids.size(), version)));
    client_.ActivateGraph("swapped");
  };
  swap_to(1);
  std::atomic<uint64_t> latest_seen = 0;
  const std::jthread asker([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const client::BfsResult search = client_.Bfs("swapped", {.sources = {0}});
      EXPECT_EQ(search.reached, search.version + 1);
      const client::AggregateResult sums = client_.Aggregate("swapped", {.aggregation = {"x"}});
      Int64s expected(sums.version + 1, static_cast<int64_t>(sums.version));
      expected[0] = 0;
      EXPECT_THAT(sums.rows.values<int64_t>(), ::testing::ElementsAreArray(expected));
      latest_seen = sums.version;
    }
  });
  for (uint32_t version = 2; version <= 10; ++version) {
    swap_to(version);
    ASSERT_TRUE(Eventually([&] { return latest_seen == version; }));
  }
}

}  // namespace
}  // namespace hopwave::testing
