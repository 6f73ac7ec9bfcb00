// Batches of independent searches, with shared passes and without.

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "tests/engine/loaded.h"
#include "tests/engine/mode_test.h"
#include "tests/engine/random_queries.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::Pair;

// Shared passes in every mode, and then batches that never share and that choose for themselves.
std::vector<Mode> BatchModes() {
  std::vector<Mode> modes = Modes();
  for (Mode& mode : modes) {
    mode.name = "Shared" + mode.name;
    mode.tuning.forced_sharing = true;
  }
  modes.push_back({"Apart", {.forced_sharing = false}});
  modes.push_back({"Planned", {}});
  modes.insert(modes.end(), {HostMode(), OutgrownMode()});
  return modes;
}

class SearchBatchTest : public ModeTest {
 protected:
  static bool shares() { return tuning().forced_sharing == true; }

  static Query From(uint32_t first, uint32_t count) {
    Query query{.sources = std::vector<uint32_t>(count), .output = BfsOutput::kDistances};
    std::iota(query.sources.begin(), query.sources.end(), first);
    return query;
  }
};

TEST_P(SearchBatchTest, ItemsAreIndependentAndSoAreTheirErrors) {
  Loaded chain = Load(Chain(4));
  std::map<size_t, Array<uint32_t>> distances;
  chain.BfsBatch({.sources = {0, 15, 2, 0}, .output = BfsOutput::kDistances},
                 [&](size_t item, const BfsResult* result) {
                   Array<uint32_t>& kept = distances[item];
                   if (result != nullptr)
                     kept.assign(result->distances.begin(), result->distances.end());
                 });
  EXPECT_THAT(distances, ElementsAre(Pair(0, ElementsAre(0, 1, 2, 3)), Pair(1, ElementsAre()),
                                     Pair(2, ElementsAre(0, 1)), Pair(3, ElementsAre(0, 1, 2, 3))));
}

TEST_P(SearchBatchTest, OneSearchsSourceIsStillAHubOrAvoidedForTheOthers) {
  Loaded graph = Load({6, {{0, 1}, {1, 2}, {1, 3}, {2, 4}, {4, 5}}});
  Query query = From(0, 6);
  query.rules = {.avoid = {4}, .max_degree = 1};
  EXPECT_EQ(graph.FaultInBatch(query), "");
}

TEST_P(SearchBatchTest, MoreSearchesThanOnePassHoldsRunTheWayThatWasForced) {
  Loaded graph = Load(Generated("kronecker:7"));
  Query query = From(0, 70);
  query.max_depth = 2;
  EXPECT_EQ(graph.FaultInBatch(query), "");
  ASSERT_EQ(graph.batch_work().size(), 70);
  if (shares()) {
    EXPECT_EQ(std::ranges::count(graph.batch_work(), 64, &SearchWork::shared_by), 64);
    EXPECT_EQ(std::ranges::count(graph.batch_work(), 6, &SearchWork::shared_by), 6);
  }
  if (tuning().forced_sharing == false || all_on_host()) {
    EXPECT_THAT(graph.batch_work(), Each(Field(&SearchWork::shared_by, 0)));
  }
  if (all_on_host() || all_on_devices()) {
    EXPECT_THAT(graph.batch_work(), Each(Field(&SearchWork::on_host, all_on_host())));
  }
}

