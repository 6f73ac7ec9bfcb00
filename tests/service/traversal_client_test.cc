// Filters, batches, reachability and vertex sets, through the client library and a real server.
#include <chrono>

#include "tests/service/fixtures.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using client::BfsOutput;
using client::BfsQuery;
using client::BfsResult;
using client::Direction;
using client::Filter;
using client::ReachQuery;
using client::ReachResult;
using client::Subgraph;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;
using enum ErrorCode;
using enum client::ReachStatus;

// "source target type".
Strings EdgesOf(const BfsResult& result) {
  Strings edges(result.edge_sources.size());
  for (size_t i = 0; i < edges.size(); ++i) {
    edges[i] = result.edge_sources.Text(i) + " " + result.edge_targets.Text(i) + " " +
               result.type_names.at(result.edge_types.at(i));
  }
  return edges;
}

class Traversals : public OnEachBackEnd {
 protected:
  Traversals() { LoadRoutes(client_, "g"); }

  Strings Reached(BfsQuery query) {
    query.output = BfsOutput::kDistances;
    return client_.Bfs("g", query).vertices.strings;
  }

  Strings PathToD(const Filter& filter) {
    const ReachQuery query{.sources = {"a"}, .targets = {"d"}, .filter = filter, .paths = true};
    return client_.Reach("g", query).paths.at(0).vertices.strings;
  }
};
ON_EACH_BACK_END(Traversals);

TEST_P(Traversals, ComponentsComeInPublicOrderAndTakeAFilter) {
  EXPECT_THAT(client_.Components("g").sizes, ElementsAre(7));
  const client::ComponentsResult roads = client_.Components("g", {.filter = {{"road"}}});
  EXPECT_THAT(roads.labels, ElementsAre(0, 0, 0, 0, 1, 2, 3));
  EXPECT_EQ(roads.version, client_.DescribeGraph("g").version);
  const client::ComponentsResult cut =
      client_.Components("g", {.filter = {.avoid = {"b"}, .max_degree = 3}, .omit_labels = true});
  EXPECT_THAT(cut.labels, IsEmpty());
  EXPECT_THAT(cut.sizes, ElementsAre(1, 1, 2, 1, 1, 1));
}

TEST_P(Traversals, EachFilterTurnsASearchAndAPathAwayFromTheHub) {
  client_.PutVertexSet("g", "hubs", {"hub"});
  EXPECT_THAT(PathToD({}), ElementsAre("a", "hub", "d"));
  for (const Filter& filter : {Filter{.edge_types = {"road"}}, Filter{.avoid = {"hub", "absent"}},
                               Filter{.avoid_sets = {"hubs"}}}) {
    EXPECT_THAT(Reached({.sources = {"a"}, .filter = filter}), ElementsAre("a", "b", "c", "d"));
    EXPECT_THAT(PathToD(filter), ElementsAre("a", "b", "c", "d"));
  }
  EXPECT_THAT(Reached({.sources = {"a"}, .filter = {.max_degree = 2}}),
              UnorderedElementsAre("a", "b", "hub", "c", "d"));
  EXPECT_THAT(PathToD({.max_degree = 2}), ElementsAre("a", "b", "c", "d"));
  EXPECT_THAT(PathToD({.max_degree = 0}), IsEmpty());
}

TEST_P(Traversals, UnknownTypesAndSetsFailTheCallByName) {
  EXPECT_THAT([&] { PathToD({.edge_types = {"ferry"}}); }, Raises(kNotFound, "ferry"));
  EXPECT_THAT([&] { PathToD({.avoid_sets = {"closed"}}); }, Raises(kNotFound, "closed"));
  EXPECT_THAT([&] { Reached({.source_sets = {"depots"}}); }, Raises(kNotFound, "depots"));
  EXPECT_THAT([&] { client_.Reach("nowhere", {}); }, Raises(kNotFound, "nowhere"));
  EXPECT_THAT([&] { client_.BfsBatch("nowhere", {.sources = {1}}); }, Raises(kNotFound, "nowhere"));
  EXPECT_THAT([&] { client_.Reach("g", {.sources = {"a"}}); },
              Raises(kInvalidArgument, "0 targets"));
}

