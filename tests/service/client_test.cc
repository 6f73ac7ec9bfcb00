// Every call, through the client library and a real server.
#include <atomic>
#include <chrono>
#include <limits>
#include <thread>

#include "tests/service/fixtures.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using client::BfsOutput;
using client::BfsQuery;
using client::BfsResult;
using client::Direction;
using ::testing::ElementsAre;
using enum ErrorCode;

class Client : public OnEachBackEnd {
 protected:
  Uint64s Levels(const std::string& graph, const BfsQuery& query) {
    return client_.Bfs(graph, query).level_sizes;
  }

  // "vertex distance parent", sorted.
  Strings Tree(const std::string& graph, BfsQuery query) {
    query.output = BfsOutput::kParents;
    const BfsResult result = client_.Bfs(graph, query);
    Strings rows(result.vertices.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      rows[i] = result.vertices.Text(i) + " " + std::to_string(result.distances[i]) + " " +
                result.parents.Text(i);
    }
    std::ranges::sort(rows);
    return rows;
  }
};
ON_EACH_BACK_END(Client);

TEST_P(Client, EveryFormOfLoadGivesTheSameGraph) {
  const Uint64s offsets = {0, 1, 2, 2, 3};
  client_.LoadCsr("csr32", {offsets, Uint32s{3, 2, 1}});
  client_.LoadCsr("csr64", {offsets, Int64s{3, 2, 1}});
  client_.LoadEdges("edges32", {Uint32s{0, 3, 1}, Uint32s{3, 1, 2}});
  client_.LoadEdges("mixed", {Int64s{0, 3, 1}, Strings{"3", "1", "2"}});
  client_.LoadFile("file", folder_.Write("edges.txt", "# a comment\n0 3\n3 1\n1 2\n"));
  for (const char* graph : {"csr32", "csr64", "edges32", "mixed", "file"}) {
    EXPECT_THAT(Tree(graph, {.sources = {0}}), ElementsAre("0 0 0", "1 2 3", "2 3 1", "3 1 0"))
        << graph;
  }
}

TEST_P(Client, FileOptionsOverrideWhatTheServerWouldDetect) {
  const std::string edges = folder_.Write("edges.mtx", "1 2\n2 3\n");
  constexpr auto kEdgeList = client::FileFormat::kEdgeList;
  EXPECT_EQ(client_.LoadFile("g", edges, {.format = kEdgeList}).edges, 2);
  EXPECT_EQ(client_.LoadFile("g", edges, {.format = kEdgeList, .has_header = true}).edges, 1);
  const std::string named = folder_.Write("named.txt", "from to\nto fro\n");
  EXPECT_EQ(client_.LoadFile("g", named, {.has_header = false}).edges, 2);
  EXPECT_THAT([&] { client_.LoadFile("g", named, {.format = client::FileFormat::kMatrixMarket}); },
              Raises(kInvalidArgument, "banner"));
}

TEST_P(Client, LoadOptionsDecideWhichEdgesAreKept) {
  const Uint32s from = {0, 0, 1, 2};
  const Uint32s to = {1, 1, 0, 2};
  EXPECT_EQ(client_.LoadEdges("g", {from, to}).edges, 4);
  EXPECT_EQ(client_.LoadEdges("g", {from, to}, {.deduplicate = true}).edges, 3);
  const client::GraphInfo graph = client_.LoadEdges("g", {from, to}, {.undirected = true});
  EXPECT_TRUE(graph.undirected);
  EXPECT_THAT((Uint64s{graph.edges, graph.arcs, graph.loops}), ElementsAre(2, 3, 1));
}

