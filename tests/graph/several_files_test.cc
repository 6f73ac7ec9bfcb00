// Vertex lists and parts, and the report of what was understood.

#include "tests/graph/files.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Strings = std::vector<std::string>;

std::vector<File> Parts(const Strings& texts) {
  std::vector<File> files;
  for (const std::string& text : texts) {
    files.push_back({text, {fmt::format("part-{}", files.size())}});
  }
  return files;
}

std::string OutcomeOfParts(const Strings& texts, const ReadOptions& options = {}) {
  return OutcomeOfAll(Parts(texts), options, 3);
}

TEST(VertexList, DeclaresIsolatedVerticesAndTheirOrder) {
  for (const std::string& list : {
           std::string("30\n9\n1\n2\n"),
           std::string("id\n30\n9\n1\n2\n"),
           std::string("label,~ID\na,30\nb,9\nc,1\nd,2\n"),
           std::string("#,node\n1,30\n2,9\n3,1\n4,2\n"),
           std::string(",node\n0,30\n1,9\n2,1\n3,2\n"),
           std::string("name\t:ID(P)\na\t30\nb\t9\nc\t1\nd\t2\n"),
           std::string("30,a\n9\n1,c\n2,d\n"),
           Ints({30, 9, 1, 2}),
           Gzip(Ints({30, 9, 1, 2}, "4, 1")),
       }) {
    for (const std::string& edges : {std::string("1 2\n2 30\n"), Ints({1, 2, 2, 30}, "2, 2")}) {
      const EdgeList graph = ReadFiles({Vertices(list), {edges}}).edges;
      EXPECT_THAT(IdsOf(graph.ids), ElementsAre("30", "9", "1", "2")) << list;
      EXPECT_FALSE(graph.ids.has_string_ids());
      EXPECT_EQ(EdgesOf(graph), "1>2 2>30");
    }
  }
}

TEST(VertexList, MayHoldNamesAndNeedsNoEdges) {
  const EdgeList graph = ReadFiles({Vertices("New York\nLima\n7\n"), {""}}).edges;
  EXPECT_THAT(IdsOf(graph.ids), ElementsAre("New York", "Lima", "7"));
  EXPECT_EQ(OutcomeOfAll({Vertices("x\n1\n2\n"), {"1 x\n"}}), "1>x");
  EXPECT_EQ(OutcomeOfAll({Vertices("d\nc\nb\na\n"), {"a b\nc d\n"}}), "a>b c>d");
}

TEST(VertexList, AFaultIsRefusedWithItsFileAndLine) {
  for (const auto& [list, message] : Cases{
           {"1\n2\n1\n", "\"vertices\", line 3: the id 1 is listed twice"},
           {"1\n3\n", "\"edges\", line 2: the id 2 is not in the vertex list"},
           {"", "\"vertices\", line 1: the vertex list holds no ids"},
           {"person\n1\n2\n", "\"vertices\", line 1: \"person\" may be a header or a vertex"},
           {"id,x\n1,a\n,b\n", "line 3: \",b\" lacks an id"},
           {"id\n1\nid\n", "line 3: the header is repeated"},
           {"a\n#b\n", "line 2: \"#b\" may be a comment or a vertex"},
           {"#b\na\n", "line 1: \"#b\" may be a comment or a vertex"},
           {"id\n#b\n1\n", "line 2: \"#b\" may be a comment or a vertex"},
           {"1\n\"2\n", "line 2: a quote in"},
           {"1\ncaf\xe9\n", "line 2: the id \"caf\\xe9\" is not UTF-8"},
           {Ints({1, 2, 1}), "\"vertices\": vertex 2: the id 1 is listed twice"},
           {Ints({1, 2}, "1, 2"), "needs (V,)"},
       }) {
    EXPECT_THAT(OutcomeOfAll({Vertices(list), {"1 1\n1 2\n", {"edges"}}}), HasSubstr(message));
  }
  const File list = Vertices("1\n2\n");
  EXPECT_THAT(OutcomeOfAll({list, {"u,v\n1,2\n"}}), HasSubstr("is a header, pass --header"));
  EXPECT_THAT(OutcomeOfAll({list, {"p sp 2 0\n"}}), HasSubstr("drop --vertices"));
  EXPECT_THAT(OutcomeOfAll({{"1 2\n"}, list}), HasSubstr("before the edges"));
  EXPECT_THAT(OutcomeOfAll({list}), HasSubstr("no file of edges"));
}

