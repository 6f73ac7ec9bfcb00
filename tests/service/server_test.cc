// hopwave-server as a process: its flags, its address, its memory and its end.
#include <chrono>
#include <csignal>
#include <thread>

#include "tests/service/fixtures.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using client::BfsOutput;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using enum ErrorCode;

Outcome Start(const std::string& listen, Strings flags = {"--devices", "cpu"}) {
  flags.insert(flags.end(), {"--listen", listen});
  return Process("hopwave-server", flags).Wait();
}

TEST(Server, PrintsOnlyItsAddressAndStopsCleanlyOnAnInterrupt) {
  Server server("cpu:2", {"--threads", "4", "--merge", "allreduce"});
  EXPECT_THAT(server.address(), ::testing::MatchesRegex(R"(127\.0\.0\.1:[1-9][0-9]*)"));
  EXPECT_EQ(server.client().DescribeServer().devices.at(1).threads, 2);
  LoadChain(server.client(), "g", 5);
  EXPECT_EQ(server.client().Bfs("g", {.sources = {0}}).reached, 5);
  server.process().Signal(SIGINT);
  EXPECT_EQ(server.process().Wait().out, "listening on " + server.address() + "\n");
}

TEST(Server, GivesItsVersion) {
  const Outcome outcome = Process("hopwave-server", {"--version"}).Wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "hopwave-server " HOPWAVE_VERSION "\n");
}

TEST(Server, RefusesMalformedFlagsAsBadUsage) {
  for (const Strings& flags : std::vector<Strings>{{"--devices", "tpu"},
                                                   {"--devices", "cpu:0"},
                                                   {"--threads", "-1"},
                                                   {"--memory-limit", "lots"},
                                                   {"--memory-limit", "-1G"},
                                                   {"--merge", "sum"},
                                                   {"--small-query-edges", "-1"},
                                                   {"--max-calls", "0"},
                                                   {"--drain-timeout", "nan"},
                                                   {"--log-format", "xml"},
                                                   {"--metrics", "9464"},
                                                   {"--colour"}}) {
    EXPECT_THAT(Start("127.0.0.1:0", flags), FailsWith(2, flags.back()));
  }
  for (const char* address : {"127.0.0.1", "127.0.0.1:65536", ":0", "unix:"}) {
    EXPECT_THAT(Start(address), FailsWith(2, "HOST:PORT"));
  }
}

TEST(Server, FailsOnADeviceThatIsNotThere) {
  EXPECT_THAT(Start("127.0.0.1:0", {"--devices", "cuda:63"}), FailsWith(1, "63"));
}

TEST(Server, FailsOnAPortInUse) {
  const Server& first = SharedServer();
  EXPECT_THAT(Start(first.address()), FailsWith(1, "already in use"));
  EXPECT_NO_THROW(first.client().DescribeServer());
}

// The port is taken, so that this never does listen beyond loopback.
TEST(Server, GoesBeyondLoopbackOnlyIfToldThatItIsInsecure) {
  const std::string& taken = SharedServer().address();
  const std::string everywhere = "0.0.0.0" + taken.substr(taken.rfind(':'));
  EXPECT_THAT(Start(everywhere), FailsWith(2, "--insecure"));
  EXPECT_THAT(Start(everywhere, {"--insecure"}), FailsWith(1, "already in use"));
}

TEST(Server, KeepsItsUnixPathToItselfAndLeavesNothingThere) {
  const Folder folder;
  const std::string address = "unix:" + folder / "socket";
  {
    const Server first("cpu", {}, address);
    EXPECT_EQ(first.address(), address);
    EXPECT_THAT(Start(address), FailsWith(1, "already in use"));
    EXPECT_NO_THROW(first.client().DescribeServer());
  }
  EXPECT_THAT(folder.Names(), IsEmpty());
}

TEST(Server, TakesOverTheSocketOfAKilledServerButNoOtherFile) {
  const Folder folder;
  const std::string address = "unix:" + folder / "socket";
  Process killed("hopwave-server", {"--devices", "cpu", "--listen", address});
  ASSERT_TRUE(Eventually([&] { return !killed.out().empty(); }));
  killed.Signal(SIGKILL);
  killed.Wait();
  EXPECT_NO_THROW(Server("cpu", {}, address).client().DescribeServer());

  EXPECT_THAT(Start("unix:" + folder.Write("notes", "mine")), FailsWith(1, "not a socket"));
  EXPECT_EQ(ReadFile(folder / "notes"), "mine");
  EXPECT_THAT(Start("unix:" + folder / "absent/socket"), FailsWith(1, "No such file"));
  EXPECT_THAT(Start("unix:" + folder / std::string(120, 'x')), FailsWith(1, "107 bytes"));
  EXPECT_THAT(Start("unix:" + folder / "%41"), FailsWith(1, "no %"));
}

