// The state directory under power cuts, full disks and failing disks.

#include <gmock/gmock.h>

#include <cstdlib>
#include <set>

#include "storage/unloaded_names.h"
#include "tests/engine/model.h"
#include "tests/engine/setups.h"
#include "tests/engine/stored_changes.h"
#include "tests/storage/memory_file_system.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;
using Contents = MemoryFileSystem::Contents;

// Before each change, and after the last, in an engine that stores nothing.
std::vector<std::string> Summaries() {
  Engine engine = OpenEngine("cpu");
  std::vector<std::string> summaries = {""};
  for (const auto& change : kChanges) {
    change(engine);
    summaries.push_back(Summary(engine));
  }
  return summaries;
}

// How many ways of losing some of what was not synced are tried at each step.
uint64_t PowerCuts() {
  const char* const count = std::getenv("HOPWAVE_POWER_CUTS");
  return count != nullptr ? std::stoull(count) : 1;
}

TEST(Durability, APowerCutOrKillAtAnyStepLosesNothingAcknowledged) {
  const std::vector<std::string> summaries = Summaries();
  Server server;
  uint64_t seed = 0;
  for (size_t i = 0; i < kChanges.size(); ++i) {
    SCOPED_TRACE(i);
    const auto before_or_after = AnyOf(summaries[i], summaries[i + 1]);
    std::set<Contents> tried;
    const auto check = [&](MemoryFileSystem disk) {
      if (!tried.insert(disk.contents()).second) return;
      EXPECT_THAT(SummaryOn(std::move(disk)), before_or_after);
    };
    server.files.before_step = [&] {
      check(server.files.AfterPowerCut());
      for (uint64_t cut = 0; cut < PowerCuts(); ++cut) check(server.files.AfterPowerCut(++seed));

      // What a restart has served must also outlast a power cut that follows it.
      Server restarted(server.files.AfterKill());
      const std::string served = Summary(restarted.engine);
      EXPECT_THAT(served, before_or_after);
      EXPECT_EQ(SummaryOn(restarted.files.AfterPowerCut()), served);
    };
    kChanges[i](server.engine);
    EXPECT_EQ(SummaryOn(server.files.AfterPowerCut()), summaries[i + 1]);
  }
  EXPECT_GT(seed, 400);
}

TEST(Durability, AChangeThatTheDiskFailsAtAnyStepChangesNothing) {
  const std::vector<std::string> summaries = Summaries();
  Server server;
  for (size_t i = 0; i < kChanges.size(); ++i) {
    for (int steps = 0;; ++steps) {
      SCOPED_TRACE(std::to_string(i) + " at step " + std::to_string(steps));
      // The disk recovers at once, so that the change can undo itself, or else only afterwards.
      const bool recovers = steps % 2 == 0;
      server.files.before_step = [recovers, left = steps / 2]() mutable {
        --left;
        if (left == -1 || (left < 0 && !recovers)) throw Error(ErrorCode::kResourceExhausted, "");
      };
      try {
        kChanges[i](server.engine);
        break;
      } catch (const Error& error) {
        ASSERT_EQ(error.code(), ErrorCode::kResourceExhausted) << error.what();
      }
      ASSERT_EQ(Summary(server.engine), summaries[i]);
      ASSERT_THAT(SummaryOn(server.files.AfterPowerCut(steps)),
                  AnyOf(summaries[i], summaries[recovers ? i : i + 1]));
    }
    ASSERT_EQ(SummaryOn(server.files.AfterPowerCut()), summaries[i + 1]);
  }
}

