// ReadGraph(), on files as people save them.
#include <gmock/gmock.h>

#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "base/random.h"
#include "graph/generators.h"
#include "tests/graph/files.h"
#include "tests/support/data.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(EdgeListFile, EverySavedFormGivesTheSameGraph) {
  for (const char* file : {
           "1 2\n2 30\n30 1\n",
           "1\t2\r\n2\t30\r\n30\t1",
           "1 2\r2 30\r30 1\r",
           "\ufeff1,2\n2,30\n\ufeff30,1\n",
           "\n1;2\n \n;;\n2;30\n\n30;1\n\n",
           "  1   2 \n\t2\t\t30\t\n30 \t 1\n",
           "1 , 2\n2,\t30\n 30\u00a0,1,\n",
           "1\t\t2\n2\t30\n30\t\t\t1\n",
           "1,,2\n2,,30\n30,,1\n",
           "\"1\",\"2\"\n\"2\" , \"30\"\n30,\"1\"\n",
           "# a comment\n% another\n1 2 # why\n  # more\n#7 8\n2 30\n30 1\n",
           "1,2 # why\n2,30 # not, this\n30,1\n",
           "1 2 0.5 x\n2 30\n30 1 7\n",
           "1;2;0,5\n2;30;1,5\n30;1;2\n",
           "1,2,a;b\n2,30,\"c,d\"\n30,1,\n",
           "1 2 {'weight': 1, 'x': \"y\"}\n2 30 {}\n30 1 {}\n",
           "1 2\t1\n2 30\t1\n30\t1 1 99\n",
           "1\t2\n2 30\n30\t1 1 99\n",
           "SOURCE,Target\n1,2\n2,30\n30,1\n",
           "FromNodeId ToNodeId\n1\t2\n2\t30\n30\t1\n",
           "\"src\";\"dst\";\"w\"\n1;2;5\n2;30;5\n30;1;5\n",
           "to,from\n2,1\n30,2\n1,30\n",
           "~id,~from,~to\n7,1,2\n8,2,30\n9,30,1\n",
           "\tsource\ttarget\n0\t1\t2\n1\t2\t30\n2\t30\t1\n",
           "Links, March 2020\nsource,target,2020\n1,2,5\n2,30,5\n30,1,5\n",
           "The links of March\nsrc dst\n1 2\n2 30\n30 1\n",
           ",boss,worker\n0,1,2\n4,2,30\n5,30,1\n",
           "\t0\t1\n0\t1\t2\n1\t2\t30\n2\t30\t1\n",
           ",Unnamed: 0,u,v\n0,0,1,2\n1,1,2,30\n2,2,30,1\n",
           "#,from,to\n1,1,2\n2,2,30\n3,30,1\n",
           "#\tboss\tworker\n1\t1\t2\n2\t2\t30\n3\t30\t1\n",
           "# made today\n# id to from\n\n7 2 1\n8 30 2\n9 1 30\n",
           "#\tsrc\tdst\n1\t2\n2\t30\n30\t1\n",
           "# to,from\n#made,today\nfrom,to\n1,2,5\n2,30,5\n30,1,5\n",
           "# to,from\nfrom,to\n1,2 #why\n2,30\n30,1\n",
           "to:END_ID(P),who:START_ID(P)\n2,1\n30,2\n1,30\n",
           "Links in March,\nsep=,\n,\nfrom,to\n1,2\n2,30\n30,1\n",
       }) {
    ExpectEdges({{file, "1>2 2>30 30>1"}});
    EXPECT_FALSE(Read(file).ids.has_string_ids()) << file;
  }
}

