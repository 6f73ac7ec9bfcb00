// Matrix Market, METIS and DIMACS files, as people save them.

#include "tests/graph/files.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;

TEST(MatrixMarketFile, EveryFieldAndSavedFormGivesTheSameGraph) {
  for (const std::string& file : {
           Matrix("pattern general\n4 4 2\n2 1\n3 3\n"),
           Matrix("real general\r\n% note\r\n\r\n 4\t4  2 \r\n2 1 .5\r\n\r\n3 3 0"),
           Matrix("real general\r4 4 2\r2 1 +1.5D-03\r003 3 -inf\r"),
           Matrix("integer general\n4 4 2\n2 1 0\n3 3 -4\n"),
           Matrix("complex general\n4 4 2\n2 1 1e999 0\n3 3 0 0\n"),
           std::string(
               "\ufeff\n%matrixmarket MATRIX Coordinate Pattern GENERAL\n4 4 2\n2 1\n3 3\n"),
       }) {
    ExpectEdges({{file, "2>1 3>3"}});
    const EdgeList graph = Read(file);
    EXPECT_THAT(IdsOf(graph.ids), ElementsAre("1", "2", "3", "4"));
    EXPECT_FALSE(graph.undirected);
  }
}

TEST(MatrixMarketFile, EverySymmetryIsUndirected) {
  for (const std::string kind : {"real symmetric", "real Skew-Symmetric", "complex hermitian"}) {
    const EdgeList graph = Read(Matrix(kind + "\n2 2 1\n2 1 1 1\n"));
    EXPECT_TRUE(graph.undirected) << kind;
    EXPECT_EQ(EdgesOf(graph), "2>1");
  }
}

TEST(MatrixMarketFile, AFaultIsRefusedWithItsLineAndCause) {
  ExpectRefusals(
      {
          {"2 2 1\n1 2\n", "line 1: the Matrix Market banner is missing"},
          {"%%MatrixMarket matrix array real general\n1 1\n1\n",
           "line 1: the matrix is a dense array"},
          {Matrix("real\n2 2 0\n"), "is not understood"},
          {Matrix("real general\n"), "is not the matrix's size"},
          {Matrix("real general\n2 2 -1\n"), "line 2: \"2 2 -1\" is not the matrix's size"},
          {Matrix("real general\n2 3 0\n"), "line 2: the matrix is 2 x 3"},
          {Matrix("real general\n5000000000 5000000000 0\n"), "line 2: 5000000000 vertices"},
          {Matrix("pattern general\n2 2 3\n1 2\n2 1\n"),
           "line 4: the header declares 3 entries, but the file ends after 2"},
          {Matrix("pattern general\n2 2 2\n1 2\n2 1\n1 1\n"),
           "line 5: there are more entries than the 2"},
          {Matrix("pattern general\n2 2 2\n1 2\n2 3\n"), "line 4: the id 3 is out of range"},
          {Matrix("pattern general\n2 2 1\n0 1\n"), "line 3: the id 0 is out of range"},
          {Matrix("pattern general\n2 2 1\n1 x\n"), "line 3: \"1 x\" is not an entry"},
          {Matrix("real general\n2 2 2\n1 2 1\n2 1\n"), "line 4: the entry \"2 1\" lacks a value"},
          {Matrix("complex general\n2 2 1\n1 2 1\n"), "lacks a value"},
          {Matrix("real general\n2 2 1\n1 2 0,5\n"), "line 3: the value \"0,5\" is not a number"},
      },
      {.file_name = "a.mtx"});
}

TEST(MatrixMarketFile, AHeaderThatCannotFitIsRefusedAtOnce) {
  const TightBudget budget(1 << 30);
  EXPECT_THAT([] { Read(Matrix("pattern general\n2 2 1000000000000\n1 2\n")); },
              Raises(ErrorCode::kResourceExhausted, "line 2: not enough host memory"));
}

