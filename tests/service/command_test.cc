// The `hopwave` command, as a person or a script uses it.
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/service/fixtures.h"
#include "tests/support/data.h"

namespace hopwave::testing {
namespace {

using Json = nlohmann::json;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class RealGraphs : public OnEachBackEnd {};
ON_EACH_BACK_END(RealGraphs);

TEST_P(RealGraphs, OneCommandSearchesAFileThroughAPrivateServer) {
  SKIP_WITHOUT_DATA();
  const Json answer = Json::parse(Answer({"bfs", DataDir() / "snap/wiki-Vote.txt.gz", "--source",
                                          "30", "--devices", GetParam(), "--json"}));
  EXPECT_EQ(answer["level_sizes"], Json({1, 5, 417, 1498, 388, 7}));
  EXPECT_EQ(answer["vertices"], 7115);
  EXPECT_EQ(answer["edges"], 103689);
  EXPECT_EQ(answer["reached"], 2316);
  EXPECT_EQ(answer["truncated"], false);
  EXPECT_EQ(answer["backend"], client_.DescribeServer().devices.at(0).backend);
  EXPECT_EQ(answer["shards"], client_.DescribeServer().devices.size());
  EXPECT_GT(answer["elapsed_ms"], 0);
}

// Checks the searches of the files that pass `wanted`. Returns how many had no types, and had some.
template <typename Wanted>
std::pair<int, int> ExpectKnownLevels(const Server& server, Wanted wanted) {
  std::pair<int, int> counts;
  for (const Json& entry : Json::parse(ReadFile(DataDir() / "expected_bfs.json"))) {
    const std::string file = entry["file"];
    if (!wanted(file)) continue;
    SCOPED_TRACE(file + " " + entry["options"].dump());
    const Strings load = {"load", "real", DataDir() / file, "--server", server.address(), "--json"};
    const Json loaded = Json::parse(Answer(load + entry["options"].get<Strings>()));
    EXPECT_EQ(loaded["vertices"], entry["vertices"]);
    for (const Json& search : entry["searches"]) {
      const client::BfsQuery query{.sources = {search["source"].get<std::string>()},
                                   .filter = {.edge_types = search.value("edge_types", Strings())}};
      EXPECT_EQ(server.client().Bfs("real", query).level_sizes,
                search["level_sizes"].get<Uint64s>());
      ++(query.filter.edge_types.empty() ? counts.first : counts.second);
    }
  }
  return counts;
}

TEST_P(RealGraphs, EveryFileGivesItsKnownLevels) {
  SKIP_WITHOUT_DATA();
  const auto [searches, typed] =
      ExpectKnownLevels(server_, [](const std::string&) { return true; });
  EXPECT_GE(searches, 150);
  EXPECT_GE(typed, 12);
}

// By default most of their searches would stay on a host thread.
TEST_P(RealGraphs, ASkewedOneAndADeepOneGiveThemOnTheDevices) {
  SKIP_WITHOUT_DATA();
  const Server server(GetParam(), {"--small-query-edges", "0"});
  const auto wanted = [](const std::string& file) {
    return file == "snap/wiki-Vote.txt.gz" || file == "road/cal.cedge";
  };
  EXPECT_EQ(ExpectKnownLevels(server, wanted).first, 12);
}

TEST_P(RealGraphs, AVertexListGivesTheDepthsThatLdbcPublished) {
  SKIP_WITHOUT_DATA();
  const std::string stem = DataDir() / "ldbc/example-directed";
  Answer({"load", "ldbc", stem + ".e", "--vertices", stem + ".v", "--server", server_.address()});
  const client::BfsResult result =
      client_.Bfs("ldbc", {.sources = {1}, .output = client::BfsOutput::kDistances});
  std::string depths;
  for (const int64_t vertex : client_.ListVertices("ldbc").integers) {
    const Int64s& reached = result.vertices.integers;
    const size_t row = std::ranges::find(reached, vertex) - reached.begin();
    const int64_t depth = row < reached.size() ? result.distances[row] : INT64_MAX;
    depths += std::to_string(vertex) + ' ' + std::to_string(depth) + '\n';
  }
  EXPECT_EQ(depths, ReadFile(stem + "-BFS"));
}

class Command : public ::testing::Test {
 protected:
  // Runs on the shared server.
  Outcome Remote(const Strings& arguments) { return Hopwave(arguments, remote_); }
  std::string Ask(const Strings& arguments) { return Answer(arguments, remote_); }
  Json AskJson(const Strings& arguments) { return Json::parse(Ask(arguments + Strings{"--json"})); }

