// Columns and the queries that read them, through the client library and a real server.
#include "hopwave/v1/tensor.pb.h"
#include "tests/service/fixtures.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

// Two edges lead from a to b, and only the later costs less than the way through x.
class PathsByValue : public ::testing::TestWithParam<std::string> {
 protected:
  PathsByValue() {
    const Strings from = {"a", "a", "a", "x", "b", "c"};
    const Strings to = {"b", "b", "x", "b", "c", "a"};
    const Strings types = {"wire", "wire", "card", "card", "wire", "wire"};
    const std::vector<ColumnValues> columns = {
        {.name = "time", .integers = {4, 9, 1, 2, 3, 8}},
        {.name = "fee", .kind = ColumnKind::kFloat64, .reals = {7, 0.5, 1, 1, 0.25, 2}},
        {.name = "txn", .kind = ColumnKind::kText, .texts = {"t1", "t2", "t3", "t4", "t5", "t6"}}};
    client_.LoadEdges("g", {.sources = from, .targets = to, .types = types, .columns = columns});
  }

  Strings TransfersToC(client::ReachQuery query) {
    query.sources = {"a"};
    query.targets = {"c"};
    query.columns = {"txn"};
    const client::ReachPath path = client_.Reach("g", query).paths.at(0);
    return path.columns.empty() ? Strings() : path.columns[0].texts;
  }

  // With no copy of the edges on the host, the devices' kernels read them.
  const Server server_{GetParam(), {"--small-query-edges", "0"}};
  const client::Client& client_ = server_.client();
};
ON_EACH_BACK_END(PathsByValue);

TEST_P(PathsByValue, EachRuleChoosesItsOwnEdges) {
  const Condition early{"time", Comparison::kLess, {int64_t{5}}};
  EXPECT_THAT(TransfersToC({.filter = {.where = {early}}}), ElementsAre("t1", "t5"));
  EXPECT_THAT(TransfersToC({.filter = {.ordered_by = "time"}}), ElementsAre("t3", "t4", "t5"));
  EXPECT_THAT(TransfersToC({.filter = {.pattern = "^wire"}}), ElementsAre("t6"));
  EXPECT_THAT(TransfersToC({.cost = "fee"}), ElementsAre("t2", "t5"));
}

TEST_P(PathsByValue, CheapestListsVerticesByRisingCost) {
  const auto found = client_.Cheapest("g", {.sources = {{"a"}}, .cost = "fee", .parents = true});
  EXPECT_THAT(found.vertices.strings, ElementsAre("a", "b", "c", "x"));
  EXPECT_THAT(found.costs, ElementsAre(0, 0.5, 0.75, 1));
  EXPECT_THAT(found.parents.strings, ElementsAre("a", "a", "b", "a"));
}

TEST_P(PathsByValue, ParallelEdgesMakeDifferentCyclesUntilTheCap) {
  client::PathsQuery query{.source = "a", .target = "a", .max_depth = 4, .columns = {"time"}};
  std::vector<Int64s> times;
  for (const auto& path : client_.AllPaths("g", query).paths)
    times.push_back(path.columns.at(0).integers);
  EXPECT_THAT(times, UnorderedElementsAre(Int64s{4, 3, 8}, Int64s{9, 3, 8}, Int64s{1, 2, 3, 8}));
  for (query.max_results = 2; query.max_results <= 3; ++query.max_results) {
    EXPECT_EQ(client_.AllPaths("g", query).truncated, query.max_results == 2);
  }
}

TEST_P(PathsByValue, AVertexWithNoValueFailsAConditionUntilItsColumnIsDropped) {
  client_.PutVertexColumn("g", {.name = "risk", .integers = {1, 9}}, client::VertexIds{"b", "c"});
  const client::BfsQuery query{
      .sources = {"a"},
      .output = BfsOutput::kDistances,
      .filter = {.vertex_where = {{"risk", Comparison::kNotEqual, {9.0}}}}};
  EXPECT_THAT(client_.Bfs("g", query).vertices.strings, ElementsAre("a", "b"));
  client_.DropVertexColumn("g", "risk");
  EXPECT_THAT([&] { client_.Bfs("g", query); }, Raises(ErrorCode::kNotFound, "risk"));
}

TEST_P(PathsByValue, AColumnOfRowsMayBeStoredForSomeVertices) {
  const ColumnValues rows{.name = "pair",
                          .kind = ColumnKind::kRows,
                          .texts = {std::string(8, 1), std::string(8, 2)},
                          .row_dtype = v1::DTYPE_INT32};
  client_.PutVertexColumn("g", rows, client::VertexIds{"b", "c"});
  EXPECT_THAT(client_.DescribeGraph("g").vertex_columns,
              ElementsAre(ColumnInfo{"pair", ColumnKind::kRows}));
}

}  // namespace
}  // namespace hopwave::testing