TEST(Server, RefusesAGraphBeyondItsMemoryLimitAndServesOn) {
  const Server server("cpu", {"--memory-limit", "16M"});
  EXPECT_EQ(server.client().DescribeServer().memory_limit_bytes, 16 << 20);
  EXPECT_THAT([&] { LoadChain(server.client(), "g", 2'000'000); },
              Raises(kResourceExhausted, "16.0 MiB"));
  LoadChain(server.client(), "g", 3);
  EXPECT_EQ(server.client().Bfs("g", {.sources = {0}}).reached, 3);
}

TEST(Server, KeepsAResultsMemoryUntilItsGraphIsReplacedOrUnloaded) {
  const Server server;
  const client::Client& client = server.client();
  const auto used = [&] { return client.DescribeServer().memory_used_bytes; };
  const auto search = [&] { client.Bfs("g", {.sources = {0}, .output = BfsOutput::kParents}); };
  const uint64_t empty = used();
  LoadWideTree(client, "g", 100'000);
  const uint64_t loaded = used();
  search();
  const uint64_t warm = used();
  EXPECT_GT(warm, loaded);
  search();
  EXPECT_EQ(used(), warm);
  LoadWideTree(client, "g", 100'000);
  EXPECT_TRUE(Eventually([&] { return used() == loaded; }));
  search();
  client.UnloadGraph("g");
  EXPECT_TRUE(Eventually([&] { return used() == empty; }));
}

TEST(Server, ExpandsABitsetLargerThanOneMessage) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer's shadow of this graph takes gigabytes";
#endif
  constexpr uint32_t kLast = 34'000'000 - 1;
  const Server server;
  server.client().LoadEdges("g", {Uint32s{0, kLast}, Uint32s{kLast, 1}, kLast + 1});
  Uint32s frontier(kLast / 32 + 1);
  frontier.front() = 1;
  frontier.back() = 1U << 31;
  const client::Expansion step = server.client().ExpandFrontier("g", frontier);
  EXPECT_EQ(step.degree_sum, 2);
  frontier.front() = 2;
  EXPECT_TRUE(step.neighbors == frontier);
}

// Each level costs these ranks several context switches, so the whole chain would take minutes.
TEST(Server, EndsASearchThatIsPastItsDeadlineOrCancelledOrWhenItStops) {
  Server server("cpu:32", {"--drain-timeout", "0", "--merge", "allreduce"});
  const client::Client& client = server.client();
  LoadChain(client, "g", 1'000'000);
  const client::BfsQuery whole{.sources = {0}};
  constexpr std::chrono::milliseconds kMoment(200);

  std::stop_source stop;
  const auto run_until = [&](ErrorCode code, const std::stop_token& token) {
    return std::jthread([&, code, token] {
      EXPECT_THAT([&] { client.Bfs("g", whole, {.stop = token}); }, Raises(code, ""));
    });
  };
  const std::jthread cancelled = run_until(kCancelled, stop.get_token());
  const std::jthread stopped = run_until(kUnavailable, {});
  EXPECT_THAT([&] { client.Bfs("g", whole, {.timeout = kMoment}); },
              Raises(kDeadlineExceeded, "deadline"));
  EXPECT_TRUE(server.Logs("Bfs failed"));
  stop.request_stop();
  EXPECT_TRUE(server.Logs("Bfs failed", 2));
  server.process().Signal(SIGTERM);
}

TEST(Server, PublishesNothingOfALoadThatIsCancelledOrWhoseClientIsKilled) {
  const Server server;
  const client::Client& client = server.client();
  LoadChain(client, "g", 3);
  std::string rows;
  for (int i = 0; i < 1'000'000; ++i) rows += "1 2\n";

  Process loader("hopwave", {"load", "g", "/dev/stdin", "--server", server.address()});
  loader.Feed(rows);
  loader.Signal(SIGKILL);
  EXPECT_TRUE(server.Logs("LoadGraph failed"));

  const Folder folder;
  const std::string file = folder.Write("rows.txt", rows);
  std::stop_source stop;
  const client::LoadOptions cancel{.progress = [&](const auto&) { stop.request_stop(); }};
  EXPECT_THAT([&] { client.LoadFile("g", file, {}, cancel, {.stop = stop.get_token()}); },
              Raises(kCancelled, "cancelled"));
  const client::LoadOptions give_up{.progress = [](const auto&) { throw Error(kInternal, "no"); }};
  EXPECT_THAT([&] { client.LoadFile("g", file, {}, give_up); }, Raises(kInternal, "no"));
  EXPECT_THAT(client.Bfs("g", {.sources = {0}}).level_sizes, ElementsAre(1, 1, 1));
}

TEST(Server, KeepsUsersTextFromForgingALogLine) {
  Server& server = SharedServer();
  EXPECT_THAT([&] { server.client().DescribeGraph("forged\n\x1b[2J"); },
              Raises(kNotFound, R"(forged\n\x1b)"));
  EXPECT_TRUE(server.Logs("forged"));
  EXPECT_THAT(server.process().err(), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace hopwave::testing