TEST(EdgeListFile, IdsComeBackAsWritten) {
  ExpectEdges({
      {"7 7\n007 7\n7 +7\n-7 -0\n7 7\n", "7>7 007>7 7>+7 -7>-0 7>7"},
      {"1 2\n2 x\n3 4\n", "1>2 2>x 3>4"},
      {"1 2\n2 9223372036854775808\n", "1>2 2>9223372036854775808"},
      {"0704.0001 1.5\n12e3 \"2.0\"\n", "0704.0001>1.5 12e3>2.0"},
      {"New York\tSão Paulo\nSão Paulo\tLima\n", "New York>São Paulo São Paulo>Lima"},
      {"\"New York\" Lima\nLima Rio\n", "New York>Lima Lima>Rio"},
      {"from,to\n\"Lee, Ann\",\"Bo \"\"B\"\"\"\n\" x\",Gate #4\n", "Lee, Ann>Bo \"B\"  x>Gate #4"},
      {"Lee, Ann;Roy, Bo\nRoy, Bo;Cy\n", "Lee, Ann>Roy, Bo Roy, Bo>Cy"},
      {"from,to\nMain,12 #B\n1,12 #4\nMain,12 # why\n", "Main>12 #B 1>12 #4 Main>12"},
      {"#made,today\nfrom,to\na,b\n", "a>b"},
      {"1.0 2.0\n2.0 1.10\n", "1.0>2.0 2.0>1.10"},
      {"3 \"3.0\"\n", "3>3.0"},
      {"555 01\t555 02\n555 02\t555 03\n", "555 01>555 02 555 02>555 03"},
      {"#source,target\n\"#a\",#b\nc,#b\n", "#a>#b c>#b"},
  });
}

TEST(EdgeListFile, IntegersOfEveryLengthKeepTheirValue) {
  const std::string digits = "9182736450918273645";
  for (size_t length = 1; length <= digits.size(); ++length) {
    const std::string id = digits.substr(0, length);
    ExpectEdges({{fmt::format("0 0\n{0} 0\n0 {0}", id), fmt::format("0>0 {0}>0 0>{0}", id)}});
  }
}

TEST(EdgeListFile, AFirstRowOfTextIsAnEdgeWhereTheOtherRowsShowIt) {
  ExpectEdges({{"a b\nc b\n", "a>b c>b"},
               {"a b 0.5\n", "a>b"},
               {"a,1\nb,2\n", "a>1 b>2"},
               {"a,b,0.5\nc,d,2\n", "a>b c>d"}});
}

TEST(EdgeListFile, ADoubtfulFirstRowIsSettledByTheHeaderOption) {
  ExpectRefusals({{"# note\nboss,worker\n1,2\n", "line 2: \"boss,worker\" may be a header"},
                  {"a b\nc d\n", "pass --header to skip it, or --no-header"},
                  {"boss,worker\n", "line 1: \"boss,worker\" may be a header"},
                  {"Graph 1\n1 2\n", "pass --header"},
                  {"My graph\n1,2\n", "pass --header"},
                  {"34\n1 2\n", "pass --header"},
                  {"a,b,2020\nx,y,5\nz,w,6\n", "line 1: \"a,b,2020\" may be a header"},
                  {"cat,head\nhead,tail\n", "line 1: \"cat,head\" may be a title or an edge"},
                  {"a,b\nfrom,to\nb,c\n", "may be a title or an edge"},
                  {"1,2\nsource,target\n3,4\n", "--no-header"}});
  ExpectEdges({{"boss,worker\n1,2\n", "1>2"},
               {"My graph\n1,2\n", "1>2"},
               {"0,1\n0,1\n", "0>1"},
               {"Staff\nann,bo\nbo,cy\n", "ann>bo bo>cy"},
               {"x y\na b\nc d\n", "a>b c>d"},
               {"Links, March\ntarget,source\n1,2\n", "2>1"}},
              {.header = true});
  ExpectEdges({{"a b\nc d\n", "a>b c>d"}, {"from to\n1 2\n", "from>to 1>2"}}, {.header = false});
  ExpectRefusals({{"edge_id,u,v\n0,5,6\n", R"(from "edge_id", "u", "v")"},
                  {"Staff,\nin March\nboss,worker\nann,bo\n", "put # before each title"},
                  {"Staff\nboss,worker\nann,bo\n", "line 2: \"boss,worker\" may be a header"},
                  {"Staff,March\nboss,worker\n1,2\n", "line 2: \"boss,worker\" may be a header"},
                  {",boss,worker\nx,1,2\n", "without row numbers"}},
                 {.header = true});
}