TEST_P(SearchBatchTest, RandomBatchesAgreeWithTheReference) {
  const uint64_t graphs = all_on_host() ? 10 : 2;
  for (uint64_t seed = FirstSeed(); seed < FirstSeed() + graphs; ++seed) {
    const TestGraph plain = RandomTypedGraph(seed, 200);
    Loaded graph = Load(plain);
    for (uint64_t batch = 2 * seed; batch < 2 * seed + 2; ++batch) {
      Query query = RandomBatch(batch, plain, 70);
      // Searches that take the devices one by one are slow on the emulator.
      const bool plain_query = query.output != BfsOutput::kParents && !query.max_edges &&
                               !query.max_results && !query.target &&
                               query.subgraph == Subgraph::kNone;
      if (!all_on_host() && !(shares() && plain_query)) query.sources.resize(5);
      EXPECT_EQ(graph.FaultInBatch(query), "") << "batch " << batch;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, SearchBatchTest, SampleOfSetups(BatchModes()), NameOfSetup);

// With a pause after every level.
class SharedPassTest : public ::testing::TestWithParam<std::string> {
 protected:
  Engine engine = OpenEngine(GetParam(), {.turn = {}, .forced_sharing = true});
};

TEST_P(SharedPassTest, ShallowSearchesShareAndDeepOnesGoOnAlone) {
  Loaded chain(engine, Chain(40));
  const std::vector<uint32_t> sources = {0, 23, 24, 25, 26, 27, 39};
  EXPECT_EQ(chain.FaultInBatch({.sources = sources, .output = BfsOutput::kDistances}), "");
  EXPECT_THAT(chain.batch_work(), Contains(Field(&SearchWork::shared_by, sources.size())));
  EXPECT_THAT(chain.batch_work(), Contains(Field(&SearchWork::shared_by, 0)));
}

TEST_P(SharedPassTest, ThePlanSharesSearchesThatAreAboutAsDeepAsTheFirst) {
  // A tail, in which vertex 63 + n is n hops from the dense part.
  TestGraph plain = Generated("uniform:6");
  plain.undirected = false;
  for (; plain.vertices < 100; ++plain.vertices) {
    plain.edges.push_back({plain.vertices, plain.vertices - 1});
  }
  Engine planning = OpenEngine(GetParam());
  Loaded graph(planning, plain);
  Query query{.sources = {78, 99}, .output = BfsOutput::kDistances};
  for (uint32_t source = 50; source < 90; ++source) query.sources.push_back(source);
  EXPECT_EQ(graph.FaultInBatch(query), "");
  EXPECT_EQ(std::ranges::count(graph.batch_work(), 41, &SearchWork::shared_by), 40);
}

TEST_P(SharedPassTest, SmallLevelsArePulledOnceLittleIsUnseen) {
  // A clique of 40, with a tail of 3.
  TestGraph plain{.vertices = 43, .edges = {{39, 40}, {40, 41}, {41, 42}}, .undirected = true};
  for (uint32_t from = 0; from < 40; ++from) {
    for (uint32_t to = 0; to < from; ++to) plain.edges.push_back({from, to});
  }
  Loaded graph(engine, plain);
  EXPECT_EQ(graph.FaultInBatch({.sources = {0, 1}, .output = BfsOutput::kDistances}), "");
  EXPECT_THAT(graph.batch_work(), Each(Field(&SearchWork::push_levels, 1)));
  EXPECT_THAT(graph.batch_work(), Each(Field(&SearchWork::pull_levels, 4)));
}

TEST_P(SharedPassTest, ABatchThatStopsLeavesTheNextOneRight) {
  Loaded chain(engine, Chain(12));
  const Query query{.sources = {0, 3, 5}, .output = BfsOutput::kDistances};
  const auto cancel = [] { throw Error(ErrorCode::kCancelled, "cancelled"); };
  int turns = 0;
  const auto cancel_later = [&] {
    if (++turns == 4) cancel();
  };
  EXPECT_THAT([&] { chain.BfsBatch(query, [](size_t, const BfsResult*) {}, cancel_later); },
              Raises(ErrorCode::kCancelled, ""));
  EXPECT_EQ(chain.FaultInBatch({.sources = {7, 1}, .output = BfsOutput::kDistances}), "");
  EXPECT_THAT([&] { chain.BfsBatch(query, [&](size_t, const BfsResult*) { cancel(); }); },
              Raises(ErrorCode::kCancelled, ""));
  EXPECT_EQ(chain.FaultInBatch({.sources = {8, 2}, .output = BfsOutput::kDistances}), "");
}

INSTANTIATE_TEST_SUITE_P(On, SharedPassTest, ::testing::ValuesIn(DevicesUnderTest()),
                         [](const auto& test) { return AsTestName(test.param); });

// More rows than a CPU's tasks of hubs and a piece of a plane hold, and whole words of them with no
// edges. The second pass starts with what the first has left at such a source.
TEST(SharedPassOnCpu, ManyRowsAgreeWithTheReference) {
  TestGraph plain = Generated("kronecker:14");
  plain.edges.resize(plain.edges.size() / 4);
  plain.undirected = false;
  Query query{.output = BfsOutput::kDistances};
  for (uint32_t i = 0; i < 70; ++i) query.sources.push_back(i * (plain.vertices / 70));
  for (const Step step : {Step::kDensePush, Step::kPull}) {
    Engine engine = OpenEngine("cpu", {.forced_step = step, .forced_sharing = true});
    Loaded graph(engine, plain);
    EXPECT_EQ(graph.FaultInBatch(query), "");
    EXPECT_EQ(std::ranges::count(graph.batch_work(), 64, &SearchWork::shared_by), 64);
  }
}

}  // namespace
}  // namespace hopwave::testing