TEST_P(Client, DeclaredVerticesNeedNoEdges) {
  client_.LoadEdges("g", {Uint32s{0}, Uint32s{1}, 4});
  EXPECT_THAT(client_.ListVertices("g").integers, ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(Tree("g", {.sources = {3}}), ElementsAre("3 0 3"));
  client_.LoadCsr("g", {Uint64s{0, 0}, Uint32s{}});
  EXPECT_THAT(Levels("g", {.sources = {0}}), ElementsAre(1));
}

TEST_P(Client, StringIdsComeBackAsWritten) {
  EXPECT_TRUE(client_.LoadEdges("g", {Strings{"007", "7"}, Strings{"7", "Zoë, B"}}).string_ids);
  EXPECT_THAT(client_.ListVertices("g").strings, ElementsAre("007", "7", "Zoë, B"));
  EXPECT_THAT(Tree("g", {.sources = {"007"}}), ElementsAre("007 0 007", "7 1 007", "Zoë, B 2 7"));
  EXPECT_THAT(Levels("g", {.sources = {7}}), ElementsAre(1, 1));
}

TEST_P(Client, IdsUseAllSixtyFourBits) {
  constexpr int64_t kLeast = std::numeric_limits<int64_t>::min();
  constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
  EXPECT_FALSE(client_.LoadEdges("g", {Int64s{kMost, -1}, Int64s{-1, kLeast}}).string_ids);
  EXPECT_THAT(client_.ListVertices("g").integers, ElementsAre(kLeast, -1, kMost));
  const BfsResult result = client_.Bfs("g", {.sources = {kMost}, .output = BfsOutput::kParents});
  EXPECT_THAT(result.vertices.integers, ElementsAre(kMost, -1, kLeast));
  EXPECT_THAT(result.parents.integers, ElementsAre(kMost, kMost, -1));
}

TEST_P(Client, GraphsAreListedDescribedAndUnloaded) {
  LoadChain(client_, "listed", 10);
  const auto listed = [&] {
    return std::ranges::count(client_.ListGraphs(), "listed", &client::GraphInfo::name);
  };
  EXPECT_EQ(listed(), 1);

  const client::ServerInfo server = client_.DescribeServer();
  EXPECT_EQ(server.version, HOPWAVE_VERSION);
  EXPECT_THAT(GetParam(), ::testing::StartsWith(server.devices.at(0).backend));
  const client::GraphInfo graph = client_.DescribeGraph("listed");
  EXPECT_EQ(graph.shards.size(), server.devices.size());
  client::ShardInfo total;
  for (const client::ShardInfo& shard : graph.shards) {
    total.vertices += shard.vertices;
    total.arcs += shard.arcs;
  }
  EXPECT_THAT((Uint64s{graph.vertices, total.vertices, total.arcs}), ElementsAre(10, 10, 9));

  client_.UnloadGraph("listed");
  EXPECT_EQ(listed(), 0);
  EXPECT_THAT([&] { client_.DescribeGraph("listed"); }, Raises(kNotFound, "listed"));
}

TEST_P(Client, ASearchFollowsItsSourcesDirectionAndDepth) {
  LoadChain(client_, "g", 4);
  EXPECT_THAT(Tree("g", {.sources = {0, 2}}), ElementsAre("0 0 0", "1 1 0", "2 0 2", "3 1 2"));
  EXPECT_THAT(Levels("g", {.sources = {1}, .direction = Direction::kIn}), ElementsAre(1, 1));
  EXPECT_THAT(Levels("g", {.sources = {1}, .direction = Direction::kBoth}), ElementsAre(1, 2, 1));
  const BfsResult shallow = client_.Bfs("g", {.sources = {0}, .max_depth = 0});
  EXPECT_THAT(shallow.level_sizes, ElementsAre(1));
  EXPECT_FALSE(shallow.truncated);
}

TEST_P(Client, ASearchReturnsOnlyWhatWasAskedFor) {
  LoadChain(client_, "g", 3);
  EXPECT_EQ(client_.Bfs("g", {.sources = {0}, .output = BfsOutput::kParents}).parents.size(), 3);
  const BfsResult distances = client_.Bfs("g", {.sources = {0}, .output = BfsOutput::kDistances});
  EXPECT_THAT(distances.distances, ElementsAre(0, 1, 2));
  EXPECT_EQ(distances.parents.size(), 0);
  const BfsResult summary = client_.Bfs("g", {.sources = {0}});
  EXPECT_EQ(summary.vertices.size(), 0);
  EXPECT_EQ(summary.reached, 3);
  EXPECT_EQ(summary.work.edges, 2);
  EXPECT_GE(summary.work.push_levels + summary.work.pull_levels, 2);
  EXPECT_GT(summary.elapsed_ms, 0);
}

TEST_P(Client, ATargetEndsASearchAndABudgetTruncatesIt) {
  LoadChain(client_, "g", 10);
  const BfsResult found = client_.Bfs("g", {.sources = {0}, .target = "2"});
  EXPECT_EQ(found.target_distance, 2);
  EXPECT_EQ(found.reached, 3);
  EXPECT_FALSE(found.truncated);
  EXPECT_EQ(client_.Bfs("g", {.sources = {4}, .target = 4}).target_distance, 0);
  EXPECT_FALSE(client_.Bfs("g", {.sources = {4}, .target = 3}).target_distance);
  const BfsResult cut = client_.Bfs("g", {.sources = {0}, .target = 9, .max_edges = 3});
  EXPECT_TRUE(cut.truncated);
  EXPECT_FALSE(cut.target_distance);
}

TEST_P(Client, ExpandFrontierTakesOneStep) {
  client_.LoadEdges("g", {Uint32s{0, 0, 1, 2, 3, 4, 6}, Uint32s{1, 2, 6, 3, 4, 5, 7}});
  const client::Expansion step = client_.ExpandFrontier("g", Uint32s{0b0001'0011});
  EXPECT_THAT(step.neighbors, ElementsAre(0b0110'0110));
  EXPECT_EQ(step.degree_sum, 4);
  EXPECT_THAT([&] { client_.ExpandFrontier("g", {}); }, Raises(kInvalidArgument, "word"));
  EXPECT_THAT([&] { client_.ExpandFrontier("g", Uint32s(3'000'000)); },
              Raises(kInvalidArgument, "word"));
  EXPECT_THAT([&] { client_.ExpandFrontier("g", Uint32s{1 << 8}); },
              Raises(kInvalidArgument, "past"));
}

TEST_P(Client, OverAMillionReachedVerticesArriveWhole) {
  constexpr uint32_t kSize = 1'100'000;
  LoadWideTree(client_, "big", kSize);
  const BfsResult result = client_.Bfs("big", {.sources = {0}, .output = BfsOutput::kParents});
  EXPECT_THAT(result.level_sizes, ElementsAre(1, 1000, 1'000'000, 98'999));
  ASSERT_EQ(result.parents.size(), kSize);
  std::vector<char> seen(kSize);
  for (size_t i = 0; i < kSize; ++i) {
    const int64_t v = result.vertices.integers[i];
    const uint32_t distance = (v > 0) + (v > 1000) + (v > 1'001'000);
    ASSERT_TRUE(seen.at(v)++ == 0 && result.distances[i] == distance &&
                result.parents.integers[i] == (v - 1) / 1000)
        << "vertex " << v;
  }
  Int64s ascending(kSize);
  std::iota(ascending.begin(), ascending.end(), 0);
  EXPECT_TRUE(client_.ListVertices("big").integers == ascending);
  client_.UnloadGraph("big");
}

TEST_P(Client, MegabytesOfStringIdsTravelBothWays) {
  Strings leaves(25'000);
  for (size_t i = 0; i < leaves.size(); ++i) {
    leaves[i] = std::string(200, 'x') + std::to_string(100'000 + i);
  }
  const Strings hubs(leaves.size(), std::string(500, 'y'));
  client_.LoadEdges("g", {hubs, leaves});
  BfsResult result = client_.Bfs("g", {.sources = {hubs[0]}, .output = BfsOutput::kParents});
  leaves.push_back(hubs[0]);
  std::ranges::sort(result.vertices.strings);
  EXPECT_TRUE(result.vertices.strings == leaves);
  EXPECT_TRUE(result.parents.strings == Strings(leaves.size(), hubs[0]));
  EXPECT_TRUE(client_.ListVertices("g").strings == leaves);
}

TEST_P(Client, CsrArraysOfManyChunksLoadWithProgress) {
  constexpr uint32_t kSize = 300'000;
  Uint64s offsets(kSize + 1);
  std::iota(offsets.begin(), offsets.end(), 0);
  std::vector<client::LoadProgress> steps;
  client_.LoadCsr("g", {offsets, Uint32s(kSize, 0)},
                  {.progress = [&](const client::LoadProgress& step) { steps.push_back(step); }});
  EXPECT_THAT(Levels("g", {.sources = {0}, .direction = Direction::kIn}),
              ElementsAre(1, kSize - 1));
  ASSERT_GT(steps.size(), 4);
  EXPECT_TRUE(std::ranges::is_sorted(steps, {}, &client::LoadProgress::sent_bytes));
  EXPECT_FALSE(steps.front().building);
  EXPECT_TRUE(steps.back().building);
  EXPECT_EQ(steps.back().sent_bytes, steps.back().total_bytes);
}

TEST_P(Client, ABadLoadSaysWhyAndLeavesTheOldGraphServing) {
  LoadChain(client_, "g", 3);
  const auto csr = [&](const Uint64s& offsets, const Int64s& neighbors) {
    return [=, this] { client_.LoadCsr("g", {offsets, neighbors}); };
  };
  EXPECT_THAT(csr({0, 2, 1}, {0}), Raises(kInvalidArgument, "offsets[2] is 1"));
  EXPECT_THAT(csr({1, 1}, {0}), Raises(kInvalidArgument, "offsets[0] is 1"));
  EXPECT_THAT(csr({0, 1, 3}, {0, 1}), Raises(kInvalidArgument, "offsets[2] is 3"));
  EXPECT_THAT(csr({0, 1, 2}, {0, -4}), Raises(kInvalidArgument, "neighbors[1] is -4"));
  EXPECT_THAT(csr({}, {}), Raises(kInvalidArgument, "no offsets"));

  const auto edges = [&](const Strings& from, const Strings& to, uint64_t vertices) {
    return [=, this] { client_.LoadEdges("g", {from, to, vertices}); };
  };
  EXPECT_THAT(edges({"0"}, {"5"}, 5), Raises(kInvalidArgument, "out of range"));
  EXPECT_THAT(edges({"0"}, {"1", "2"}, 5), Raises(kInvalidArgument, "1 sources but 2 targets"));
  EXPECT_THAT(edges({"0"}, {"\xff"}, 5), Raises(kInvalidArgument, "UTF-8"));
  EXPECT_THAT(edges({}, {}, 1'000'000'000'000), Raises(kInvalidArgument, "at most"));

  const auto file = [&](const std::string& path) {
    return [=, this] { client_.LoadFile("g", path); };
  };
  const std::string banner = "%%MatrixMarket matrix coordinate pattern general\n";
  EXPECT_THAT(file(folder_.Write("cut.mtx", banner + "3 3 2\n1 2\n")),
              Raises(kInvalidArgument, "cut off"));
  EXPECT_THAT(file(folder_.Write("id.mtx", banner + "3 3 1\n1 4\n")),
              Raises(kInvalidArgument, "\"id.mtx\", line 3"));
  // Refused while most of it is still to be sent.
  EXPECT_THAT(file(folder_.Write("row.txt", "1 2\n2 3\n4\n" + std::string(20 << 20, '\n'))),
              Raises(kInvalidArgument, "line 3"));
  EXPECT_THAT(file(folder_ / "absent"), Raises(kNotFound, "No such file"));
  EXPECT_THAT(file(folder_.path()), Raises(kFailedPrecondition, "directory"));
  EXPECT_THAT([&] { LoadChain(client_, "../g", 2); }, Raises(kInvalidArgument, "../g"));
  EXPECT_THAT(Levels("g", {.sources = {0}}), ElementsAre(1, 1, 1));
}

TEST_P(Client, UnknownGraphsAndVerticesAreNamed) {
  client_.LoadEdges("g", {Uint32s{10}, Uint32s{20}});
  EXPECT_THAT([&] { Levels("nowhere", {.sources = {10}}); }, Raises(kNotFound, "nowhere"));
  EXPECT_THAT([&] { client_.ListVertices("nowhere"); }, Raises(kNotFound, "nowhere"));
  EXPECT_THAT([&] { client_.UnloadGraph("nowhere"); }, Raises(kNotFound, "nowhere"));
  EXPECT_THAT([&] { client_.ExpandFrontier("nowhere", {}); }, Raises(kNotFound, "nowhere"));
  EXPECT_THAT([&] { Levels("g", {.sources = {10, 15}}); }, Raises(kNotFound, "15"));
  EXPECT_THAT([&] { Levels("g", {.sources = {"010"}}); }, Raises(kNotFound, "010"));
  EXPECT_THAT([&] { Levels("g", {.sources = {10}, .target = 16}); }, Raises(kNotFound, "16"));
  EXPECT_THAT([&] { Levels("g", {}); }, Raises(kInvalidArgument, "source"));
  EXPECT_THAT(Levels("g", {.sources = {10}}), ElementsAre(1, 1));
}

TEST_P(Client, ASearchPastItsDeadlineOrCancelledLeavesTheNextOneRight) {
  LoadChain(client_, "long", 1'000'000);
  const BfsQuery whole{.sources = {0}, .output = BfsOutput::kParents};
  EXPECT_THAT([&] { client_.Bfs("long", whole, {.timeout = std::chrono::milliseconds(3)}); },
              Raises(kDeadlineExceeded, "deadline"));
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT([&] { client_.Bfs("long", whole, {.stop = stop.get_token()}); },
              Raises(kCancelled, "cancelled"));
  EXPECT_THAT(Levels("long", {.sources = {5}, .max_depth = 2}), ElementsAre(1, 1, 1));
  client_.UnloadGraph("long");
}

TEST_P(Client, ConcurrentClientsEachGetOneWholeGraphsAnswerWhileItIsReplaced) {
  LoadChain(client_, "g", 20);
  std::atomic<int> right = 0;
  const auto search = [&](int source) {
    const client::Client own(server_.address());
    for (int i = 0; i < 20; ++i) {
      const BfsResult result = own.Bfs("g", {.sources = {source}, .output = BfsOutput::kParents});
      Int64s chain(result.reached + source == 20 ? 20 - source : 30 - source);
      std::iota(chain.begin(), chain.end(), source);
      right += result.vertices.integers == chain;
    }
  };
  std::vector<std::jthread> clients(6);
  for (int source = 0; source < std::ssize(clients); ++source) {
    clients[source] = std::jthread([&, source] { EXPECT_NO_THROW(search(source)); });
  }
  for (int i = 0; i < 10; ++i) LoadChain(client_, "g", i % 2 == 0 ? 30 : 20);
  clients.clear();
  EXPECT_EQ(right, 6 * 20);
}

}  // namespace
}  // namespace hopwave::testing
