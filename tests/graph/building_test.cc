// The id map, the collectors and the generators.
#include <gmock/gmock.h>
#include <sched.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/random.h"
#include "graph/csr_collector.h"
#include "graph/edge_collector.h"
#include "graph/generators.h"
#include "tests/graph/helpers.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using Integers = std::vector<int64_t>;
using Views = std::vector<std::string_view>;

constexpr auto kInvalid = ErrorCode::kInvalidArgument;
constexpr auto kExhausted = ErrorCode::kResourceExhausted;

template <typename From, typename To>
EdgeList Collect(const From& from, const To& to, EdgeCollector collector = {}) {
  collector.Add(std::span(from), std::span(to));
  return std::move(collector).Finish();
}

TEST(IdMap, ARangeFindsItsIdsAndNoOthers) {
  const IdMap ids = IdMap::Range(1, 30);
  EXPECT_EQ(ids.Find(30), Position{29});
  EXPECT_EQ(ids.Find("30"), Position{29});
  EXPECT_EQ(ids.LabelAt(Position{29}), 30);
  for (const int64_t id : Integers{0, 31, -1, INT64_MIN, INT64_MAX, (int64_t{1} << 32) + 1}) {
    EXPECT_EQ(ids.Find(id), std::nullopt) << id;
  }
  EXPECT_EQ(IdMap().Find(0), std::nullopt);
}

TEST(IdMap, OnlyCanonicalTextFindsAnInteger) {
  const IdMap ids = IdMap::Integers({-7, 0, 7});
  EXPECT_EQ(ids.Find("-7"), Position{0});
  EXPECT_EQ(ids.Find("0"), Position{1});
  for (const auto id : Views{"007", "+7", "-0", "-07", "7.0", " 7", "", "-", "3"}) {
    EXPECT_EQ(ids.Find(id), std::nullopt) << id;
  }
}

TEST(IdMap, AnIntegerFindsItsTextAmongStrings) {
  const IdMap ids = IdMap::Strings(Views{"007", "7", "z", "é"});
  EXPECT_EQ(ids.Find(7), Position{1});
  EXPECT_EQ(ids.Find("007"), Position{0});
  EXPECT_EQ(ids.Find("é"), Position{3});
  for (const auto id : Views{"", "8", "ê"}) EXPECT_EQ(ids.Find(id), std::nullopt) << id;
}

TEST(IdMap, IdsThatFit32BitsResolveWithoutACopy) {
  const IdMap ids = IdMap::Integers({5, UINT32_MAX});
  const std::vector<Label> labels = {ids.LabelAt(Position{1}), ids.LabelAt(Position{0})};
  IdStorage storage;
  EXPECT_THAT(labels, ElementsAre(UINT32_MAX, 5));
  EXPECT_EQ(std::get<std::span<const uint32_t>>(ids.Resolve(labels, storage)).data(),
            labels.data());
}

TEST(EdgeCollector, TheVerticesAreTheIdsThatAppear) {
  const EdgeList graph = Collect(Integers{500}, Integers{700});
  EXPECT_THAT(IdsOf(graph.ids), ElementsAre("500", "700"));
  EXPECT_EQ(graph.ids.Find(600), std::nullopt);
  EXPECT_EQ(Collect(Integers{}, Integers{}).ids.size(), 0);
}

TEST(EdgeCollector, IntegersAscendByValueOverTheWhole64Bits) {
  const EdgeList graph = Collect(Integers{10, INT64_MAX, -1}, Integers{9, INT64_MIN, 10});
  EXPECT_THAT(IdsOf(graph.ids),
              ElementsAre("-9223372036854775808", "-1", "9", "10", "9223372036854775807"));
  EXPECT_EQ(EdgesOf(graph), "10>9 9223372036854775807>-9223372036854775808 -1>10");
}

TEST(EdgeCollector, OneStringMakesAllIdsStringsInByteOrder) {
  const EdgeList graph = Collect(Views{"9", "007", "é", "7"}, Integers{10, 7, 9, 7});
  EXPECT_TRUE(graph.ids.has_string_ids());
  EXPECT_THAT(IdsOf(graph.ids), ElementsAre("007", "10", "7", "9", "é"));
  EXPECT_EQ(EdgesOf(graph), "9>10 007>7 é>9 7>7");
  EXPECT_FALSE(Collect(Views{"9"}, Views{"10"}).ids.has_string_ids());
}