TEST(Parts, MayEachHaveAHeaderOrNone) {
  for (const Strings& parts : std::vector<Strings>{
           {"1 2", "", "# note\n", Gzip("2 3\n3 4")},
           {"", "1,2\n", "2\t3\n3\t4\n"},
           {"to,from\n2,1\n", "3,2\n", "4,3\n"},
           {"to,from\n", "2,1\n3,2\n4,3\n"},
           {"to,from\n2,1\n", "to,from\n", "\ufeffTitle\nsrc;km;dst\n2;9;3\n3;9;4\n"},
           {",u,v\n0,1,2\n", ",u,v\n0,2,3\n1,3,4\n"},
           {Matrix("pattern general\n4 4 3\n1 2\n"), "2 3\n", "", "3 4\n"},
           {Matrix("real general\n4 4 1\n1 2 5\n"), Matrix("integer general\n4 4 2\n2 3 5\n3 4 5")},
           {"p sp 4 2\na 1 2 5\n", "a 2 3 5\n", "c next\np sp 4 1\na 3 4 5\n"},
           {Ints({1, 2, 2, 3}, "2, 2"), Ints({}, "2, 0"), Ints({3, 4}, "2, 1")},
       }) {
    EXPECT_EQ(OutcomeOfParts(parts), "1>2 2>3 3>4") << parts[1];
  }
  EXPECT_EQ(OutcomeOfParts({"u,v\n1,2\n", "\"u\",\"v\"\n2,3\n", "3,4\n"}, {.header = true}),
            "1>2 2>3 3>4");
  EXPECT_EQ(OutcomeOfParts({"u,v\n1,2\n", "v,u\n3,2\n", "4,3\n"}, {.columns = {"u", "v"}}),
            "1>2 2>3 3>4");
  EXPECT_EQ(OutcomeOfParts({"a b\n", "c d\nd a\n"}), "a>b c>d d>a");
  EXPECT_EQ(OutcomeOfParts({Ints({1, 2}, "1, 2"), Ints({3, 4, 5, 6}, "2, 2")}), "1>2 3>4 5>6");
}

TEST(Parts, AFaultIsRefusedWithItsPartAndLine) {
  const std::string matrix = Matrix("pattern general\n2 2 1\n1 2\n");
  for (const auto& [parts, message] : std::vector<std::pair<Strings, std::string>>{
           {{"1 2\n3 4\n", "5 6\n7"}, "\"part-1\", line 2: \"7\" lacks an id"},
           {{"u v\n", "1 2\n"}, "\"part-0\", line 1: \"u v\" may be a header"},
           {{"1 2\n", "u v\n3 4\n"}, "\"part-1\", line 1: \"u v\" may be a header"},
           {{Gzip("1 2\n").substr(0, 20), "3 4\n"}, "\"part-0\", line 2: the gzip stream is cut"},
           {{"from,to\n1,2\n", "from,to,weight\n1,2,3\n"}, "do not both have weights"},
           {{"from,to,type\n1,2,a\n", "from,to\n1,2\n"}, "or both types"},
           {{"1 2\n", Ints({1, 2}, "1, 2")}, "all the parts in one format"},
           {{"", ""}, "holds no edges"},
           {{matrix, Matrix("pattern general\n3 3 0\n")}, "declares 3 vertices, and the first 2"},
           {{matrix, Matrix("pattern symmetric\n2 2 0\n")}, "in its symmetry"},
           {{matrix, Matrix("real general\n2 2 1\n1 1 1\n")}, "in having weights"},
           {{Matrix("pattern general\n2 2 3\n1 2\n"), matrix}, "declares 3 entries"},
           {{"p sp 2 1\n", "p sp 2 1\na 1 2 3\n"}, "declares 1 arcs"},
           {{Ints({1, 2}, "2, 1"), Ints({1, 2}, "1, 2")}, "the first part was read as (2, E)"},
       }) {
    EXPECT_THAT(OutcomeOfParts(parts), HasSubstr(message));
  }
  for (const char* header : {"2 1\n", "U,w\n", "x,y\n"}) {
    const std::string first = header[0] == '2' ? "3 1\n1 2\n" : "u,v\n1,2\n";
    EXPECT_THAT(OutcomeOfParts({first, header}, {.header = true}), HasSubstr("the same header"));
  }
}