TEST(Durability, AFullDiskRefusesAChangeAndGetsItsRoomBack) {
  const std::vector<std::string> summaries = Summaries();
  Server server;
  kChanges[0](server.engine);
  const auto all_but_the_spare = [&] {
    Contents contents = server.files.contents();
    contents.erase("/state/graphs/g/manifest.spare");
    contents.erase("/state/unloaded.next");
    return contents;
  };
  int refusals = 0;
  for (size_t i = 1; i < kChanges.size(); ++i) {
    const Contents before = all_but_the_spare();
    const bool has_folder = server.files.IsFolder("/state/graphs/g");
    server.files.capacity = server.files.bytes_used();
    while (Summary(server.engine) == summaries[i]) {
      ASSERT_TRUE(!has_folder || all_but_the_spare() == before) << i;
      ASSERT_EQ(SummaryOn(server.files.AfterPowerCut()), summaries[i]);
      try {
        kChanges[i](server.engine);
      } catch (const Error& error) {
        ASSERT_THAT(error.what(), HasSubstr("full"));
        server.files.capacity += 37;
        ++refusals;
      }
    }
    ASSERT_EQ(SummaryOn(server.files.AfterPowerCut()), summaries[i + 1]);
  }
  EXPECT_GT(refusals, 50);
}

TEST(Durability, AGraphCanBeUnloadedFromAFullDisk) {
  Server server;
  kChanges[0](server.engine);
  server.files.capacity = server.files.bytes_used();
  server.engine.catalog().Remove("g");
  EXPECT_EQ(SummaryOn(server.files.AfterPowerCut()), "");
  EXPECT_LT(server.files.bytes_used(), server.files.capacity / 2);
}

TEST(Durability, SmallUpdatesWriteLittleAndTheirLogStaysShort) {
  Server server;
  server.engine.Load("g", Chain(5000).ToEdgeList());
  Put(server.engine, Numbers(5000, 1));
  const uint64_t written = server.files.bytes_written();
  const uint64_t used = server.files.bytes_used();
  for (int64_t id = 0; id < 200; ++id) Update(server.engine, id, -1);
  EXPECT_LT(server.files.bytes_written() - written, 200 * 1500);
  EXPECT_LT(server.files.bytes_used() - used, 100 * 56);
  EXPECT_EQ(SummaryOn(server.files.AfterPowerCut()), Summary(server.engine));
}

void PutTemporary(Engine& engine, Stage stage = Stage::kActive) {
  PutFeatures(engine, *engine.catalog().Find("g", stage), "x",
              MakeTensor(DType::kFloat32, {4, 5, 6}).view(), NeverStop, Lifetime::kTemporary);
}

TEST(Durability, TemporaryFeaturesAreNotStored) {
  Server server;
  kChanges[0](server.engine);
  const std::string bare = Summary(server.engine);
  PutTemporary(server.engine);
  Update(server.engine, "a", 7);
  EXPECT_EQ(SummaryOn(server.files.AfterPowerCut()), bare);
  kChanges[0](server.engine);
  EXPECT_THAT(Summary(server.engine), HasSubstr("x float32[3]: 7 5 6"));
  EXPECT_THAT(SummaryOn(server.files.AfterPowerCut()), ::testing::Not(HasSubstr(" x ")));
}

TEST(Durability, TemporaryFeaturesNeverTakeThePlaceOfStoredOnes) {
  const auto refusal = Raises(ErrorCode::kFailedPrecondition, "durable features named \"x\"");
  Server server;
  kChanges[0](server.engine);
  server.engine.Load("g", Chain(3).ToEdgeList(), {.staged = true});
  PutTemporary(server.engine, Stage::kStaged);
  Put(server.engine, {1, 2, 3});
  const std::string before = Summary(server.engine);
  EXPECT_THAT([&] { PutTemporary(server.engine); }, refusal);
  EXPECT_THAT([&] { PutTemporary(server.engine, Stage::kStaged); }, refusal);
  EXPECT_THAT([&] { server.engine.catalog().Activate("g"); }, refusal);
  EXPECT_EQ(Summary(server.engine), before);
}