TEST(EdgeCollector, KeepsEveryEdgeInOrderHoweverScatteredTheIds) {
  for (const int64_t spacing : Integers{1, 3, 1'000'000, -1'000'000'007}) {
    Random random(spacing);
    Integers from(kEntriesPerChunk + 100);
    Integers to(from.size());
    for (size_t i = 0; i < from.size(); ++i) {
      // The first edges fit 32 bits whatever the spacing.
      from[i] = random.Below(2000) * (i < 1000 ? 1 : spacing);
      to[i] = random.Below(2000) * (i < 1000 ? 1 : spacing);
    }
    const EdgeList graph = Collect(from, to);
    ASSERT_EQ(graph.chunks.size(), 2);
    ASSERT_EQ(graph.chunks[1].size(), 100);
    for (size_t i = 0; i < from.size(); i += 7) {
      const Edge edge = graph.chunks[i / kEntriesPerChunk][i % kEntriesPerChunk];
      ASSERT_EQ(graph.ids.Find(from[i]), Position{edge.from}) << spacing;
      ASSERT_EQ(graph.ids.Find(to[i]), Position{edge.to}) << spacing;
    }
  }
}

TEST(EdgeCollector, DeclaredVerticesNeedNoEdges) {
  const EdgeList graph = Collect(Integers{1}, Views{"2"}, EdgeCollector(1, 4));
  EXPECT_THAT(IdsOf(graph.ids), ElementsAre("1", "2", "3", "4"));
  EXPECT_EQ(EdgesOf(graph), "1>2");
}

TEST(EdgeCollector, RefusesAnUndeclaredIdByItsEdge) {
  for (const int64_t id : Integers{0, 5, -1, INT64_MIN}) {
    EXPECT_THAT([&] { Collect(Integers{1, 2}, Integers{4, id}, EdgeCollector(1, 4)); },
                Raises(kInvalid, fmt::format("edge 1: the id {} is out of range", id)));
  }
  EXPECT_THAT([] { Collect(Views{"x"}, Integers{1}, EdgeCollector(1, 4)); },
              Raises(kInvalid, "edge 0: the id \"x\""));
}

TEST(EdgeCollector, RefusesColumnsOfUnequalLength) {
  EXPECT_THAT([] { Collect(Integers{1, 2}, Integers{1}); },
              Raises(kInvalid, "2 sources and 1 targets"));
}

TEST(EdgeCollector, RefusesStringsThatAreEmptyLongOrNotUtf8) {
  const auto adding = [](const std::string& id) {
    return [id] { Collect(Views{"a"}, Views{id}); };
  };
  EXPECT_THAT(adding(""), Raises(kInvalid, "empty"));
  EXPECT_THAT(adding(std::string(4097, 'x')), Raises(kInvalid, "4097 bytes"));
  EXPECT_NO_THROW(adding(std::string(4096, 'x'))());
  EXPECT_NO_THROW(adding("\xf0\x9f\x90\x87")());
  for (const char* id :
       {"caf\xe9", "\xe9t", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\x80"}) {
    EXPECT_THAT(adding(id), Raises(kInvalid, "is not UTF-8"));
  }
}

TEST(EdgeCollector, RefusesAtOnceADeclaredCountThatCannotFit) {
  EXPECT_THAT([] { EdgeCollector(0, kMaxVertices + 1); }, Raises(kInvalid, "at most 4000000000"));
  EXPECT_THAT([] { EdgeCollector(UINT32_MAX, 2); }, Raises(kInvalid, "at most 1;"));
  const TightBudget budget(1 << 20);
  EXPECT_THAT([] { EdgeCollector(0, 1'000'000); }, Raises(kExhausted, "1000000 vertices"));
  EXPECT_THAT([] { CsrCollector(1'000'000); }, Raises(kExhausted, "1000000 vertices"));
}

TEST(EdgeCollector, RunningOutOfMemoryAnywhereRaisesAndFreesEverything) {
  const uint64_t used = HostBudget().used();
  for (uint64_t room = 100; room < 500'000; room += room / 3) {
    const TightBudget budget(room);
    const auto collect = [] {
      EdgeCollector collector;
      for (int i = 0; i < 5000; ++i) collector.AddEdge(fmt::format("v{}", i), fmt::to_string(-i));
      std::move(collector).Finish();
    };
    EXPECT_THAT(collect, Raises(kExhausted, "host memory")) << room;
    EXPECT_EQ(HostBudget().used(), used);
  }
}

TEST(EdgeCollector, FinishingStopsAtACheckpoint) {
  const auto finish = [] {
    EdgeCollector collector;
    collector.AddEdge(1, 2);
    std::move(collector).Finish([] { throw Error(ErrorCode::kCancelled, "stop"); });
  };
  EXPECT_THAT(finish, Raises(ErrorCode::kCancelled, "stop"));
}

// One element a piece.
EdgeList CollectCsr(uint64_t vertices, const std::vector<uint64_t>& offsets,
                    const Integers& neighbors) {
  CsrCollector collector(vertices);
  for (const uint64_t& offset : offsets) collector.AddOffsets({&offset, 1});
  for (const int64_t& neighbor : neighbors) collector.AddNeighbors(std::span(&neighbor, 1));
  return std::move(collector).Finish();
}

TEST(CsrCollector, RowsBecomeEdgesAndEmptyRowsStayVertices) {
  const EdgeList graph = CollectCsr(5, {0, 0, 2, 2, 4, 4}, {0, 3, 3, 3});
  EXPECT_EQ(graph.ids.size(), 5);
  EXPECT_EQ(EdgesOf(graph), "1>0 1>3 3>3 3>3");
  EXPECT_EQ(CollectCsr(1, {0, 0}, {}).ids.size(), 1);

  CsrCollector whole(2);
  whole.AddOffsets(std::vector<uint64_t>{0, 1, 2});
  whole.AddNeighbors(std::vector<uint32_t>{1, 0});
  EXPECT_EQ(EdgesOf(std::move(whole).Finish()), "0>1 1>0");
}

TEST(CsrCollector, RefusesBrokenArraysByPositionAndValue) {
  const struct {
    std::vector<uint64_t> offsets;
    Integers neighbors;
    const char* message;
  } cases[] = {
      {{1, 1, 1}, {0}, "offsets[0] is 1"},
      {{0, 2, 1}, {0}, "offsets[2] is 1, below the 2"},
      {{0, 1}, {0}, "need 3 offsets, but 2 came"},
      {{}, {}, "need 3 offsets, but 0 came"},
      {{0, 0, 0, 0}, {}, "need 3 offsets, but 4 came"},
      {{0, 1, 2}, {0}, "offsets[2] is 2, but 1 neighbours came"},
      {{0, 1, 1}, {0, 0}, "offsets[2] is 1, but 2 neighbours came"},
      {{0, 1, 2}, {0, 2}, "neighbors[1] is 2"},
      {{0, 1, 2}, {-1, 0}, "neighbors[0] is -1"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { CollectCsr(2, bad.offsets, bad.neighbors); }, Raises(kInvalid, bad.message));
  }
}

std::vector<Edge> GenerateAll(std::string_view text, uint64_t seed = 1) {
  const GeneratorSpec spec = ParseGeneratorSpec(text, seed);
  std::vector<Edge> all;
  uint64_t chunks = 0;
  Generate(spec, [&](std::span<const Edge> edges) {
    all.insert(all.end(), edges.begin(), edges.end());
    ++chunks;
  });
  EXPECT_EQ(chunks, ChunkCount(spec));
  return all;
}

std::vector<uint32_t> OutDegrees(const std::vector<Edge>& edges, size_t vertices) {
  std::vector<uint32_t> degrees(vertices);
  for (const Edge edge : edges) ++degrees.at(edge.from);
  return degrees;
}

TEST(Generators, ASpecIsAKindAndASizeInRange) {
  EXPECT_EQ(VertexCount(ParseGeneratorSpec("kronecker:22")), 1 << 22);
  EXPECT_EQ(VertexCount(ParseGeneratorSpec("road:63245")), 3'999'930'025);
  EXPECT_TRUE(NamesGenerator("uniform:x"));
  EXPECT_FALSE(NamesGenerator("road.txt"));
  for (const char* text :
       {"kronecker:32", "uniform:0", "road:1", "road:63246", "road:", "road:9x", "grid:4"}) {
    EXPECT_THAT([&] { ParseGeneratorSpec(text); }, Raises(kInvalid, "a scale from 1 to 31"))
        << text;
  }
}

TEST(Generators, KroneckerHasGraph500sSkewAndShuffledIds) {
  const std::vector<Edge> edges = GenerateAll("kronecker:13");
  ASSERT_EQ(edges.size(), 16 << 13);
  const std::vector<uint32_t> degrees = OutDegrees(edges, 1 << 13);
  const auto hub = std::ranges::max_element(degrees);
  EXPECT_NEAR(*hub, 3699, 250);  // 0.76^13 of the edges.
  EXPECT_NE(hub, degrees.begin());
  EXPECT_NEAR(std::ranges::count_if(edges, [](Edge edge) { return edge.from == edge.to; }), 262,
              65);  // 0.62^13.
}

TEST(Generators, TheShuffleLosesNoVertex) {
  for (const int scale : {1, 2, 3}) {
    std::set<uint32_t> ids;
    for (const Edge edge : GenerateAll(fmt::format("kronecker:{}", scale)))
      ids.insert({edge.from, edge.to});
    EXPECT_EQ(ids.size(), 1 << scale);
    EXPECT_EQ(*ids.rbegin(), (1 << scale) - 1);
  }
}

TEST(Generators, UniformHasNoHub) {
  const std::vector<Edge> edges = GenerateAll("uniform:12");
  EXPECT_EQ(edges.size(), 16 << 12);
  EXPECT_LT(std::ranges::max(OutDegrees(edges, 1 << 12)), 45);
}

TEST(Generators, RoadKeepsSevenTenthsOfAGridsEdgesOnceEach) {
  const std::vector<Edge> edges = GenerateAll("road:400");
  EXPECT_NEAR(edges.size(), 0.7 * 2 * 400 * 399, 1500);
  Edge last{0, 0};
  for (const Edge edge : edges) {
    ASSERT_TRUE((edge.to == edge.from + 1 && edge.to % 400 != 0) || edge.to == edge.from + 400);
    ASSERT_LT(edge.to, 400 * 400);
    ASSERT_TRUE(std::pair(last.from, last.to) < std::pair(edge.from, edge.to));
    last = edge;
  }
}

TEST(Generators, TheSeedDecidesTheGraphAndTheCoreCountDoesNot) {
  cpu_set_t all_cores;
  ASSERT_EQ(sched_getaffinity(0, sizeof(all_cores), &all_cores), 0);
  cpu_set_t one_core{};
  CPU_SET(sched_getcpu(), &one_core);
  for (const char* text : {"kronecker:15", "uniform:15", "road:600"}) {
    const std::vector<Edge> edges = GenerateAll(text, 7);
    EXPECT_FALSE(edges == GenerateAll(text, 8)) << text;
    sched_setaffinity(0, sizeof(one_core), &one_core);
    EXPECT_TRUE(edges == GenerateAll(text, 7)) << text;
    sched_setaffinity(0, sizeof(all_cores), &all_cores);
  }
}

TEST(Generators, ASinkStopsGenerationByThrowing) {
  const auto stop = [](std::span<const Edge>) { throw Error(ErrorCode::kCancelled, "stop"); };
  EXPECT_THAT([&] { Generate(ParseGeneratorSpec("kronecker:31"), stop); },
              Raises(ErrorCode::kCancelled, "stop"));
}

TEST(Generators, AGraphThatCannotFitIsRefusedBeforeItIsGenerated) {
  const TightBudget budget(1 << 30);
  EXPECT_THAT([] { GenerateEdgeList(ParseGeneratorSpec("uniform:31")); },
              Raises(kExhausted, "256.0 GiB"));
}

}  // namespace
}  // namespace hopwave::testing