TEST(EdgeListFile, ABadRowIsRefusedWithItsLineAndCause) {
  ExpectRefusals({
      {"", "line 1: the file holds no edges"},
      {"# note\nsource,target\n", "holds no edges"},
      {"1 2\r\n\r\n3 4\r\n5", "line 4: \"5\" lacks an id"},
      {"1,2,0.5\n3,,0.5\n", "line 2: \"3,,0.5\" lacks an id"},
      {"1\t2\t5\n\t4\t5\n", "line 2: \"\\t4\\t5\" lacks an id"},
      {"1 2\n3, 4\n", "line 2: \"3,\" seems to be a filler or to hold a separator"},
      {"1 -> 2\n", "line 1: \"->\" seems"},
      {"1: 2 3\n", "line 1: \"1:\" seems"},
      {"source,target\n-,-\n1,2\n", "line 2: \"-\" seems"},
      {"1,2,x\n3,4,\"two\n5,6\"\n", "line 2: a quote in"},
      {"1 2\n2 caf\xe9\n", "is not UTF-8"},
      {"1 2\n2 \x1b[0m\n", "line 2: the id \"\\x1b[0m\" holds a control character"},
      {"1,2\n2,3.0\n3,1\n", "line 2: the id \"3.0\" is a formatted number, and 3 is an id too"},
      {"1.2e+01 2\n", "line 1: the id \"1.2e+01\" is a formatted number"},
      {"1\t2,000\u00a0000\n", "is a formatted number"},
      {"#N/A,2\n1,2\n", "line 1: \"#N/A,2\" starts with a spreadsheet's error"},
      {"a,b\n#c,b\n", "line 2: \"#c,b\" may be a comment or an edge"},
      {"#c,b\na,b\n", "line 1: \"#c,b\" may be a comment or an edge"},
      {"1,2\n#c,b\n3,4\na,b\n", "line 2: \"#c,b\" may be a comment or an edge"},
      {"color,from,to\nred,1,2\n#ff0000,2,3\n", "line 3: \"#ff0000,2,3\" may be a comment"},
      {"order,from,to\n#1001,1,2\n", "line 2: \"#1001,1,2\" may be a comment"},
      {"from,to,weight\n1,2,0,5\n", "line 2: \"1,2,0,5\" has more fields than the header"},
      {"from,to\n1,2\n1,000,2\n", "line 3: \"1,000,2\" has more fields"},
      {"from,to\nLee, Ann,7\n", "line 2: \"Lee, Ann,7\" has more fields"},
      {"Rio Lima\nNew York Lima\n", "line 2: \"New York Lima\" has another number of fields"},
      {"New York Lima\nRio Lima\n", "line 2: \"Rio Lima\" has another number of fields"},
      {"from;to\nLee; Ann;Bo\n", "line 2: \"Lee; Ann;Bo\" has another number of fields"},
      {"from,to\n1,2\nfrom,to\n3,4\n", "line 3: the header is repeated"},
      {":START_ID(Person),:END_ID(Film)\n1,1\n", "different id spaces"},
      {"a,b;c\n", "either commas or semicolons"},
      {"\"from\" \"to\"\n\"1\" 5 6\n", "without row numbers"},
  });
  EXPECT_THAT(Outcome("1 2\n3\n", {.file_name = "a.txt"}), StartsWith("\"a.txt\", line 2: "));
}

TEST(EdgeListFile, KonectsFirstLineSaysWhatKindOfGraphItIs) {
  EXPECT_TRUE(Read("% sym unweighted\n% 1 2 2\n1 2\n").undirected);
  EXPECT_FALSE(Read("% asym unweighted\n1 2\n").undirected);
  EXPECT_FALSE(Read("% symbols\n1 2\n").undirected);
  ExpectRefusals({{"% bip unweighted\n1 1\n", "line 1: this is a bipartite KONECT file"}});
}

TEST(EdgeListFile, FewerRowsThanKonectsSecondLineCountsAreRefused) {
  ExpectRefusals(
      {{"% asym unweighted\n% 2 3 3\n1 2\n", "declares 2 edges, but the file ends after 1"}});
  ExpectEdges({{"% asym positive\n% 2 2 2\n1 2 2\n", "1>2"}, {"% 2 3 3\n1 2\n", "1>2"}});
}

TEST(EdgeListFile, ColumnsAreChosenByPositionOrName) {
  ExpectEdges({{"0 1 2 0.5\n1 2 3 7\n", "1>2 2>3"}, {"id,from,to\n0,1,2\n", "1>2"}},
              {.file_name = "a.cedge", .columns = {"2", "3"}});
  ExpectEdges({{"a\tlikes\tb\nb\tlikes\tc\n", "a>b b>c"}}, {.columns = {"1", "3"}});
  ExpectEdges({{"Payer;Sum;Payee\nann;3;bo\n", "ann>bo"},
               {"Payments\r\n,payee,\"payer\"\r\n0,bo,ann\r\n", "ann>bo"},
               {"source target payee payer\n1 2 3 4\n", "4>3"}},
              {.columns = {"Payer", "payee"}});
  ExpectRefusals({{"1,2\n", "no header names a column \"boss\""}}, {.columns = {"boss"}});
  ExpectRefusals({{"1,2\n", "no column 0"}}, {.columns = {"0"}});
  ExpectRefusals({{"1,2\n", "from 1 to 2"}, {"1,2,3\n4,5\n", "line 2"}}, {.columns = {"1", "3"}});
  ExpectRefusals({{"1,2\n", "both the source and the target"},
                  {Matrix("pattern general\n1 1 0\n"), "only an edge list"}},
                 {.columns = {"2"}});
}

