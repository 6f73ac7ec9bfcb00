// Tables that could be misread: each gives the graph that it holds, or a refusal with the cause.

#include "tests/graph/files.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const ReadOptions kWithHeader{.header = true};

TEST(Headers, ExactlyOneRowIsTheHeader) {
  ExpectEdges({{"payer,payee\nAnn Lee,Bob Ray\nBob Ray,Cy Fox\n", "Ann Lee>Bob Ray Bob Ray>Cy Fox"},
               {"payer,payee\nAnn Lee,Bob Ray\nCy Fox,Di Cox\n", "Ann Lee>Bob Ray Cy Fox>Di Cox"},
               {"payer|payee\nLee, Ann|Ray, Bob\n", "Lee, Ann>Ray, Bob"},
               {"payer,payee\na;1,b|2\n", "a;1>b|2"},
               {"0,1\nann,bob\nbob,cy\n", "ann>bob bob>cy"},
               {"#node1\tnode2\na\tb\nc\td\n", "a>b c>d"},
               {"# FromNodeId ToNodeId\n1 2\n3 4\n", "1>2 3>4"},
               {"#u,v\n1,2\n3,4\n", "1>2 3>4"}},
              kWithHeader);
  ExpectRefusals({{"# u v\n1 2\n3 4\n", "either this comment or \"1 2\" below it"},
                  {"Payments 2024\npayer,payee\nann,bob\nbob,cy\n", "--header skips one row only"},
                  {"payer,payee\nfrom,to\nann,bob\n", "may be a title or the header"}},
                 kWithHeader);
}

TEST(Headers, PandasNumbersAreInDoubtThoughTheyRecurAsIds) {
  ExpectRefusals({{"0,1\nann,1\nbob,2\n", "may be a header"}});
}

TEST(Headers, ABatchKnowsTheHeaderOfItsGraph) {
  ExpectEdges({{"payee,payer\nbob,ann\n", "ann>bob"}}, {.usual_columns = {"payer", "payee"}});
}

TEST(Headers, KnownNamesCountWhereverTheyStand) {
  const EdgeList graph = Read("a,b,Type,weight\n1,2,x,5\n", kWithHeader);
  EXPECT_THAT(Joined(graph.weights), ElementsAre(5));
  EXPECT_THAT(graph.type_names, ElementsAre("x"));
  ExpectEdges({{"a,b,weight\n1,2,5\n", "1>2"}}, {.header = true, .ignore_weights = true});
  ExpectEdges({{"a,b,sum\n1,2,5\n", "1>2"}}, {.columns = {.weight = "sum"}});
}

TEST(Headers, EndsThatWouldBeAGuessAreRefusedWithTheColumns) {
  for (const char* names :
       {"ts,payer,payee", "weight,a,b", "a,type,b", "a,b,from_date,to_date", "x,a,b,start,end",
        "from_user,to_user,from_ip,to_ip", "assigned_to,task", "source,source,target"}) {
    const std::string file = std::string(names) + "\n1,2" +
                             (std::string_view(names).starts_with("assigned") ? "" : ",3");
    EXPECT_THAT(Outcome(file, kWithHeader),
                HasSubstr("--source-column and --target-column, from \""))
        << names;
  }
  ExpectRefusals({{",ts,payer,payee\n0,9,1,2\n", R"("ts", "payer", "payee")"},
                  {"#ts,payer,payee\n9,1,2\n", "may be a header"}});
  ExpectRefusals({{"ts,payer,payee\n9,1,2\n", "do not say"}}, {.columns = {.target = "payee"}});
}

TEST(Headers, NamesThatSayWhichEndIsWhichAreNeverReadTheOtherWayRound) {
  for (const char* names :
       {"to_account,from_account", "accountTo,accountFrom", "DST_IP,SRC_IP", "end_node,start_node",
        "payee,payer", "Receiver Name,Sender Name", "to_bank,from_bank"}) {
    EXPECT_EQ(Outcome(std::string(names) + "\n2,1\n", kWithHeader), "1>2") << names;
  }
  ExpectEdges({{"ts,to_account,from_account\n9,2,1\n", "1>2"}, {"# dst,src\n2,1\n", "1>2"}});
}

TEST(Headers, AChosenNameNeedsNeitherItsAnnotationNorACommentsMark) {
  EXPECT_THAT(Joined(Read("~from,~to,dist:int\n1,2,7\n", {.columns = {.weight = "dist"}}).weights),
              ElementsAre(7));
  for (const char* name : {"#u", "u"}) {
    ExpectEdges({{"#u\tv\tw\n1\t2\t3\n", "1>3"}}, {.columns = {name, "w"}});
  }
  ExpectRefusals({{"P.id|P.id|day\n1|2|3\n", "more than one column"}}, {.columns = {"P.id", "2"}});
}

TEST(Headers, ABatchHasTheColumnsThatItsGraphWasLoadedFrom) {
  const ReadOptions batch{
      .header = true, .usual_columns = {"payer", "payee", "", "kind"}, .removes_typed_edges = true};
  ExpectEdges({{"kind,ts,payee,payer\nx,9,2,1\n", "1>2"}, {"u,v\n1,2\n", "1>2"}}, batch);
  EXPECT_THAT(Read("payer,payee,kind\n1,2,x\n", batch).type_names, ElementsAre("x"));
  ExpectRefusals({{"payer,payee,sort\n1,2,x\n", "column 3 of the removals is not read"}}, batch);
  ExpectRefusals({{"source,target\n1,2\n", "the other way round"}},
                 {.usual_columns = {"target", "source"}});
}