TEST(Parts, WithNoEdgesAreAGraphWhereThatIsAllowed) {
  for (const std::string& text : {std::string(), std::string("from,to\n"), Ints({}, "2, 0")}) {
    EXPECT_EQ(OutcomeOfParts({text}, {.lists_pairs = true}), "");
    EXPECT_THAT(OutcomeOfParts({text}), HasSubstr("holds no edges"));
  }
}

TEST(Report, SaysHowATableWasReadAndWhatWasSkipped) {
  const ReadReport expected = {.format = FileFormat::kEdgeList,
                               .parts = 2,
                               .vertex_list = true,
                               .edges_read = 2,
                               .delimiter = ";",
                               .has_header = true,
                               .columns = {{"Weight", ColumnRole::kWeight},
                                           {"to", ColumnRole::kTarget},
                                           {"\"caf\\xe9\"", ColumnRole::kIgnored},
                                           {"from", ColumnRole::kSource},
                                           {":TYPE", ColumnRole::kType}},
                               .title_rows = 1,
                               .comment_lines = 2,
                               .empty_lines = 3};
  EXPECT_EQ(ReadFiles({Vertices("# ids\n1\n\n2\n"),
                       {"Title\n;;\nWeight;to;caf\xe9;from;:TYPE\n1;1;x;2;a\n"},
                       {"% more\n\n1;2;x;1;a\n"}})
                .report,
            expected);

  const ReadReport plain = ReadFiles({{"1 2 3\n"}}).report;
  EXPECT_FALSE(plain.has_header);
  EXPECT_EQ(plain.delimiter, " ");
  EXPECT_EQ(plain.columns.size(), 3);
  EXPECT_EQ(ReadFiles({{"c x\n\np sp 1 0\n"}}).report,
            (ReadReport{
                .format = FileFormat::kDimacs, .parts = 1, .comment_lines = 1, .empty_lines = 1}));
}

Strings TypesOf(const EdgeList& graph) {
  Strings names;
  for (const ChunkView<EdgeType>& chunk : graph.types.views()) {
    for (const EdgeType type : chunk) names.push_back(graph.type_names.at(type));
  }
  return names;
}

TEST(Types, AreAWellKnownColumnOrAChosenOne) {
  for (const char* file : {"~id,~from,~to,type,~label\n0,1,2,x,b\n0,2,3,x,\n0,3,4,x,b\n",
                           ":START_ID,type,:END_ID,:TYPE\n1,x,2,b\n2,x,3,\n3,x,4,b\n",
                           "HEAD Relation TAIL\n1 b 2\n2 \"\" 3\n3 b 4\n"}) {
    EXPECT_EQ(Outcome(file), "1>2 2>3 3>4");
    EXPECT_THAT(TypesOf(Read(file)), ElementsAre("b", "", "b")) << file;
    EXPECT_THAT(Read(file).type_names, ElementsAre("b", ""));
    EXPECT_THAT(TypesOf(Read(file, {.ignore_types = true})), ElementsAre());
  }
  EXPECT_THAT(TypesOf(Read("source,target,label\n1,2,x\n")), ElementsAre());
  EXPECT_THAT(TypesOf(Read("1 2 07\n2 3 7\n", {.columns = {.type = "3"}})), ElementsAre("07", "7"));
  EXPECT_THAT(TypesOf(Read("u,v,Kind\n1,2,x\n", {.columns = {.type = "kind"}})), ElementsAre("x"));
  EXPECT_THAT(Joined(Read(":START_ID,:END_ID,weight:float\n1,2,3\n").weights), ElementsAre(3));
}

TEST(Types, AFaultOrALimitIsRefusedWithItsLine) {
  std::string many = "from,to,type\n";
  for (size_t i = 0; i <= kMaxEdgeTypes; ++i) many += fmt::format("1,2,{}\n", i);
  EXPECT_THAT(Outcome(many), HasSubstr("line 65537: a graph holds at most 65535 edge types"));
  ExpectRefusals({{"from,to,type\n1,2\n", "line 2: \"1,2\" lacks a type"},
                  {"from,to,type\n1,2,\xff\n", "UTF-8, or pass --ignore-types"},
                  {"from,to,type\n1,2," + std::string(257, 'x'), "the limit is 256"}});
  ExpectRefusals({{"a b c\n", "both an end and the type"}}, {.columns = {.type = "2"}});
}

}  // namespace
}  // namespace hopwave::testing