TEST(OtherFiles, AreRefusedForWhatTheyAre) {
  ExpectRefusals({
      {"\xff\xfe"
       "1",
       "UTF-16"},
      {std::string("1\0 \0002\0", 6), "binary"},
      {"BZh91AY&SY", "bzip2"},
      {"1 2 3\n2 3\n", "an adjacency list"},
      {"a,b,c\nb,c\nc,a\n", "an adjacency list"},
      {"0,a,b\n1,b,c\n", "first column numbers the edges"},
      {Gzip(Gzip("1 2\n")), "gzipped twice"},
      {"5 5\n2 3 4 5\n1\n1 4 5\n", "METIS"},
      {"0,1,1\n1,0,0\n0,1,0\n", "dense matrix"},
      {"0 0 1 2 3 4 5\n1 2 3 4 5 6 7\n", "2 x E"},
      {"[[1, 2], [2, 3]]\n", "JSON"},
      {"a\tlikes\tb\nb\tlikes\tc\n", "head, relation and tail"},
  });
  ExpectRefusals({{"2 1\n2\n1\n", "by its name this is an adjacency list"}},
                 {.file_name = "x/A.AdjList.gz"});
}

TEST(OtherFiles, AGivenFormatOverridesTheNameButNotABanner) {
  const ReadOptions options{.file_name = "a.graph", .format = FileFormat::kEdgeList};
  ExpectEdges({{"{a} {b}\n{b} {a}\n", "{a}>{b} {b}>{a}"}}, options);
  ExpectRefusals({{Matrix("pattern general\n2 2 0\n"), "--format mtx"}}, options);
}

TEST(Gzip, MembersJoinEvenInsideARow) {
  EXPECT_EQ(Outcome(Gzip("1 2\n3") + Gzip("") + Gzip("0 4\n") + std::string(9, '\0'), {}, 2),
            "1>2 30>4");
}

TEST(Gzip, ACutAtAnyByteIsRefusedAsACut) {
  const std::string file = Gzip("10 20\n30 40\n50 60\n", Z_NO_COMPRESSION);
  for (size_t size = 1; size < file.size(); ++size) {
    EXPECT_THAT(Outcome(file.substr(0, size)), HasSubstr("cut off")) << size;
  }
  EXPECT_THAT(Outcome(file.substr(0, file.find(" 60"))),
              HasSubstr("line 3: the gzip stream is cut off"));
}

TEST(Gzip, CorruptionIsRefusedAsSuchEvenWhereItSpoilsARow) {
  std::string file = Gzip("10 20\n30 40\n50 60\n", Z_NO_COMPRESSION);
  EXPECT_THAT(Outcome(file + "trailer"), HasSubstr("the gzip stream is corrupt"));
  file[file.find(" 40")] = '0';
  EXPECT_THAT(Outcome(file), HasSubstr("line 2: the gzip stream is corrupt"));
}

TEST(SnapFile, FewerRowsThanItsCommentCountsAreRefused) {
  EXPECT_THAT(Outcome("# Nodes: 3 Edges: 3\n1\t2\n2\t3\n"),
              HasSubstr("line 3: the header declares 3 edges, but the file ends after 2"));
  EXPECT_EQ(Outcome("# Nodes: 3 Edges: 2\n1\t2\n2\t3\n"), "1>2 2>3");
  EXPECT_EQ(Outcome("# Nodes: 2 Edges: 1\n1\t2\n2\t1\n"), "1>2 2>1");
}

TEST(Lines, OneMebibyteIsTheLongest) {
  EXPECT_EQ(Outcome("1 2\r\n#" + std::string(kMiB - 1, ' ') + "\r\n3 4"), "1>2 3>4");
  EXPECT_THAT(Outcome("1 2\n#" + std::string(kMiB, ' ') + "\n"),
              HasSubstr("line 2: the line is longer than 1.0 MiB"));
}