TEST(MetisFile, EveryFormatAndSavedFormGivesTheSameGraph) {
  const ReadOptions options{.file_name = "x/A.Graph.gz"};
  for (const char* file : {
           "5 2\n3\n\n1 4\n3\n\n",
           "5 2 0\n3\n\n1 4\n3",
           "\ufeff% note\r\n\r\n 5\t2 \r\n 3 \r\n \r\n% note\r\n4\t1\r\n3\r\n\r\n\r\n\r\n",
           "5 2 1\r3 7\r\r1 7 4 .5\r3 0.5\r\r",
           "5 2 111 2\n9 9 9 3 7\n9 9 9\n9 9 9 1 7 4 5\n9 9 9 3 5\n9 9 9\n",
           "5 2 010\n9 3\n9\n9 1 4\n9 3\n9\n",
       }) {
    ExpectEdges({{file, "1>3 3>4"}}, options);
    const EdgeList graph = Read(file, options);
    EXPECT_EQ(graph.ids.size(), 5);
    EXPECT_TRUE(graph.undirected);
  }
  ExpectEdges({{"2 2\n1 2\n1\n", "1>1 1>2"}}, {.format = FileFormat::kMetis});
}

TEST(MetisFile, AHubsLineMayBeSixteenMebibytes) {
  const auto with_line_of = [](size_t bytes) {
    return "3 2\n2" + std::string(bytes - 2, ' ') + "3\n1\n1\n";
  };
  const ReadOptions options{.format = FileFormat::kMetis};
  EXPECT_EQ(Outcome(with_line_of(16 << 20), options), "1>2 1>3");
  EXPECT_THAT(Outcome(with_line_of((16 << 20) + 1), options),
              ::testing::HasSubstr("line 2: the line is longer than 16.0 MiB"));
}

TEST(MetisFile, AFaultIsRefusedWithItsLineAndCause) {
  ExpectRefusals(
      {
          {"", "not a METIS header"},
          {"3 2 2\n", "not a METIS header"},
          {"3 2\n2\n", "line 2: the header declares 3 vertices, but the file ends after 1"},
          {"3 2\n2\n1 3\n", "declares 3 vertices"},
          {"2 2\n2\n1\n", "declares 2 edges"},
          {"3 1\n2 3\n1\n1\n", "line 2: there are more edges than the 1"},
          {"2 1\n2\n\n1\n", "line 4: there are more lines"},
          {"3 1\n2\n\n1\n", "not listed alike"},
          {"2 1 1\n2 5\n1 6\n", "not listed alike"},
          {"2 1\n1\n0\n", "line 3: the neighbour \"0\""},
          {"2 1 1\n2\n1\n", "line 2: vertex 1 lacks"},
          {"2 1 1\n2 x\n1 x\n", "\"x\" is not a number"},
      },
      {.format = FileFormat::kMetis});
}

TEST(DimacsFile, EverySavedFormGivesTheSameGraph) {
  for (const char* file : {
           "p sp 4 2\na 2 1 9\na 3 3 0\n",
           "\ufeffc roads, \"quoted\r\nc\r\n\r\n p\tsp  4 2 \r\nc arcs\r\na 2 1 9\r\n\r\na 03 3 0",
           "c\rp sp 4 2\ra 2 1 9\ra 3 3 0\r",
       }) {
    ExpectEdges({{file, "2>1 3>3"}}, {.file_name = "a.gr"});
    EXPECT_EQ(Read(file).ids.size(), 4);
    EXPECT_THAT(Joined(Read(file).weights), ElementsAre(9, 0));
  }
  ExpectEdges({{"c d\nd p\n", "c>d d>p"}});
}

TEST(DimacsFile, AFaultIsRefusedWithItsLineAndCause) {
  ExpectRefusals(
      {
          {"a 1 2 3\n", "line 1: \"a 1 2 3\" is not the problem line"},
          {"p edge 2 1\ne 1 2\n", "not the problem line"},
          {"p sp 2 2\na 1 2 3\n", "declares 2 arcs, but the file ends after 1"},
          {"p sp 2 0\na 1 2 3\n", "line 2: there are more arcs than the 0"},
          {"p sp 2 1\na 1 3 3\n", "line 2: the id 3 is out of range"},
          {"p sp 2 1\na 1 2\n", "line 2: \"a 1 2\" is not an arc"},
          {"p sp 2 1\na 1 2 1,5\n", "\"1,5\" is not a number"},
      },
      {.format = FileFormat::kDimacs});
}

TEST(NumberedFiles, HeadersThatCannotFitAreRefusedAtOnce) {
  const TightBudget budget(1 << 30);
  const auto refused = Raises(ErrorCode::kResourceExhausted, "line 1: not enough host memory");
  EXPECT_THAT([] { Read("p sp 2 1000000000000\n"); }, refused);
  EXPECT_THAT([] { Read("2 1000000000000\n", {.format = FileFormat::kMetis}); }, refused);
}

}  // namespace
}  // namespace hopwave::testing