TEST_P(Traversals, ASubgraphHasTheEdgesThatWereFollowedOrAllAmongTheReached) {
  BfsQuery query{.sources = {"a", "c"}, .max_depth = 1, .subgraph = Subgraph::kTraversed};
  const BfsResult traversed = client_.Bfs("g", query);
  EXPECT_THAT(traversed.distances, ElementsAre(0, 0, 1, 1, 1));
  EXPECT_THAT(EdgesOf(traversed), UnorderedElementsAre("a b road", "a hub rail", "c d road"));
  query.subgraph = Subgraph::kInduced;
  EXPECT_THAT(EdgesOf(client_.Bfs("g", query)),
              UnorderedElementsAre("a b road", "a hub rail", "c d road", "b c road", "hub d rail"));
  EXPECT_THAT(EdgesOf(client_.Bfs("g", {.sources = {"a"}})), IsEmpty());
}

TEST_P(Traversals, ABudgetOfResultsKeepsTheNearestAndSaysSo) {
  BfsQuery query{.sources = {"a"}, .output = BfsOutput::kParents, .max_results = 3};
  const BfsResult cut = client_.Bfs("g", query);
  EXPECT_THAT(cut.vertices.strings, UnorderedElementsAre("a", "b", "hub"));
  EXPECT_TRUE(cut.truncated);
  query.max_results = 7;
  EXPECT_FALSE(client_.Bfs("g", query).truncated);
  query.max_results = 0;
  const BfsResult none = client_.Bfs("g", query);
  EXPECT_EQ(none.vertices.size(), 0);
  EXPECT_TRUE(none.truncated);
}

TEST_P(Traversals, EachPairHasItsOwnStatus) {
  ReachQuery query{.sources = {"a", "d", "b", "absent", "x"},
                   .targets = {"d", "a", "b", "a", "absent"}};
  const ReachResult plain = client_.Reach("g", query);
  EXPECT_THAT(plain.statuses,
              ElementsAre(kReachable, kUnreachable, kReachable, kUnknownVertex, kUnknownVertex));
  EXPECT_THAT(plain.hops, ElementsAre(2, -1, 0, -1, -1));
  EXPECT_THAT(plain.paths, IsEmpty());
  EXPECT_EQ(plain.version, client_.DescribeGraph("g").version);

  query.paths = true;
  query.direction = Direction::kIn;
  const ReachResult back = client_.Reach("g", query);
  ASSERT_EQ(back.paths.size(), 5);
  EXPECT_EQ(back.paths[0].vertices.size(), 0);
  EXPECT_THAT(back.paths[1].vertices.strings, ElementsAre("d", "hub", "a"));
  EXPECT_THAT(back.paths[1].types, ElementsAre("rail", "rail"));
  EXPECT_THAT(back.paths[2].vertices.strings, ElementsAre("b"));
  EXPECT_EQ(back.version, plain.version);
  EXPECT_THAT(client_.Reach("g", {}).statuses, IsEmpty());

  LoadChain(client_, "g", 10);
  EXPECT_THAT(client_.Reach("g", {.sources = {0}, .targets = {9}, .max_depth = 8}).statuses,
              ElementsAre(kNotWithinDepth));
  EXPECT_THAT(client_.Reach("g", {.sources = {0}, .targets = {9}, .max_edges = 3}).statuses,
              ElementsAre(kTruncated));
}

TEST_P(Traversals, PairsOfSetsFollowThePairs) {
  client_.PutVertexSet("g", "ends", {"d", "x"});
  const ReachResult result = client_.Reach(
      "g", {.sources = {"a"},
            .targets = {"b"},
            .set_pairs = {{.sources = {.ids = {"a", "c"}}, .targets = {.sets = {"ends"}}},
                          {.sources = {.sets = {"ends"}}, .targets = {.ids = {"a"}}},
                          {.targets = {.ids = {"a"}}}},
            .paths = true});
  EXPECT_THAT(result.hops, ElementsAre(1, 1, -1, -1));
  EXPECT_THAT(result.paths.at(1).vertices.strings, ElementsAre("c", "d"));
}

