// The state directory under power cuts, full disks, failing disks and damage.

#include <gmock/gmock.h>

#include <cstdlib>
#include <functional>
#include <set>

#include "tests/engine/model.h"
#include "tests/engine/setups.h"
#include "tests/engine/tensor_reference.h"
#include "tests/storage/forgery.h"
#include "tests/storage/memory_file_system.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;
using Contents = MemoryFileSystem::Contents;
using enum Restored::Outcome;

// An engine that has opened a disk of its own.
struct Server {
  explicit Server(MemoryFileSystem disk = {})
      : files(std::move(disk)), report(engine.catalog().Open("/state", files)) {}

  MemoryFileSystem files;
  Engine engine{OpenRanks({.devices = "cpu", .threads = 1}).ranks};
  std::vector<Restored> report;
};

std::string SummaryOn(MemoryFileSystem disk) {
  Server server(std::move(disk));
  std::string faults;
  for (const Restored& entry : server.report) faults += entry.cause;
  return faults + Summary(server.engine);
}

void Put(Engine& engine, const Numbers& x, Stage stage = Stage::kActive) {
  engine.PutFeatures(*engine.catalog().Find("g", stage), "x",
                     MakeTensor(DType::kFloat32, x).view());
}

void Update(Engine& engine, const VertexId& id, double value) {
  const auto graph = engine.catalog().Find("g");
  const Vertex vertex = graph->Find(id);
  engine.catalog().UpdateFeatures(*graph, "x", {&vertex, 1},
                                  MakeTensor(DType::kFloat32, {value}).view());
}

void Keep(Engine& engine, const std::string& set, const std::vector<std::string>& ids,
          Stage stage = Stage::kActive) {
  PutSet(engine.catalog(), *engine.catalog().Find("g", stage), set, ids);
}

