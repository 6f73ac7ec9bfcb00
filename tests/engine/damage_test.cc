// Opening a state directory that has a graph which is damaged, too new or too large.

#include <gmock/gmock.h>

#include "tests/engine/stored_changes.h"
#include "tests/storage/forgery.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::HasSubstr;
using Contents = MemoryFileSystem::Contents;
using enum Restored::Outcome;

class DamageTest : public ::testing::Test {
 protected:
  static constexpr const char* kManifest = "/state/graphs/g/manifest";
  static constexpr const char* kMatrix = "/state/graphs/g/7.matrix";
  static constexpr const char* kSet = "/state/graphs/g/8.set";
  static constexpr const char* kGraph = "/state/graphs/g/5.graph";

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
  ExpectRefused(kGraph, "starts", 1, uint64_t{99}, "5.graph");
  ExpectRefused(kGraph, "type", 0, 't', "repeated");
  ExpectRefused(kMatrix, "shape", 0, int64_t{5}, "does not fit");
  ExpectRefused(kMatrix, "update", 0, uint32_t{4}, "names no vertex");
  ExpectRefused(kManifest, "name", 0, '/', "cannot name");
  ExpectRefused(kSet, "members", 1, uint32_t{4}, "names no vertex");
  ExpectRefused(kSet, "members", 1, uint32_t{0}, "repeated");
  ExpectRefused(kManifest, "item", 0, uint64_t{3}, "out of range");
  ExpectRefused(kManifest, "item", 1, uint64_t{7}, "listed twice");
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
    EXPECT_FALSE(again.engine.catalog().IsWhole());
    EXPECT_EQ(again.engine.Load("g", {})->version(), 3);
    EXPECT_TRUE(Server(again.files.AfterPowerCut()).engine.catalog().IsWhole());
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
  large.engine.Load("g", Chain(30'000).ToEdgeList(), {.fresh = true});
  Keep(large.engine, "s", {"1"});
  const uint64_t limit = HostBudget().limit();
  HostBudget().set_limit(HostBudget().used() + 500'000);
  Server small(large.files.AfterKill());
  HostBudget().set_limit(limit);
  EXPECT_EQ(small.report.at(0).outcome, kLeftInPlace);
  EXPECT_THAT(small.report[0].cause, HasSubstr("--memory-limit"));
  EXPECT_EQ(Summary(small.engine), sound);
  EXPECT_TRUE(small.files.contents() == large.files.contents());
  EXPECT_FALSE(small.engine.catalog().IsWhole());
  EXPECT_THAT([&] { small.engine.Load("g", {}); },
              Raises(ErrorCode::kFailedPrecondition, "--fresh"));
  small.engine.catalog().Remove("g");
  EXPECT_TRUE(small.engine.catalog().IsWhole());
  EXPECT_EQ(SummaryOn(small.files.AfterPowerCut()), sound);
}

}  // namespace
}  // namespace hopwave::testing