TEST_P(Traversals, TheSearchesOfABatchAreIndependent) {
  LoadChain(client_, "g", 4);
  const auto results =
      client_.BfsBatch("g", {.sources = {0, 15, 2}, .output = BfsOutput::kParents});
  ASSERT_EQ(results.size(), 3);
  EXPECT_THAT(results[0].value().distances, ElementsAre(0, 1, 2, 3));
  EXPECT_FALSE(results[1]);
  EXPECT_THAT(results[2].value().vertices.integers, ElementsAre(2, 3));
  EXPECT_THAT(results[2].value().parents.integers, ElementsAre(2, 2));
  EXPECT_EQ(results[2].value().version, client_.DescribeGraph("g").version);
}

TEST_P(Traversals, ABatchOfManySmallRepliesArrivesWhole) {
  constexpr int kLength = 3000;
  LoadChain(client_, "g", kLength);
  Int64s sources(kLength);
  std::iota(sources.begin(), sources.end(), 0);
  const auto results =
      client_.BfsBatch("g", {.sources = sources, .max_depth = 1, .output = BfsOutput::kDistances});
  for (int v = 0; v + 1 < kLength; ++v) {
    ASSERT_EQ(results[v].value().vertices.integers, (Int64s{v, v + 1}));
  }
}

TEST_P(Traversals, ASetIsStoredListedReplacedAndDropped) {
  const auto stored = client_.PutVertexSet("g", "s", {"y", "b", "zz", "hub", "b"});
  EXPECT_EQ(stored.size, 3);
  EXPECT_EQ(stored.unknown_ids, 1);
  EXPECT_THAT(client_.Reach("g", {.sources = {"hub", "zz"}, .target_set = "s"}).hops,
              ElementsAre(0, -1));
  EXPECT_THAT(client_.Reach("g", {.targets = {"y"}, .source_set = "s"}).hops, ElementsAre(0));
  EXPECT_EQ(stored.version, client_.DescribeGraph("g").version);
  EXPECT_THAT([&] { client_.PutVertexSet("g", "../s", {"a"}); }, Raises(kInvalidArgument, "../s"));
  EXPECT_THAT(client_.GetVertexSet("g", "s").strings, ElementsAre("b", "hub", "y"));
  EXPECT_THAT(Reached({.sources = {"a"}, .max_depth = 0, .source_sets = {"s"}}),
              UnorderedElementsAre("a", "b", "hub", "y"));
  EXPECT_THAT(client_.DescribeGraph("g").vertex_sets,
              ::testing::Contains(::testing::FieldsAre("s", 3, 0)));

  client_.PutVertexSet("g", "s", {});
  const auto empty = client_.GetVertexSet("g", "s");
  EXPECT_EQ(empty.size(), 0);
  EXPECT_EQ(empty.version, stored.version);
  EXPECT_EQ(client_.DropVertexSet("g", "s"), stored.version);
  EXPECT_THAT([&] { client_.GetVertexSet("g", "s"); }, Raises(kNotFound, "\"s\""));
  EXPECT_THAT([&] { client_.DropVertexSet("g", "s"); }, Raises(kNotFound, "\"s\""));
}