  // The process that listens in the one folder under `folder_`, once there is one.
  pid_t AwaitPrivateServer() {
    ucred peer = {};
    EXPECT_TRUE(Eventually([&] {
      const Strings names = folder_.Names();
      if (names.empty()) return false;
      sockaddr_un name = {.sun_family = AF_UNIX};
      (folder_ / names[0] + "/socket").copy(name.sun_path, sizeof(name.sun_path) - 1);
      const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
      socklen_t size = sizeof(peer);
      const bool found = connect(probe, reinterpret_cast<sockaddr*>(&name), sizeof(name)) == 0 &&
                         getsockopt(probe, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0;
      close(probe);
      return found;
    }));
    return peer.pid;
  }

  const client::Client& client_ = SharedServer().client();
  const Folder folder_;
  const Surroundings remote_{.environment = {"HOPWAVE_SERVER=" + SharedServer().address()}};
  const Surroundings in_folder_{.environment = {"TMPDIR=" + folder_.path()}};
  const Strings search_of_input_ = {"bfs", "/dev/stdin", "--source", "1", "--devices", "cpu"};
};

TEST_F(Command, LoadsListsDescribesAndUnloads) {
  const std::string file = folder_.Write("edges.txt", "1 2\n2 3\n2 3\n3 3\n");
  EXPECT_THAT(Ask({"load", "mine", file}),
              HasSubstr("mine: 3 vertices, 4 directed edges (1 loop)"));
  EXPECT_EQ(AskJson({"load", "mine", file, "--deduplicate"})["edges"], 3);
  EXPECT_EQ(AskJson({"load", "mine", file, "--header", "--format", "edgelist"})["edges"], 3);
  EXPECT_EQ(AskJson({"load", "mine", file, "--no-header", "--undirected"})["arcs"], 5);
  EXPECT_THAT(Ask({"list"}), ContainsRegex("mine +3 +3 +undirected +integer"));
  EXPECT_THAT(AskJson({"list"})["graphs"].get<std::vector<Json>>(),
              ::testing::Contains(AskJson({"info", "mine"})));
  EXPECT_THAT(Ask({"info"}), HasSubstr("hopwave-server " HOPWAVE_VERSION));
  EXPECT_EQ(AskJson({"info"})["devices"].size(), client_.DescribeServer().devices.size());
  EXPECT_EQ(Ask({"unload", "mine"}), "Unloaded mine, version 4\n");
  EXPECT_THAT(Remote({"info", "mine"}), FailsWith(1, "mine"));
}

TEST_F(Command, ShowsAPersonASummaryAndAChart) {
  client_.LoadEdges("g", {Uint32s{0, 0, 1, 4}, Uint32s{1, 2, 3, 0}});
  const std::string text = Ask({"bfs", "g", "--source", "0"});
  EXPECT_THAT(text, HasSubstr("reached 4 vertices (80.0%) within 2 hops"));
  EXPECT_THAT(text, ContainsRegex("\n +0 +1  (█){24}\n +1 +2  (█){48}\n +2 +1  (█){24}\n$"));

  LoadChain(client_, "g", 3001);
  const std::string deep = Ask({"bfs", "g", "--source", "0"});
  EXPECT_THAT(deep, ContainsRegex("2,900-2,999 +100  (█)+\n +3,000 +1  "));
  EXPECT_LT(std::ranges::count(deep, '\n'), 50);
}

TEST_F(Command, TellsApartTheWaysOfMissingATarget) {
  LoadChain(client_, "g", 12);
  const Strings from_1 = {"bfs", "g", "--source", "1"};
  const Strings to_11 = from_1 + Strings{"--target", "11"};
  EXPECT_THAT(Ask(to_11), HasSubstr("is 10 hops away"));
  EXPECT_THAT(Ask(to_11 + Strings{"--max-depth", "09"}), HasSubstr("is not within 9 hops"));
  EXPECT_THAT(Ask(to_11 + Strings{"--max-edges", "3"}), HasSubstr("may be reachable"));
  EXPECT_EQ(AskJson(to_11 + Strings{"--max-edges", "3"})["truncated"], true);
  const Strings to_0 = from_1 + Strings{"--target", "0"};
  EXPECT_THAT(Ask(to_0), HasSubstr("is unreachable"));
  EXPECT_TRUE(AskJson(to_0).at("target_distance").is_null());
  EXPECT_EQ(AskJson(to_0 + Strings{"--direction", "in"})["target_distance"], 1);
}

TEST_F(Command, WritesCsvSortedByDistanceAndThenById) {
  client_.LoadEdges("g", {Int64s{-5, -5, -5, 9}, Int64s{10, 9, -20, 1}});
  const std::string csv = folder_.Write("out.csv", "an older result");
  Ask({"bfs", "g", "--source", "-5", "--output", csv});
  EXPECT_EQ(ReadFile(csv), "vertex,distance\n-5,0\n-20,1\n9,1\n10,1\n1,2\n");
  Ask({"bfs", "--source=9", "--source", "-20", "g", "--parents", "--output", csv});
  EXPECT_EQ(ReadFile(csv), "vertex,distance,parent\n-20,0,-20\n9,0,9\n1,1,9\n");
  EXPECT_THAT(folder_.Names(), ElementsAre("out.csv"));
}

TEST_F(Command, KeepsAwkwardIdsAsTextInArgumentsAndCsv) {
  const Strings leaves = {"=1+1", "+a", "-7", "-a", "@a", "say \"hi\"", "two\nlines", "[a,b]"};
  client_.LoadEdges("g", {Strings(leaves.size(), "Du Bois, W."), leaves});
  Ask({"bfs", "g", "--source", "Du Bois, W.", "--output", folder_ / "out.csv"});
  EXPECT_EQ(ReadFile(folder_ / "out.csv"), R"(vertex,distance
"Du Bois, W.",0
"'+a",1
-7,1
"'-a",1
"'=1+1",1
"'@a",1
"[a,b]",1
"say ""hi""",1
"two
lines",1
)");
  EXPECT_EQ(AskJson({"bfs", "g", "--source", "[a,b]", "--source", "-a"})["reached"], 2);
  EXPECT_THAT(Ask({"bfs", "g", "--source", "two\nlines"}), HasSubstr(R"("two\nlines")"));
  EXPECT_THAT(Remote({"bfs", "g", "--source", "\x1b[2J"}), FailsWith(1, R"(\x1b[2J)"));
  EXPECT_THAT(Remote({"list", "\x1b[2J"}), FailsWith(2, R"(\x1b[2J)"));
}

TEST_F(Command, AFailedWriteLeavesTheOlderFileAndNothingElse) {
  LoadWideTree(client_, "g", 10'000);
  const std::string csv = folder_.Write("out.csv", "1 2\n");
  const Surroundings cramped{.environment = remote_.environment, .file_size_limit = 4096};
  EXPECT_THAT(Hopwave({"bfs", "g", "--source", "0", "--output", csv}, cramped),
              FailsWith(1, "out.csv\": File too large"));
  EXPECT_THAT(Remote({"bfs", "g", "--source", "-1", "--output", csv}), FailsWith(1, "-1"));
  EXPECT_THAT(Remote({"bfs", "g", "--source", "0", "--output", folder_ / "absent/out.csv"}),
              FailsWith(1, "No such file"));
  EXPECT_THAT(Hopwave({"bfs", csv, "--source", "1", "--output", folder_ / "./out.csv"}),
              FailsWith(2, "the graph file itself"));

  Process interrupted("hopwave", {"generate", "uniform:22", "--output", folder_ / "big.txt"});
  ASSERT_TRUE(Eventually([&] {
    const Strings names = folder_.Names();
    return names.size() == 2 && !std::filesystem::is_empty(folder_ / names[0]);
  }));
  interrupted.Signal(SIGINT);
  EXPECT_EQ(interrupted.Wait().status, 128 + SIGINT);
  EXPECT_EQ(ReadFile(csv), "1 2\n");
  EXPECT_THAT(folder_.Names(), ElementsAre("out.csv"));
}

TEST_F(Command, GeneratesTheSameLoadableFileForTheSameSeed) {
  const auto generate = [&](const std::string& name, const std::string& seed) {
    const Outcome outcome =
        Hopwave({"generate", "kronecker:8", "--output", folder_ / name, "--seed", seed});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("4,096 edges"));
    return ReadFile(folder_ / name);
  };
  const std::string first = generate("a.txt", "1");
  EXPECT_THAT(first.substr(0, first.find('\n')), ::testing::MatchesRegex("[0-9]+ [0-9]+"));
  EXPECT_EQ(first, generate("b.txt", "1"));
  EXPECT_NE(first, generate("c.txt", "2"));
  EXPECT_EQ(Json::parse(Answer({"info", folder_ / "a.txt", "--devices", "cpu", "--json"}))["edges"],
            4096);
}

TEST_F(Command, BadUsageGivesStatusTwo) {
  const std::string file = folder_.Write("edges.txt", "1 2\n");
  const Strings search = {"bfs", file, "--source", "1"};
  const std::vector<std::pair<Strings, std::string>> alone = {
      {{}, "a command is required"},
      {{"search"}, "search"},
      {{"bfs", file}, "--source"},
      {search + Strings{"--max-depth", "-1"}, "whole number"},
      {search + Strings{"--direction", "up"}, "out|in|both"},
      {search + Strings{"--timeout", "0"}, "seconds"},
      {search + Strings{"--header", "--no-header"}, "excludes"},
      {search + Strings{"--output", folder_ / "out.xlsx"}, ".csv, .jsonl, .npy or .dot"},
      {search + Strings{"--devices", "tpu"}, "tpu"},
      {search + Strings{"--threads", "many"}, "many"},
      {search + Strings{"--merge", "sum"}, "auto|allreduce"},
      {{"info", "--undirected"}, "none was given"},
      {{"list"}, "needs a server"},
      {{"load", "g", file}, "needs a server"},
      {{"activate", "g"}, "needs a server"},
      {{"change-edges", "g"}, "--add FILE"},
      {{"list", "--server", "http://" + SharedServer().address()}, "drop the http://"},
      {{"list", "--server", "grpc-web://" + SharedServer().address()}, "not a URL"},
      {{"generate", "torus:3", "--output", folder_ / "out.txt"}, "kronecker:SCALE"},
      {{"generate", "road:3", "--output", folder_ / "out.gz"}, "plain edge list"},
  };
  for (const auto& [arguments, cause] : alone) EXPECT_THAT(Hopwave(arguments), FailsWith(2, cause));
  EXPECT_THAT(Remote(search), FailsWith(2, "hopwave load"));
  EXPECT_THAT(Remote({"info", "g", "--undirected"}), FailsWith(2, "already loaded"));
  EXPECT_THAT(Remote({"info", "--devices", "cpu"}), FailsWith(2, "private server"));
  EXPECT_THAT(Ask(search + Strings{"--server", "", "--devices", "cpu"}), HasSubstr("reached 2"));
  EXPECT_THAT(Answer(search + Strings{"--parents", "--json"}), HasSubstr("level_sizes"));
  EXPECT_THAT(Answer({"bfs", "--help"}), HasSubstr("--max-edges"));
  EXPECT_EQ(Answer({"--version"}), "hopwave " HOPWAVE_VERSION "\n");
}

TEST_F(Command, AFailureGivesStatusOne) {
  EXPECT_THAT(Hopwave({"info", folder_ / "absent.txt"}), FailsWith(1, "absent.txt"));
  EXPECT_THAT(Hopwave({"info", folder_.path()}), FailsWith(1, "is a folder"));
  EXPECT_THAT(Hopwave({"list", "--server", "unix:" + folder_ / "no-one"}),
              FailsWith(1, "check that hopwave-server runs"));
  EXPECT_THAT(Hopwave({"info", "--devices", "cuda:63"}, in_folder_), FailsWith(1, "63"));
  EXPECT_THAT(folder_.Names(), IsEmpty());
  EXPECT_THAT(Hopwave({"info"}, {.environment = {"TMPDIR=" + folder_ / "absent"}}),
              FailsWith(1, "TMPDIR"));
  LoadChain(client_, "g", 1'000'000);
  EXPECT_THAT(Remote({"bfs", "g", "--source", "0", "--timeout", "0.001"}),
              FailsWith(1, "--timeout"));
}

TEST_F(Command, WaitsForAServerThatIsStillStarting) {
  const std::string address = "unix:" + folder_ / "late";
  Process early("hopwave", {"list", "--server", address});
  const Server server("cpu", {}, address);
  EXPECT_EQ(early.Wait().status, 0);
}

TEST_F(Command, RefusesPublishedFilesThatAreBroken) {
  SKIP_WITHOUT_DATA();
  EXPECT_THAT(Remote({"load", "g", DataDir() / "bad/ca-AstroPh.txt.gz"}), FailsWith(1, "cut"));
  EXPECT_THAT(Remote({"load", "g", DataDir() / "bad/lp_afiro.mtx"}), FailsWith(1, "27 x 51"));
  const std::filesystem::directory_iterator files(DataDir() / "bad");
  EXPECT_EQ(std::distance(files, {}), 2) << "a file has no test";
}

TEST_F(Command, ThePrivateServerIsPrivateAndEndsWithTheCommand) {
  Process command("hopwave", search_of_input_, in_folder_);
  const pid_t server = AwaitPrivateServer();
  EXPECT_EQ(std::filesystem::status(folder_ / folder_.Names().at(0)).permissions(),
            std::filesystem::perms::owner_all);
  command.Feed("1 2\n");
  EXPECT_THAT(command.Wait().out, HasSubstr("reached 2"));
  EXPECT_NE(kill(server, 0), 0);
  EXPECT_THAT(folder_.Names(), IsEmpty());
}

TEST_F(Command, ThePrivateServerEndsWhenTheCommandIsKilled) {
  Process command("hopwave", search_of_input_, in_folder_);
  const pid_t server = AwaitPrivateServer();
  command.Signal(SIGKILL);
  EXPECT_TRUE(Eventually([&] { return kill(server, 0) != 0 && folder_.Names().empty(); }));
}

TEST_F(Command, SaysSoWhenThePrivateServerIsKilled) {
  Process command("hopwave", search_of_input_, in_folder_);
  const pid_t server = AwaitPrivateServer();
  ASSERT_GT(server, 0);
  kill(server, SIGKILL);
  EXPECT_THAT(command.Wait(), FailsWith(1, "ended by signal 9"));
  EXPECT_THAT(folder_.Names(), IsEmpty());
}

}  // namespace
}  // namespace hopwave::testing
