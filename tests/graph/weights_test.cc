// The weights that files give their edges.

#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <utility>

#include "graph/readers/read_graph.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

EdgeList ReadMatrix(const std::string& rest, const ReadOptions& options = {}) {
  const std::string file = "%%MatrixMarket matrix coordinate " + rest;
  std::string_view unread = file;
  return ReadGraph([&] { return std::exchange(unread, {}); }, options);
}

TEST(Weights, AreAMatrixsValuesHoweverTheyAreWritten) {
  const EdgeList graph =
      ReadMatrix("real general\n2 2 6\n1 2 .5\n1 2 0\n2 1 +1.5D-03\n2 2 -7\n1 1 1e999\n1 1 0.1");
  EXPECT_THAT(graph.weights, ElementsAre(ElementsAre(0.5, 0, 0.0015, -7, INFINITY, 0.1)));
}

TEST(Weights, AreAbsentFromPatternAndComplexMatricesOrIfIgnored) {
  EXPECT_THAT(ReadMatrix("pattern general\n2 2 1\n1 2\n").weights, IsEmpty());
  EXPECT_THAT(ReadMatrix("complex general\n2 2 1\n1 2 3 4\n").weights, IsEmpty());
  EXPECT_THAT(ReadMatrix("real general\n2 2 1\n1 2 3\n", {.ignore_weights = true}).weights,
              IsEmpty());
}

TEST(Weights, ChangeSignOnlyInASkewMatrix) {
  EXPECT_TRUE(ReadMatrix("integer skew-symmetric\n2 2 1\n2 1 3\n").skew);
  EXPECT_FALSE(ReadMatrix("integer symmetric\n2 2 1\n2 1 3\n").skew);
}

}  // namespace
}  // namespace hopwave::testing