// Long ids make megabytes out of little work.
class LargeTraversals : public ::testing::Test {
 protected:
  LargeTraversals() {
    for (size_t i = 0; i < leaves_.size(); ++i) {
      leaves_[i] = std::string(3000, 'x') + std::to_string(10'000 + i);
    }
    client_.LoadEdges("star", {.sources = hubs_, .targets = leaves_, .types = types_});
  }

  const client::Client& client_ = SharedServer().client();
  Strings leaves_ = Strings(2000);
  const Strings hubs_ = Strings(leaves_.size(), "hub");
  const Strings types_ = Strings(leaves_.size(), "spoke");
};

TEST_F(LargeTraversals, SetsAndSubgraphsOfOverFourMegabytesArriveWhole) {
  EXPECT_EQ(client_.PutVertexSet("star", "leaves", leaves_).size, leaves_.size());
  EXPECT_TRUE(client_.GetVertexSet("star", "leaves").strings == leaves_);
  auto results =
      client_.BfsBatch("star", {.sources = {"hub", "hub"}, .subgraph = Subgraph::kInduced});
  for (std::optional<BfsResult>& result : results) {
    std::ranges::sort(result.value().edge_targets.strings);
    EXPECT_TRUE(result->edge_targets.strings == leaves_);
    EXPECT_TRUE(result->edge_sources.strings == hubs_);
    EXPECT_EQ(result->edge_types.size(), leaves_.size());
  }
}

TEST_F(LargeTraversals, ABatchPastTheSizeOfARequestIsSplitAndItsPathsArriveWhole) {
  ReachQuery query{
      .sources = hubs_ + hubs_ + hubs_, .targets = leaves_ + leaves_ + leaves_, .paths = true};
  query.set_pairs = {{.sources = {.ids = {"hub"}}, .targets = {.ids = {"hub"}}}};
  const ReachResult result = client_.Reach("star", query);
  ASSERT_EQ(result.paths.size(), query.targets.size() + 1);
  for (size_t i = 0; i < query.targets.size(); ++i) {
    ASSERT_TRUE(result.paths[i].vertices.strings == (Strings{"hub", query.targets.strings[i]}))
        << i;
    ASSERT_EQ(result.paths[i].types, Strings{"spoke"});
  }
  EXPECT_EQ(result.hops.back(), 0);

  const auto searches =
      client_.BfsBatch("star", {.sources = query.targets.strings + Strings{"hub"}});
  EXPECT_EQ(searches.front().value().reached, 1);
  EXPECT_EQ(searches.back().value().reached, leaves_.size() + 1);
  EXPECT_THAT([&] { client_.Bfs("star", {.sources = query.targets}); },
              Raises(kResourceExhausted, "vertex sets"));
}

TEST(Reach, ABatchOfMoreItemsThanARequestMayHaveIsSplit) {
  const client::Client& client = SharedServer().client();
  LoadChain(client, "g", 3);
  Int64s sources((1 << 20) + 1, -1);
  sources.front() = 0;
  sources.back() = 1;
  const ReachResult result =
      client.Reach("g", {.sources = sources, .targets = Int64s(sources.size(), 2)});
  ASSERT_EQ(result.hops.size(), sources.size());
  EXPECT_EQ(result.hops.front(), 2);
  EXPECT_EQ(result.hops.back(), 1);
  EXPECT_EQ(std::ranges::count(result.statuses, kUnknownVertex), sources.size() - 2);
}

TEST(Reach, ABatchPastItsDeadlineLeavesTheNextOneRight) {
  const client::Client& client = SharedServer().client();
  LoadChain(client, "g", 20'000);
  const ReachQuery slow{.sources = Int64s(100'000, 0), .targets = Int64s(100'000, 19'999)};
  EXPECT_THAT([&] { client.Reach("g", slow, {.timeout = std::chrono::milliseconds(50)}); },
              Raises(kDeadlineExceeded, "deadline"));
  EXPECT_THAT(client.Reach("g", {.sources = {0, 5}, .targets = {2, 7}}).hops, Each(2));
}

TEST(Reach, SmallSearchesRunOnHostThreadsUnlessTheServerIsToldOtherwise) {
  const Server devices_only("cpu:2", {"--small-query-edges", "0"});
  for (const bool on_host : {true, false}) {
    const client::Client& client = on_host ? SharedServer().client() : devices_only.client();
    LoadRoutes(client, "g");
    const ReachResult result =
        client.Reach("g", {.sources = {"a"}, .targets = {"d"}, .paths = true});
    EXPECT_THAT(result.paths.at(0).vertices.strings, ElementsAre("a", "hub", "d"));
    EXPECT_EQ(result.items_on_devices, on_host ? 0 : 1);
    EXPECT_EQ(client.Bfs("g", {.sources = {"a"}}).work.on_host, on_host);
  }
}

}  // namespace
}  // namespace hopwave::testing