TEST(Lines, AnEndlessOneIsRefusedEarly) {
  const std::string piece(kMiB / 4, '7');
  int pieces = 0;
  const auto next = [&] { return ++pieces < 100 ? std::string_view(piece) : std::string_view(); };
  EXPECT_THAT([&] { ReadGraph(next, {}); }, Raises(ErrorCode::kInvalidArgument, "longer than"));
  EXPECT_LE(pieces, 5);
}

TEST(Lines, AreCountedRightWhereverABufferEnds) {
  std::string rows;
  for (int i = 0; i < 300'000; ++i) rows += "1 2\r\n";
  for (size_t shift = 0; shift < 5; ++shift) {
    EXPECT_THAT(Outcome(std::string(shift, ' ') + rows + "3"),
                HasSubstr("line 300001: \"3\" lacks"));
  }
}

TEST(ReadGraph, TheCallersErrorsPassThroughUnchanged) {
  const auto unchanged = ::testing::ThrowsMessage<Error>(::testing::StrEq("stop"));
  const auto stop = []() -> std::string_view { throw Error(ErrorCode::kInvalidArgument, "stop"); };
  EXPECT_THAT([&] { ReadGraph(stop, {}); }, unchanged);
  EXPECT_THAT([&] { ReadGraph([] { return std::string_view("1 2\n"); }, {}, stop); }, unchanged);
}

TEST(ReadGraph, AGeneratedFileGivesTheGeneratedGraphWhereverItIsCut) {
  for (const char* name : {"kronecker:13", "road:20"}) {
    const GeneratorSpec spec = ParseGeneratorSpec(name);
    std::string file;
    Generate(spec, [&](std::span<const Edge> edges) {
      for (const Edge edge : edges) file += fmt::format("{} {}\n", edge.from, edge.to);
    });
    const EdgeList expected = GenerateEdgeList(spec);
    for (const std::string& bytes : {file, Gzip(file)}) {
      for (const uint32_t longest : {100U, 1U << 22}) {
        const EdgeList graph = Read(bytes, {}, longest);
        EXPECT_TRUE(Joined(graph.chunks) == Joined(expected.chunks)) << name;
        EXPECT_TRUE(IdsOf(graph.ids) == IdsOf(expected.ids)) << name;
      }
    }
  }
}

std::string PublicFile(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(DataDir() / name, std::ios::binary).rdbuf();
  return bytes.str();
}

TEST(PublicGraphs, HaveTheirPublishedVertexCounts) {
  SKIP_WITHOUT_DATA();
  const std::pair<const char*, uint32_t> counts[] = {
      {"snap/wiki-Vote.txt.gz", 7115},
      {"snap/ca-GrQc.txt", 5242},
      {"snap/facebook_combined.txt", 4039},
      {"snap/email-Enron.txt.gz", 36692},
      {"snap/p2p-Gnutella08.txt.gz", 6301},
      {"mtx/chesapeake.mtx", 39},
      {"mtx/bips98_606.mtx", 7135},
      {"mtx/netscience.mtx", 1589},
      {"mtx/zenios.mtx", 2873},
      {"mtx/Ragusa16.mtx", 24},
      {"mtx/GD01_b.mtx", 18},
      {"gap/4.el", 13},
      {"gap/4.wel", 13},
      {"gap/4.mtx", 14},
      {"konect/foodweb-baydry.konect", 128},
      {"csv/air-routes-latest-edges.csv", 3742},
      {"csv/Euromap_named_edges.csv", 1174},
      {"csv/crisis-edges.csv", 96},
  };
  for (const auto& [name, vertices] : counts) {
    EXPECT_EQ(Read(PublicFile(name), {.file_name = name}).ids.size(), vertices) << name;
  }
}

TEST(PublicGraphs, ThatCannotBeReadAreRefusedByTheirContents) {
  SKIP_WITHOUT_DATA();
  for (const auto& [name, cause] : Cases{{"bad/ca-AstroPh.txt.gz", "the gzip stream is cut off"},
                                         {"bad/lp_afiro.mtx", "27 x 51"},
                                         {"metis/hep-th.graph", "METIS"},
                                         {"metis/4elt.graph", "METIS"},
                                         {"kg/WN18RR-train.txt", "head, relation and tail"}}) {
    EXPECT_THAT(Outcome(PublicFile(name)), HasSubstr(cause)) << name;
  }
}

}  // namespace
}  // namespace hopwave::testing