// Enough changes to start, extend and rewrite the index of a version's sets.
TEST(Durability, ManySetsOutlastAPowerCutAtAnyStep) {
  Server server;
  server.engine.Load("g", Chain(3).ToEdgeList());
  Random random(1);
  for (uint64_t change = 0; change < 120; ++change) {
    const std::string before = Summary(server.engine);
    std::set<std::string> seen;
    server.files.before_step = [&] {
      if (random.Below(16) == 0) seen.insert(SummaryOn(server.files.AfterPowerCut(change)));
    };
    const std::string name = "s" + std::to_string(change < 25 ? change : random.Below(25));
    const auto graph = server.engine.catalog().Find("g");
    if (change == 100) {
      server.engine.ChangeEdges("g", {ListOf({{"2", "3"}})});
    } else if (graph->vertex_sets().TryFind(name) && random.Below(4) == 0) {
      server.engine.catalog().DropVertexSet(*graph, name);
    } else {
      Keep(server.engine, name, {std::to_string(change % 4)});
    }
    const std::string after = Summary(server.engine);
    EXPECT_THAT(seen, ::testing::Each(AnyOf(before, after))) << change;
    ASSERT_EQ(SummaryOn(server.files.AfterPowerCut()), after) << change;
  }
  EXPECT_LE(server.files.contents().size(), 25 + 4);
}

TEST(Durability, ASetCostsTheSameHoweverManyThereAre) {
  Server server;
  server.engine.Load("g", Chain(3).ToEdgeList());
  std::vector<uint64_t> written = {server.files.bytes_written()};
  for (int set = 1000; set < 2000; ++set) {
    Keep(server.engine, std::to_string(set), {"1"});
    if (set % 250 == 249) written.push_back(server.files.bytes_written());
  }
  EXPECT_LT(written[4] - written[3], 1.1 * (written[1] - written[0]));
}

TEST(Durability, AnUnloadedNameKeepsOnlyItsLastVersion) {
  Server server;
  for (const char* name : {"a", "b", "b"}) {
    server.engine.Load(name, {});
    server.engine.catalog().Remove(name);
  }
  EXPECT_THAT(server.files.List("/state/graphs"), ::testing::IsEmpty());
  Server again(server.files.AfterPowerCut());
  EXPECT_EQ(again.engine.Load("b", {})->version(), 3);
  EXPECT_EQ(again.engine.Load("c", {})->version(), 1);

  UnloadedNames names;
  for (size_t i = 0; i < UnloadedNames::kMostNames + 2; ++i) names.Add(std::to_string(i), 10 + i);
  EXPECT_EQ(names.LastVersionOf("0"), 11);
  EXPECT_EQ(names.LastVersionOf("5"), 15);
}

TEST(Durability, ASetIsTheSameBytesOnAnyDevicesAndOpensOnOthers) {
  const std::vector<std::string> members = {"3", "64", "65", "199"};
  std::set<Contents> stored;
  for (const std::string& devices : DevicesUnderTest()) {
    MemoryFileSystem files;
    Engine engine = OpenEngine(devices);
    engine.catalog().Open("/state", files);
    engine.Load("g", Chain(200).ToEdgeList());
    Keep(engine, "s", members);
    stored.insert(files.contents());
    EXPECT_EQ(MembersOf(*Server(files.AfterPowerCut()).report.at(0).graph, "s"), members);
  }
  EXPECT_EQ(stored.size(), 1);
}

TEST(Durability, ASetThatIsReplacedOrDroppedGivesItsRoomBack) {
  Server server;
  kChanges[0](server.engine);
  const Contents bare = server.files.contents();
  Keep(server.engine, "s", {"a"});
  Keep(server.engine, "s", {"b"});
  EXPECT_EQ(server.files.contents().size(), bare.size() + 1);
  server.files.capacity = server.files.bytes_used();
  server.engine.catalog().DropVertexSet(*server.engine.catalog().Find("g"), "s");
  EXPECT_TRUE(server.files.contents() == bare);
}

class LocalDiskTest : public ::testing::Test {
 protected:
  LocalDiskTest() { EXPECT_NE(mkdtemp(folder.data()), nullptr); }
  ~LocalDiskTest() override { std::filesystem::remove_all(folder); }

  void ExpectOnAnyDevices(const char* fixture, const std::string& summary) {
    std::filesystem::copy(Path(HOPWAVE_FIXTURES) / fixture, folder,
                          std::filesystem::copy_options::recursive);
    for (const std::string& devices : DevicesUnderTest()) {
      Engine engine = OpenEngine(devices);
      engine.catalog().Open(folder);
      EXPECT_EQ(Summary(engine), summary) << devices;
    }
  }

  std::string folder = ::testing::TempDir() + "hopwave-XXXXXX";
};

