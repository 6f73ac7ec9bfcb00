// The weights that files give their edges.

#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "tests/graph/files.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

EdgeList ReadMatrix(const std::string& rest, const ReadOptions& options = {}) {
  return Read(Matrix(rest), options);
}

TEST(Weights, AreTheColumnOfThatNameOrAChosenOne) {
  for (const char* file : {"source,target,weight\n1,2,3\n2,3,0.5\n3,4,7\n",
                           "Weight;From;To;note\r\n3;a;b;x\r\n\".5\";b;c;\r\n 7 ;c;d;y"}) {
    EXPECT_THAT(Joined(Read(file).weights), ElementsAre(3, 0.5, 7)) << file;
  }
  EXPECT_THAT(Read("1 2 3\n2 3 4\n").weights, IsEmpty());
  EXPECT_THAT(Joined(Read("1 2 3\n2 3 4\n", {.columns = {.weight = "3"}}).weights),
              ElementsAre(3, 4));
  EXPECT_THAT(Joined(Read("to,km,from\n1,2,3\n", {.columns = {.weight = "km"}}).weights),
              ElementsAre(2));
  EXPECT_THAT(Joined(Read("2 1 1\n2 8\n1 8\n", {.format = FileFormat::kMetis}).weights),
              ElementsAre(8));
  const char* const gap = "source,target,weight\n1,2,3\n2,3,\n";
  EXPECT_THAT([&] { Read(gap); }, Raises(ErrorCode::kInvalidArgument, "line 3: the weight"));
  EXPECT_THAT(Read(gap, {.ignore_weights = true}).weights, IsEmpty());
}

TEST(Weights, AreAMatrixsValuesHoweverTheyAreWritten) {
  const EdgeList graph =
      ReadMatrix("real general\n2 2 6\n1 2 .5\n1 2 0\n2 1 +1.5D-03\n2 2 -7\n1 1 1e999\n1 1 0.1");
  EXPECT_THAT(Joined(graph.weights), ElementsAre(0.5, 0, 0.0015, -7, INFINITY, 0.1));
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
