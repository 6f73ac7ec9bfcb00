// `hopwave reach`, the filters and batches of `hopwave bfs`, and the commands on vertex sets.
#include <nlohmann/json.hpp>

#include "tests/service/fixtures.h"

namespace hopwave::testing {
namespace {

using Json = nlohmann::json;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class TraversalCommand : public ::testing::Test {
 protected:
  TraversalCommand() { LoadRoutes(client_, "g"); }

  Outcome Remote(const Strings& arguments) { return Hopwave(arguments, remote_); }
  std::string Ask(const Strings& arguments) { return Answer(arguments, remote_); }
  Json AskJson(const Strings& arguments) { return Json::parse(Ask(arguments + Strings{"--json"})); }

  // What the command writes, given the option that names its file last.
  std::string Written(const Strings& arguments, const std::string& name = "out.csv") {
    Ask(arguments + Strings{folder_ / name});
    return ReadFile(folder_ / name);
  }

  Strings Pairs(std::string_view content) {
    return {"reach", "g", "--pairs", folder_.Write("pairs.csv", content)};
  }

  const client::Client& client_ = SharedServer().client();
  const Folder folder_;
  const Surroundings remote_{.environment = {"HOPWAVE_SERVER=" + SharedServer().address()}};
};

TEST_F(TraversalCommand, EveryMissIsAnAnswerButAnUnknownIdIsAFailure) {
  const Json found = AskJson({"reach", "g", "a", "d", "--path", "--avoid", "hub"});
  EXPECT_EQ(found["status"], "reachable");
  EXPECT_EQ(found["hops"], 3);
  EXPECT_EQ(found["path"], Json({"a", "b", "c", "d"}));
  EXPECT_EQ(found["types"], Json({"road", "road", "road"}));
  const Json missed = AskJson({"reach", "g", "d", "a", "--path"});
  EXPECT_EQ(missed["status"], "unreachable");
  EXPECT_TRUE(missed.at("hops").is_null() && missed.at("path").is_null());
  EXPECT_EQ(AskJson({"reach", "g", "a", "d", "--max-depth", "1"})["status"], "not_within_depth");
  EXPECT_THAT(Ask({"reach", "g", "a", "d", "--max-edges", "1"}), HasSubstr("is not known"));
  EXPECT_THAT(Ask({"reach", "g", "d", "a", "--path", "--direction", "in"}),
              HasSubstr("d <-[rail]- hub <-[rail]- a\n"));
  EXPECT_THAT(Remote({"reach", "g", "a", "zz"}), FailsWith(1, "no vertex \"zz\""));
  EXPECT_THAT(Remote({"reach", "g", "--source", "zz", "--target", "a"}), FailsWith(1, "\"zz\""));
  EXPECT_THAT(Remote({"reach", "g", "a", "d", "--edge-type", "ferry"}), FailsWith(1, "ferry"));
}

TEST_F(TraversalCommand, APrivateServerGetsItsBudgetForSmallQueries) {
  const std::string file = folder_.Write("edges.txt", "-5 7\n7 9\n");
  const Json answer = Json::parse(Answer({"reach", file, "-5", "9", "--path", "--json", "--devices",
                                          "cpu", "--small-query-edges", "0"}));
  EXPECT_EQ(answer["source"], -5);
  EXPECT_EQ(answer["path"], Json({-5, 7, 9}));
  EXPECT_EQ(answer["items_on_devices"], 1);
}

TEST_F(TraversalCommand, AFileOfPairsGivesTheSameAnswersHoweverItWasSaved) {
  for (const char* content : {"a d\nx y\nb zz\na d\n",
                              "\xef\xbb\xbfsource,target\r\n\"a\",\"d\"\r\n\r\nx,y\r\nb,zz\r\na,d",
                              "# questions\ra\td\rx\ty\rb\tzz\ra\td\r",
                              "Open cases;;\n;;\nnote;To;From\nx;d;a\n;y;x\n;zz;b\n;d;a\n"}) {
    EXPECT_EQ(Written(Pairs(content) + Strings{"--output"}),
              "source,target,status,hops\na,d,reachable,2\nx,y,unreachable,\nb,zz,unknown_vertex,\n"
              "a,d,reachable,2\n")
        << content;
  }
  EXPECT_EQ(AskJson(Pairs("source,target\n"))["results"], Json::array());
  EXPECT_THAT(Remote(Pairs("source,target\na,d\nb\n")), FailsWith(1, "pairs.csv\", line 3"));
}

TEST_F(TraversalCommand, TheGraphOrAnOptionSettlesWhetherAFirstRowIsAPair) {
  EXPECT_EQ(AskJson(Pairs("a,d\nb,c\n"))["counts"]["reachable"], 2);
  const Strings named = Pairs("payer,payee\nb,c\n");
  EXPECT_THAT(Remote(named), FailsWith(1, "pass --pairs-header to skip it, or --pairs-no-header"));
  EXPECT_EQ(AskJson(named + Strings{"--pairs-header"})["results"].size(), 1);
  EXPECT_EQ(AskJson(named + Strings{"--pairs-no-header"})["counts"]["unknown_vertex"], 1);
  const Strings swapped = {"--pairs-source-column", "payee", "--pairs-target-column", "payer"};
  EXPECT_EQ(AskJson(named + swapped)["results"],
            Json::parse(R"([{"source":"c","target":"b","status":"unreachable","hops":null}])"));
}

TEST_F(TraversalCommand, IdsAndTypesStayTextInTerminalsAndSpreadsheets) {
  const Strings from = {"=1+1", "\x1b[2J"};
  const Strings to = {"\x1b[2J", "7"};
  const Strings types = {"@a", "\x1b[1m"};
  client_.LoadEdges("g", {.sources = from, .targets = to, .types = types});
  const Strings ask = Pairs("source,target\n=1+1,7\n") + Strings{"--path"};
  EXPECT_THAT(Ask(ask), HasSubstr(R"("=1+1" -[@a]-> "\x1b[2J" -["\x1b[1m"]-> 7)"));
  EXPECT_EQ(Written(ask + Strings{"--output"}), R"(source,target,status,hops,path,types
"'=1+1",7,reachable,2,"[""=1+1"",""\u001b[2J"",""7""]","[""@a"",""\u001b[1m""]"
)");
  EXPECT_EQ(Json::parse(Written(ask + Strings{"--output"}, "out.jsonl")),
            AskJson(ask)["results"][0]);
  EXPECT_THAT(Written({"bfs", "g", "--source", "=1+1", "--subgraph", "traversed", "--edge-output"}),
              HasSubstr("\"'=1+1\",\"\x1b[2J\",\"'@a\"\n"));
}

TEST_F(TraversalCommand, StoresListsUsesAndDropsASet) {
  const auto put = [&](std::string_view content) {
    return Strings{"put-set", "g", "s", folder_.Write("set.txt", content)};
  };
  for (const char* content : {"x\nhub\n", "\xef\xbb\xbfid;note\r\n\"x\";a\r\n\r\nhub;b",
                              "# closed\rhub\rx\r hub\r", "id,note\nx,a\nhub,b\nx,c\n"}) {
    EXPECT_EQ(AskJson(put(content))["size"], 2) << content;
    EXPECT_EQ(Ask({"get-set", "g", "s"}), "hub\nx\n");
  }
  EXPECT_THAT(Remote(put("risk,account\n1,x\n")), FailsWith(1, "if that is a header"));
  EXPECT_EQ(AskJson(put("zz\nx\nhub\n"))["unknown_ids"], 1);
  EXPECT_EQ(Written({"get-set", "g", "s", "--output"}), "id\nhub\nx\n");
  EXPECT_EQ(AskJson({"get-set", "g", "s"})["ids"], Json({"hub", "x"}));
  EXPECT_THAT(Ask({"info", "g"}), ContainsRegex("Set +Vertices\ns +2\n"));
  EXPECT_EQ(AskJson({"info", "g"})["vertex_sets"], Json::parse(R"([{"name":"s","size":2}])"));

  EXPECT_EQ(AskJson({"bfs", "g", "--source", "a", "--avoid-set", "s"})["reached"], 4);
  const std::string targets = folder_.Write("targets.txt", "c\ny\n");
  EXPECT_EQ(AskJson({"reach", "g", "--source-set", "s", "--targets", targets, "--path"})["path"],
            Json({"hub", "y"}));
  EXPECT_EQ(AskJson({"reach", "g", "--sources", targets, "--target-set", "s"})["status"],
            "unreachable");
  EXPECT_THAT(Ask({"drop-set", "g", "s"}), HasSubstr("Dropped the set s"));
  EXPECT_THAT(Remote({"get-set", "g", "s"}), FailsWith(1, "\"s\""));
}

TEST_F(TraversalCommand, ASearchSaysWhichBudgetCutItShort) {
  const Strings cut = {"bfs", "g", "--source", "a", "--max-results", "3"};
  EXPECT_THAT(Ask(cut), HasSubstr("Truncated by --max-results"));
  EXPECT_EQ(Written(cut + Strings{"--output"}), "vertex,distance\na,0\nb,1\nhub,1\n");
}

TEST_F(TraversalCommand, EachSourceOfABatchHasItsOwnRows) {
  LoadChain(client_, "g", 4);
  const Strings batch = {"bfs",      "g",         "--each",
                         "--source", "2",         "--max-depth",
                         "1",        "--sources", folder_.Write("sources.txt", "15\n0\n")};
  const Json searches = AskJson(batch)["searches"];
  ASSERT_EQ(searches.size(), 3);
  EXPECT_EQ(searches[0]["level_sizes"], Json({1, 1}));
  EXPECT_EQ(searches[1], Json::parse(R"({"source":15,"unknown_source":true})"));
  EXPECT_EQ(Written(batch + Strings{"--parents", "--output"}),
            "start,vertex,distance,parent\n2,2,0,2\n2,3,1,2\n0,0,0,0\n0,1,1,0\n");
  EXPECT_EQ(Written(batch + Strings{"--subgraph", "induced", "--edge-output"}, "edges.jsonl"),
            R"({"start":2,"source":2,"target":3}
{"start":0,"source":0,"target":1}
)");
}

TEST_F(TraversalCommand, BadUsageGivesStatusTwo) {
  const Strings search = {"bfs", "g", "--source", "a"};
  const Strings pairs = Pairs("a,d\n");
  const std::string out = folder_ / "out.csv";
  const std::vector<std::pair<Strings, std::string>> cases = {
      {{"reach", "g"}, "just one of"},
      {{"reach", "g", "a"}, "just one of"},
      {{"reach", "g", "--source", "a"}, "just one of"},
      {pairs + Strings{"a", "d"}, "just one of"},
      {{"reach", "g", "a", "d", "--pairs-header"}, "requires --pairs"},
      {pairs + Strings{"--output", pairs.back()}, "the file of pairs itself"},
      {pairs + Strings{"--output", folder_ / "out.npy"}, ".csv or .jsonl"},
      {search + Strings{"--each", "--output", folder_ / "out.dot"}, ".csv or .jsonl"},
      {search + Strings{"--each", "--source-set", "s"}, "excludes"},
      {search + Strings{"--edge-output", out}, "requires --subgraph"},
      {search + Strings{"--subgraph", "induced", "--output", out, "--edge-output", out},
       "same file"},
      {search + Strings{"--max-results", "0"}, "from 1"},
      {search + Strings{"--small-query-edges", "0"}, "private server"},
      {search + Strings{"--avoid-set", "s", "--server", ""}, "stored in a server"},
      {{"get-set", "g", "s", "--server", ""}, "needs a server"},
  };
  for (const auto& [arguments, cause] : cases) EXPECT_THAT(Remote(arguments), FailsWith(2, cause));
}

}  // namespace
}  // namespace hopwave::testing