TEST(Separators, PipesAreFoundAndAnyOtherCanBeGiven) {
  ExpectEdges({{"1|2\n2|3|\n", "1>2 2>3"},
               {"day|fromId|toId|note\n9|1|2|a, b; c\n", "1>2"},
               {"ann|bob\nbob|Cy Fox\n", "ann>bob bob>Cy Fox"},
               {"from,to\nauth|1,auth|2\n", "auth|1>auth|2"}});
  ExpectRefusals({{"a|1,b|2\nb|2,c|3\n", "pass --delimiter"}});
  ExpectEdges({{"from:to\na b:c,d\n", "a b>c,d"}, {"1:2\n2:3\n", "1>2 2>3"}}, {.delimiter = ':'});
  EXPECT_EQ(ParseDelimiter("tab"), '\t');
  for (const char* bad : {"\"", "::", "x", "\n", "§"})
    EXPECT_THROW(ParseDelimiter(bad), Error) << bad;
}

TEST(Gaps, AreRefusedUnlessTheyAreQuotedOrToBeSkipped) {
  for (const std::string mark : {"", "NA", "NULL", "NaN", "\\N", "null", "nan"}) {
    const std::string file = fmt::format("source,target\n3,{0}\n{0},4\n5,6\n", mark);
    ExpectRefusals({{file, "line 2: "}, {file, "--skip-incomplete"}});
    const ReadResult read = ReadFiles({{file}}, {.skip_incomplete = true});
    EXPECT_EQ(EdgesOf(read.edges), "5>6");
    EXPECT_EQ(read.report.incomplete_rows, 2);
  }
  ExpectEdges({{"from,to\n\"NA\",ZA\nZA,Nan\n", "NA>ZA ZA>Nan"}});
  ExpectRefusals({{"from,to\nNA,ZA\n", "double quotes"}, {"1,2,\n3,,0.5\n", "lacks an id"}});
  ExpectEdges({{"from,to,weight\n1,2,\n2,3,nan\n3,4,1\n", "3>4"},
               {"from,to\n1,2.0\n2,\n2,3.0\n", "1>2 2>3"},
               {"# Nodes: 3 Edges: 2\n1 2\n3\n", "1>2"}},
              {.skip_incomplete = true});
  ExpectRefusals({{"1,2\n3;4\n", "separated as in the first row"}}, {.skip_incomplete = true});
}

TEST(OddRows, AHeaderOfNumbersAndARowOfTotalsAreRefusedByName) {
  ExpectRefusals({{"0,1\nann,bob\nbob,cy\n", "line 1: \"0,1\" may be a header"},
                  {"0,1\nann,5\nbob,6\n", "line 1: \"0,1\" may be a header"},
                  {"from,to\n1,2\n2,3\nTotal,2\n", "line 4: \"Total,2\" is unlike"},
                  {"1,2\n2,3\nSumme,2\n", "line 3: \"Summe,2\" is unlike"},
                  {"\"from\",\"to\"\n1,2\n\"Total\",1\n", "line 3: "},
                  {"from,to\n1,2\nSubtotal,1\n3,4\n", "line 3: \"Subtotal,1\" is unlike"},
                  {"from,to\nann,bob\nGrand Total,1\n", "line 3: "}});
  ExpectEdges({{"0,1\nann,bob\nbob,cy\n", "0>1 ann>bob bob>cy"}}, {.header = false});
  ExpectEdges({{"from,to\n1,2\n\"Total\",2\n", "1>2 Total>2"},
               {"from,to\nShell,Total\nTotal,7\n", "Shell>Total Total>7"},
               {"1,2\n2,sink\n", "1>2 2>sink"}});
  ExpectEdges({{"1,2\nnobody,2\n", "1>2 nobody>2"}}, {.lists_pairs = true});
}

TEST(GephisTypes, AreTheGraphsDirection) {
  for (const bool ignore_types : {false, true}) {
    const EdgeList graph =
        Read("Source,Target,Type\n1,2,Undirected\n", {.ignore_types = ignore_types});
    EXPECT_TRUE(graph.undirected && graph.type_names.empty());
  }
  const EdgeList directed = Read("Source,Target,Type,relation\n1,2,directed,x\n");
  EXPECT_FALSE(directed.undirected);
  EXPECT_THAT(directed.type_names, ElementsAre("x"));
  const char* const mixed = "Source,Target,Type\n1,2,Directed\n2,3,Undirected\n";
  ExpectRefusals({{mixed, "line 3: this edge's Type"}});
  EXPECT_EQ(Read(mixed, {.columns = {.type = "Type"}}).type_names.size(), 2);
}

TEST(Weights, MayHaveDecimalCommasAndAreNeverNaN) {
  EXPECT_THAT(Joined(Read("from;to;weight\n1;2;0,5\n2;3;1,250\n3;4;7\n").weights),
              ElementsAre(0.5, 1.25, 7));
  ExpectRefusals({{"from;to;weight\n1;2;1,250\n", "between thousands"},
                  {"from;to;weight\n1;2;0,5\n2;3;1.250\n", "line 3: the mark"},
                  {"from,to,weight\n1,2,nan\n", "line 2: the weight"},
                  {"from,to,weight\n1,2,-NAN\n", "line 2: the weight"},
                  {Matrix("real general\n2 2 1\n1 2 nan\n"), "line 3: the weight of edge 0 is NaN"},
                  {"p sp 2 1\na 1 2 nan\n", "is NaN"}});
}

TEST(GuardsAgainstFormulas, ComeOffWhereWeWouldHavePutThem) {
  ExpectEdges({{"source,target\n\"'@ann\",\"''=b\"\n'@cy,\"'di\"\n", "@ann>'=b '@cy>'di"},
               {"\"source\",\"target\"\n\"'@ann\",\"b\"\n", "'@ann>b"}});
}

}  // namespace
}  // namespace hopwave::testing