// Every kind of change. The first kFilling leave a graph with all that can be stored.
constexpr size_t kFilling = 5;
const std::vector<std::function<void(Engine&)>> kChanges = {
    [](Engine& e) { e.Load("g", ListOf({{"a", "b", "t", 2}, {"b", "c", "u", 3}})); },
    [](Engine& e) { Put(e, {1, 2, 3}); },
    [](Engine& e) { Keep(e, "s", {"c", "a", "c"}); },
    [](Engine& e) { e.ChangeEdges("g", {ListOf({{"c", "d", "t", 4}}), ListOf({{"a", "b"}})}); },
    [](Engine& e) { Update(e, "d", 9); },
    [](Engine& e) { e.Aggregate(*e.catalog().Find("g"), {.aggregation = {"x"}, .store_as = "y"}); },
    [](Engine& e) { e.catalog().DropFeatures(*e.catalog().Find("g"), "x"); },
    [](Engine& e) { Keep(e, "none", {}); },
    [](Engine& e) { Keep(e, "s", {"d"}); },
    [](Engine& e) { e.catalog().DropVertexSet(*e.catalog().Find("g"), "s"); },
    [](Engine& e) { e.Load("g", ListOf({{"1", "2"}}), {.staged = true}); },
    [](Engine& e) { Put(e, {5, 6}, Stage::kStaged); },
    [](Engine& e) { Keep(e, "s", {"2"}, Stage::kStaged); },
    [](Engine& e) { e.Load("g", ListOf({{"3", "4"}}), {.undirected = true}); },
    [](Engine& e) { e.catalog().Activate("g"); },
    [](Engine& e) { e.Load("g", ListOf({{"5", "6"}}), {.staged = true}); },
    [](Engine& e) { e.catalog().Discard("g"); },
    [](Engine& e) { e.catalog().Remove("g"); },
    [](Engine& e) { e.Load("g", {}); },
};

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
    return contents;
  };
  int refusals = 0;
  for (size_t i = 1; i < kChanges.size(); ++i) {
    const Contents before = all_but_the_spare();
    server.files.capacity = server.files.bytes_used();
    while (Summary(server.engine) == summaries[i]) {
      ASSERT_TRUE(all_but_the_spare() == before) << i;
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
  EXPECT_LT(server.files.bytes_written() - written, 200 * 1000);
  EXPECT_LT(server.files.bytes_used() - used, 100 * 56);
  EXPECT_EQ(SummaryOn(server.files.AfterPowerCut()), Summary(server.engine));
}

TEST(Durability, TemporaryFeaturesAreNotStored) {
  Server server;
  kChanges[0](server.engine);
  const std::string bare = Summary(server.engine);
  Put(server.engine, {1, 2, 3});
  server.engine.PutFeatures(*server.engine.catalog().Find("g"), "x",
                            MakeTensor(DType::kFloat32, {4, 5, 6}).view(), NeverStop,
                            Lifetime::kTemporary);
  Update(server.engine, "a", 7);
  EXPECT_EQ(SummaryOn(server.files.AfterPowerCut()), bare);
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

class DamageTest : public ::testing::Test {
 protected:
  static constexpr const char* kManifest = "/state/graphs/g/manifest";
  static constexpr const char* kMatrix = "/state/graphs/g/2.matrix";
  static constexpr const char* kSet = "/state/graphs/g/3.set";
  static constexpr const char* kGraph = "/state/graphs/g/4.graph";

  DamageTest() {
    Server server;
    server.engine.Load("sound", ListOf({{"1", "2"}}));
    sound = Summary(server.engine);
    for (size_t i = 0; i < kFilling; ++i) kChanges[i](server.engine);
    whole = server.files.contents();
  }

  void ExpectSetAside(const Contents& damaged, const std::string& cause) {
    Server server{MemoryFileSystem(damaged)};
    ASSERT_EQ(server.report.at(0).outcome, kDamaged);
    EXPECT_THAT(server.report[0].cause, HasSubstr(cause));
    EXPECT_EQ(Summary(server.engine), sound);
    const Contents after = server.files.AfterPowerCut().contents();
    for (const auto& [path, bytes] : damaged) {
      if (!path.starts_with("/state/graphs/g/")) continue;
      EXPECT_TRUE(after.at(server.report[0].path / Path(path).filename()) == bytes) << path;
    }
  }

  template <typename T>
  void ExpectRefused(const char* path, const char* tag, size_t index, T value, const char* cause) {
    SCOPED_TRACE(tag);
    Contents forged = whole;
    Forge(forged.at(path), tag, index, value);
    ExpectSetAside(forged, cause);
  }

  std::string sound;
  Contents whole;
};

TEST_F(DamageTest, AChangedCutOrMissingFileIsKeptAsideWhileTheRestServe) {
  for (const char* const path : {kManifest, kMatrix, kSet, kGraph}) {
    const std::string name = Path(path).filename();
    for (size_t byte = 0; byte < whole.at(path).size(); byte += 7) {
      SCOPED_TRACE(name + " at " + std::to_string(byte));
      Contents damaged = whole;
      damaged[path][byte] = static_cast<char>(whole.at(path)[byte] ^ (1 << byte % 8));
      ExpectSetAside(damaged, name);
      damaged[path] = whole[path].substr(0, byte);
      ExpectSetAside(damaged, name);
    }
    Contents damaged = whole;
    damaged.erase(path);
    ExpectSetAside(damaged, "missing");
  }
}

TEST_F(DamageTest, RightChecksumsDoNotExcuseWrongContents) {
  ExpectRefused(kGraph, "ends", 0, uint32_t{4}, "names no vertex");
  ExpectRefused(kGraph, "ends", 0, uint32_t{3}, "not the reverse");
  ExpectRefused(kGraph, "types", 0, EdgeType{2}, "names no vertex or type");
  ExpectRefused(kGraph, "types", 0, EdgeType{0}, "not the reverse");
  ExpectRefused(kGraph, "degrees", 0, UINT64_MAX, "more than the file holds");
  ExpectRefused(kGraph, "places", 0, uint32_t{3}, "a place each");
  ExpectRefused(kGraph, "block", 0, uint64_t{5}, "out of range");
  ExpectRefused(kGraph, "starts", 1, uint64_t{99}, "4.graph");
  ExpectRefused(kGraph, "type", 0, 't', "repeated");
  ExpectRefused(kMatrix, "shape", 0, int64_t{5}, "does not fit");
  ExpectRefused(kMatrix, "update", 0, uint32_t{4}, "names no vertex");
  ExpectRefused(kManifest, "features", 0, '/', "cannot name");
  ExpectRefused(kSet, "members", 1, uint32_t{4}, "names no vertex");
  ExpectRefused(kSet, "members", 1, uint32_t{0}, "repeated");
  ExpectRefused(kManifest, "set", 0, '/', "cannot name");
  ExpectRefused(kManifest, "file", 0, uint64_t{2}, "listed twice");
}

TEST_F(DamageTest, AManifestThatIsCutBetweenRecordsIsNotTakenForAShorterOne) {
  Contents damaged = whole;
  for (std::vector<Record> records = RecordsOf(whole.at(kManifest)); !records.empty();) {
    records.pop_back();
    damaged[kManifest] = FileOf(records);
    ExpectSetAside(damaged, "ends early");
  }
}

TEST_F(DamageTest, ADamagedNameIsReportedAgainAndItsVersionsGoOn) {
  for (const char* const path : {kManifest, kGraph}) {
    Contents damaged = whole;
    damaged[path].clear();
    Server again(Server(MemoryFileSystem(damaged)).files.AfterPowerCut());
    EXPECT_EQ(again.report.at(0).outcome, kDamaged);
    EXPECT_EQ(again.report.at(0).path, "/state/damaged/g@1");
    EXPECT_EQ(again.engine.Load("g", {})->version(), 3);
  }
}

TEST_F(DamageTest, ANewerFormatIsLeftAloneAndCannotBeOverwritten) {
  for (const char* const path : {kManifest, kMatrix, kSet}) {
    Contents newer = whole;
    Forge(newer[path], "hopwave", 0, kStorageFormat + 1);
    Server server{MemoryFileSystem(newer)};
    EXPECT_EQ(server.report.at(0).outcome, kLeftInPlace);
    EXPECT_THAT([&] { server.engine.Load("g", {}); },
                Raises(ErrorCode::kFailedPrecondition, "newer release"));
    EXPECT_EQ(Summary(server.engine), sound);
    EXPECT_TRUE(server.files.contents() == newer);
  }
}

TEST_F(DamageTest, AGraphThatDoesNotFitIsLeftInPlaceUntilItIsUnloaded) {
  Server large{MemoryFileSystem(whole)};
  large.engine.Load("g", Chain(9000).ToEdgeList());
  const uint64_t limit = HostBudget().limit();
  HostBudget().set_limit(HostBudget().used() + 150'000);
  Server small(large.files.AfterKill());
  HostBudget().set_limit(limit);
  EXPECT_EQ(small.report.at(0).outcome, kLeftInPlace);
  EXPECT_THAT(small.report[0].cause, HasSubstr("--memory-limit"));
  EXPECT_EQ(Summary(small.engine), sound);
  EXPECT_TRUE(small.files.contents() == large.files.contents());
  small.engine.catalog().Remove("g");
  EXPECT_EQ(SummaryOn(small.files.AfterPowerCut()), sound);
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

}  // namespace
}  // namespace hopwave::testing
