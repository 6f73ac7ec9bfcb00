// The reachability index against the serial reference, on every device.

#include "tests/engine/index_history.h"
#include "tests/engine/mode_test.h"
#include "tests/engine/random_queries.h"

namespace hopwave::testing {
namespace {

class IndexTest : public ModeTest {};

INSTANTIATE_TEST_SUITE_P(On, IndexTest, SampleOfSetups({{"Planned", {}}, OutgrownMode()}),
                         NameOfSetup);

TEST_P(IndexTest, EveryBackEndBuildsRepairsAndUsesIt) {
  for (uint64_t seed = FirstSeed(); seed < FirstSeed() + 2; ++seed) {
    SCOPED_TRACE(seed);
    History history(seed, 80);
    auto graph = engine.Load("test", history.plain.ToEdgeList());
    BuildIndex(*graph);
    EXPECT_GT(ShareProven(*graph, history.plain), 0.7);
    for (int round = 0; round < 2; ++round)
      graph = engine.ChangeEdges("test", history.Next()).graph;
    Items items = RandomItems(seed, history.plain, 6, 1);
    items.stored_sets = false;
    items.max_edges.reset();
    EXPECT_EQ(Loaded(engine, history.plain, graph).FaultInReach(items), "");
    ShareProven(*graph, history.plain);
  }
}

}  // namespace
}  // namespace hopwave::testing