TEST_F(LocalDiskTest, OneEngineAtATimeKeepsItsChangesThere) {
  const Path path = Path(folder) / "new" / "state/";
  {
    Engine first = OpenEngine("cpu");
    first.catalog().Open(path);
    for (size_t i = 0; i < kFilling; ++i) kChanges[i](first);
    EXPECT_THAT([&] { OpenEngine("cpu").catalog().Open(path); },
                Raises(ErrorCode::kFailedPrecondition, "in use by another server"));
  }
  Engine second = OpenEngine("cpu:2");
  second.catalog().Open(path);
  EXPECT_EQ(Summary(second), Summaries()[kFilling]);
}

constexpr const char* kActivePeople =
    "people is 2: 007 Zoë ada bob\n"
    " edges: 007>007:knows:0.5 Zoë>ada:likes:2 ada>007:knows:1.5 bob>Zoë:pays:-3\n"
    " x float32[4, 2]: 1 2 30 40 5 6 0 0\n";
constexpr const char* kStagedPeople =
    "people stages 3: -5 7 9000000000\n"
    " edges: -5>7::0 7>-5::0 7>9000000000::0 9000000000>7::0\n"
    " n int64[3]: 1 2 3\n";

// The fixtures are never rewritten: a release with a new format adds one.
TEST_F(LocalDiskTest, WhatFormat1StoredOpensOnAnyDevices) {
  ExpectOnAnyDevices("format-1", std::string(kActivePeople) + kStagedPeople);
}

TEST_F(LocalDiskTest, TheSetsThatFormat1StoredOpenOnAnyDevices) {
  ExpectOnAnyDevices("format-1-sets", std::string(kActivePeople) +
                                          " set flagged: Zoë bob\n set none:\n" + kStagedPeople +
                                          " set ends: -5 9000000000\n");
}

TEST_F(LocalDiskTest, WhatFormat1StoredTakesChangesAndOpensAgain) {
  std::filesystem::copy(Path(HOPWAVE_FIXTURES) / "format-1-sets", folder,
                        std::filesystem::copy_options::recursive);
  std::string summary;
  {
    Engine engine = OpenEngine("cpu");
    engine.catalog().Open(folder);
    const auto graph = engine.catalog().Find("people");
    const Vertex bob = graph->Find("bob");
    engine.catalog().UpdateFeatures(*graph, "x", {&bob, 1},
                                    MakeTensor(DType::kFloat32, {8, 9}, Shape{1, 2}).view());
    summary = Summary(engine);
  }
  Engine engine = OpenEngine("cpu:2");
  engine.catalog().Open(folder);
  EXPECT_EQ(Summary(engine), summary);
  EXPECT_THAT(summary, HasSubstr("1 2 30 40 5 6 8 9\n set flagged: Zoë bob"));
}

TEST_F(LocalDiskTest, WhatFormat2StoredOpensOnAnyDevices) {
  std::string sets;
  for (char name = 'a'; name <= 't'; ++name) sets += std::string(" set ") + name + ": 2\n";
  ExpectOnAnyDevices("format-2",
                     "payments is 4: 2 3 4\n"
                     " edges: 2>3:wire:5 2>3:wire:7 3>2:wire:5 3>2:wire:7 3>4:card:1 4>3:card:1\n"
                     " x float32[3]: 20 30 0 with 1 missing\n" +
                         sets +
                         " set watched: 3 and 2 absent\n"
                         "payments stages 3: 7 8\n edges: 7>8::0\n");
  Engine engine = OpenEngine("cpu");
  engine.catalog().Open(folder);
  EXPECT_EQ(engine.catalog().Find("payments")->topology().traits().columns.type, "kind");
  EXPECT_EQ(engine.Load("gone", {})->version(), 2);
  EXPECT_THAT([&] { engine.catalog().Activate("payments"); },
              Raises(ErrorCode::kFailedPrecondition, "--force"));
  EXPECT_TRUE(engine.catalog()
                  .Activate("payments", std::nullopt, /*force=*/true)
                  ->features()
                  .List()
                  .empty());
}

}  // namespace
}  // namespace hopwave::testing
