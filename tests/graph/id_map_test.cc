// Ids in a declared order: listing, storing and extending them.

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>

#include "base/random.h"
#include "graph/edge_collector.h"
#include "graph/type_collector.h"
#include "graph/vertex_collector.h"
#include "tests/graph/helpers.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using Strings = std::vector<std::string>;

IdMap Listed(const Strings& ids) {
  VertexCollector collector;
  for (const std::string& id : ids) collector.AddVertex(id);
  return std::move(collector).Finish();
}

// Small integers, any integers, or those and words.
Strings DrawIds(Random& random, uint32_t kind) {
  Strings ids(random.Below(30));
  for (std::string& id : ids) {
    const int64_t value = random.Below(40);
    id = kind == 2 && value % 4 == 0 ? fmt::format("é{}", value)
                                     : std::to_string(kind == 0 ? value : (value - 9) * 987654321);
  }
  return ids;
}

void AppendUnknown(const Strings& ids, Strings& known) {
  for (const std::string& id : ids) {
    if (std::ranges::find(known, id) == known.end()) known.push_back(id);
  }
}

void ExpectHolds(const IdMap& map, const Strings& ids) {
  for (const IdMap& copy : {map, IdMap::FromArrays(map.arrays())}) {
    EXPECT_EQ(IdsOf(copy), ids);
    for (uint32_t i = 0; i < ids.size(); ++i) EXPECT_EQ(copy.Find(ids[i]), Position{i});
    EXPECT_EQ(copy.Find(41), std::nullopt);
  }
}

TEST(IdMap, ListedIdsKeepTheirPositionsWhenStoredAndExtended) {
  Random random(1);
  for (uint32_t round = 0; round < 180; ++round) {
    Strings ids;
    AppendUnknown(DrawIds(random, round % 3), ids);
    const IdMap map = Listed(ids);
    ExpectHolds(map, ids);

    const Strings more = DrawIds(random, round / 3 % 3);
    Strings distinct;
    AppendUnknown(more, distinct);
    const auto old_count = static_cast<ptrdiff_t>(ids.size());
    AppendUnknown(more, ids);
    const bool text = std::any_of(ids.begin() + old_count, ids.end(),
                                  [](const auto& id) { return id.starts_with("é"); });
    std::sort(ids.begin() + old_count, ids.end(), [&](const auto& a, const auto& b) {
      return text ? a < b : std::stoll(a) < std::stoll(b);
    });
    if (text && map.size() > 0 && !map.has_string_ids()) {
      EXPECT_THAT([&] { map.Lacking(Listed(distinct)); },
                  Raises(ErrorCode::kInvalidArgument, "integers"));
    } else {
      const IdMap longer = map.Appended(map.Lacking(Listed(distinct)));
      ExpectHolds(longer.Flat(), ids);
    }
  }
}

TEST(IdMap, AListThatCountsUpIsARange) {
  EXPECT_TRUE(Listed({"5", "6", "7"}).is_range());
  EXPECT_FALSE(Listed({"5", "7", "6"}).is_range());
}

TEST(IdMap, DamagedArraysAreRefused) {
  const IdMap words = Listed({"b", "é", "a"});
  const IdMap numbers = Listed({"9", "-1", "4"});
  const IdMap range = IdMap::Range(5, 3);
  for (const auto& [map, damage] : std::vector<std::pair<IdMap, std::function<void(IdArrays&)>>>{
           {range, [](IdArrays& ids) { ids.first = UINT32_MAX; }},
           {range, [](IdArrays& ids) { ids.ascending = {2, 1, 0}; }},
           {range, [](IdArrays& ids) { ids.text = {'a'}; }},
           {numbers, [](IdArrays& ids) { ++ids.size; }},
           {numbers, [](IdArrays& ids) { ids.integers[0] = 4; }},
           {numbers, [](IdArrays& ids) { ids.ascending.clear(); }},
           {numbers, [](IdArrays& ids) { ids.ascending[0] = 3; }},
           {numbers, [](IdArrays& ids) { ids.ascending[0] = ids.ascending[1]; }},
           {words, [](IdArrays& ids) { ids.text.pop_back(); }},
           {words, [](IdArrays& ids) { ids.text_offsets[1] = 99; }},
           {words, [](IdArrays& ids) { ids.text_offsets[1] = 2; }},
           {words, [](IdArrays& ids) { ids.text[0] = 'a'; }},
           {words, [](IdArrays& ids) { ids.integers = {1, 2, 3}; }},
       }) {
    IdArrays arrays = map.arrays();
    damage(arrays);
    EXPECT_THAT([&] { IdMap::FromArrays(arrays); },
                Raises(ErrorCode::kInvalidArgument, "the ids are damaged"));
  }
}

TEST(EdgeCollector, TakesOnlyTheIdsOfItsVertexList) {
  for (const Strings& ids : std::vector<Strings>{
           {"1", "2", "4"}, {"4", "2", "1"}, {"2", "-7", "1"}, {"x", "2", "1"}, {"1", "2"}}) {
    EdgeCollector edges(Listed(ids));
    edges.AddEdge(2, 1);
    edges.AddEdge("1", "1");
    const EdgeList graph = std::move(edges).Finish();
    EXPECT_EQ(EdgesOf(graph), "2>1 1>1");
    EXPECT_EQ(IdsOf(graph.ids), ids);
    for (const char* other : {"0", "3", "5", "-1", "y"}) {
      EXPECT_THAT([&] { EdgeCollector(Listed(ids)).AddEdge("1", other); },
                  Raises(ErrorCode::kInvalidArgument, "is not in the vertex list"));
    }
  }
}

TEST(TypeCollector, KeepsKnownNumbersAndWantsOneTypeAnEdge) {
  TypeCollector types(Strings{"b", "a"});
  types.Add("c");
  types.Add("a");
  EdgeList graph;
  graph.chunks.Append({0, 0});
  EXPECT_THAT([&] { TypeCollector(types).AttachTo(graph); },
              Raises(ErrorCode::kInvalidArgument, "1 edges and 2 types"));
  graph.chunks.Append({0, 0});
  std::move(types).AttachTo(graph);
  EXPECT_THAT(Joined(graph.types), ElementsAre(2, 1));
  EXPECT_THAT(graph.type_names, ElementsAre("b", "a", "c"));
  EXPECT_THAT([] { TypeCollector(Strings{"a", "a"}); },
              Raises(ErrorCode::kInvalidArgument, "listed twice"));
}

TEST(IdMap, FindsManyIdsAtOnceWhereTheyWereListed) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    Strings known{"7"};
    AppendUnknown(DrawIds(random, seed % 3), known);
    std::vector<int64_t> ids;
    for (int64_t value = -1; value <= 40; ++value) {
      ids.insert(ids.end(), {value, (value - 9) * 987654321});
    }
    std::vector<uint32_t> found(ids.size() - 1);
    Listed(known).FindEach(std::span<const int64_t>(ids), 1, found);
    for (size_t i = 0; i < found.size(); ++i) {
      const auto place = std::ranges::find(known, std::to_string(ids[i + 1])) - known.begin();
      EXPECT_EQ(found[i], place < std::ssize(known) ? place : IdMap::kAbsent);
    }
  }
}

}  // namespace
}  // namespace hopwave::testing
