// The log, compaction and the migration to a log, under kills, power cuts, damage and full disks.

#include <gmock/gmock.h>

#include <fstream>
#include <latch>
#include <set>
#include <thread>

#include "tests/engine/stored_changes.h"
#include "tests/storage/forgery.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using Disk = MemoryFileSystem::Contents;

void RemoveVertex(Engine& engine, const std::string& id) {
  engine.ChangeEdges("g", {.remove_vertices = ListOf({{id, id}}).ids});
}

void AddEdge(Engine& engine, const std::string& from, const std::string& to) {
  engine.ChangeEdges("g", {ListOf({{from, to, "t", 1}})});
}

std::string PathEndingIn(const Disk& disk, std::string_view extension) {
  for (const auto& [path, bytes] : disk) {
    if (path.ends_with(extension)) return path;
  }
  return "";
}

// With room for new vertices, so that what follows goes to the log.
void Prepare(Engine& engine) {
  for (size_t i = 0; i < kFilling; ++i) kChanges[i](engine);
}

// Each calls acknowledge() after any change that it makes before its last.
using LiveStep = std::function<void(Engine&, const std::function<void()>& acknowledge)>;

LiveStep CompactBeside(const std::function<void(Engine&)>& change) {
  return [=](Engine& engine, const std::function<void()>& acknowledge) {
    int checks = 0;
    engine.catalog().Compact("g", Stage::kActive, [&] {
      if (++checks != 4) return;
      change(engine);
      acknowledge();
    });
    EXPECT_GT(checks, 4);
  };
}

const std::vector<LiveStep> kLiveSteps = {
    [](Engine& e, auto&) { AddEdge(e, "d", "a"); },
    [](Engine& e, auto&) { Keep(e, "later", {"e", "b"}); },
    [](Engine& e, auto&) {
      e.ChangeEdges("g", {ListOf({{"e", "a", "v", 7}}), ListOf({{"b", "c"}})});
    },
    [](Engine& e, auto&) { Update(e, "e", 5); },
    CompactBeside([](Engine& e) {
      e.ChangeEdges("g", {ListOf({{"f", "e", "t", 3}}), ListOf({{"f", "e"}})});
    }),
    [](Engine& e, auto&) { RemoveVertex(e, "e"); },
    [](Engine& e, auto&) { AddEdge(e, "e", "c"); },
    [](Engine& e, auto&) {
      e.ChangeEdges("g", {.remove_where = {{"weight", Comparison::kAtLeast, {4.0}}}});
    },
    CompactBeside([](Engine& e) { RemoveVertex(e, "a"); }),
    [](Engine& e, auto&) { e.catalog().Compact("g"); },
};

TEST(ChangeLog, ACompactionStartsAgainIfAWideIdComesAsTheLastOneGoes) {
  Server server;
  server.engine.Load("g", ListOf({{"1", "2"}, {"2", "5000000000"}}));
  RemoveVertex(server.engine, "5000000000");
  CompactBeside([](Engine& e) { e.ChangeEdges("g", {ListOf({{"6000000000", "1"}})}); })(
      server.engine, [] {});
  EXPECT_EQ(server.engine.catalog().Find("g")->topology().backlog().changes, 0);
  EXPECT_EQ(server.engine.catalog().Find("g")->info().edges, 2);
}

TEST(ChangeLog, APowerCutOrKillAtAnyStepOfABatchOrACompactionLosesNothingAcknowledged) {
  Server server;
  Prepare(server.engine);
  uint64_t seed = 0;
  for (size_t i = 0; i < kLiveSteps.size(); ++i) {
    SCOPED_TRACE(i);
    std::string acknowledged = Summary(server.engine);
    std::vector<MemoryFileSystem> disks;
    server.files.before_step = [&] {
      disks.push_back(server.files.AfterPowerCut());
      disks.push_back(server.files.AfterPowerCut(++seed));
      disks.push_back(server.files.AfterKill());
    };
    const auto acknowledge = [&] {
      const std::string before = std::exchange(acknowledged, Summary(server.engine));
      std::set<Disk> tried;
      for (MemoryFileSystem& disk : std::exchange(disks, {})) {
        if (!tried.insert(disk.contents()).second) continue;
        Server restarted(std::move(disk));
        const std::string served = Summary(restarted.engine);
        EXPECT_THAT(served, ::testing::AnyOf(before, acknowledged));
        EXPECT_EQ(SummaryOn(restarted.files.AfterPowerCut()), served);
      }
      EXPECT_EQ(SummaryOn(server.files.AfterPowerCut()), acknowledged);
    };
    kLiveSteps[i](server.engine, acknowledge);
    acknowledge();
  }
  EXPECT_THAT(
      Summary(server.engine),
      ::testing::EndsWith(
          ": b c d f e\n edges: e>c:t:1\n x float32[5]: 2 3 9 0 0\n set later: b\n set s: c\n"));
}

TEST(ChangeLog, AFullOrFailingDiskAtAnyStepRefusesTheChangeAndKeepsServing) {
  for (const bool full : {true, false}) {
    Server server;
    Prepare(server.engine);
    int refusals = 0;
    for (const LiveStep& step : kLiveSteps) {
      std::string acknowledged = Summary(server.engine);
      for (int tries = 0;; ++tries, ++refusals) {
        if (full) server.files.capacity = server.files.bytes_used() + uint64_t{61} * tries;
        server.files.before_step = [left = full ? -1 : tries]() mutable {
          if (left-- == 0) throw Error(ErrorCode::kResourceExhausted, "");
        };
        try {
          step(server.engine, [&] { acknowledged = Summary(server.engine); });
          break;
        } catch (const Error& error) {
          ASSERT_EQ(error.code(), ErrorCode::kResourceExhausted) << error.what();
        }
        ASSERT_EQ(Summary(server.engine), acknowledged);
        ASSERT_EQ(SummaryOn(server.files.AfterPowerCut(tries)), acknowledged);
      }
      ASSERT_EQ(SummaryOn(server.files.AfterPowerCut()), Summary(server.engine));
      ASSERT_EQ(server.engine.catalog().Find("g")->upkeep().failure, "");
    }
    EXPECT_GT(refusals, 50);
  }
}

TEST(ChangeLog, DamageBeforeTheTailIsReportedAndATornTailLosesOnlyItsOwnBatch) {
  Server server;
  Prepare(server.engine);
  AddEdge(server.engine, "a", "d");
  const std::string before = Summary(server.engine);
  const std::string path = PathEndingIn(server.files.contents(), ".log");
  const size_t first_end = server.files.contents().at(path).size();
  AddEdge(server.engine, "b", "e");
  const Disk whole = server.files.contents();
  const size_t last_mark = whole.at(path).size() - sizeof(RecordHeader) - sizeof(uint64_t);

  for (size_t byte = 0; byte < whole.at(path).size(); byte += 11) {
    SCOPED_TRACE(byte);
    Disk disk = whole;
    disk[path][byte] ^= 4;
    Server damaged{MemoryFileSystem(disk)};
    if (byte < last_mark) {
      EXPECT_THAT(damaged.report.at(0).cause, ::testing::HasSubstr(Path(path).filename()));
    } else {
      EXPECT_EQ(Summary(damaged.engine), Summary(server.engine));
    }
    if (byte <= first_end || byte >= last_mark) continue;
    disk[path] = whole.at(path).substr(0, byte);
    Server torn{MemoryFileSystem(disk)};
    EXPECT_EQ(Summary(torn.engine), before);
    EXPECT_EQ(torn.report.at(0).torn_bytes, byte - first_end);
    AddEdge(torn.engine, "c", "c");
    EXPECT_EQ(SummaryOn(torn.files.AfterPowerCut()), Summary(torn.engine));
  }
}

TEST(ChangeLog, RightChecksumsDoNotExcuseABatchThatDoesNotFit) {
  Server server;
  Prepare(server.engine);
  server.engine.ChangeEdges("g", {ListOf({{"a", "d", "t", 1}}), ListOf({{"b", "c"}})});
  const auto cause_with = [&](const char* tag, size_t index, auto value) {
    Disk disk = server.files.contents();
    std::string& log = disk[PathEndingIn(disk, ".log")];
    std::vector<Record> records = RecordsOf(log);
    std::string batches = records.at(1).payload.substr(sizeof(uint64_t));
    Forge(batches, tag, index, value);
    records[1].payload.replace(sizeof(uint64_t), std::string::npos, batches);
    log = FileOf(records);
    return Server(MemoryFileSystem(disk)).report.at(0).cause;
  };
  EXPECT_THAT(cause_with("added", 1, uint32_t{4}),
              ::testing::HasSubstr("a vertex that is not there"));
  EXPECT_THAT(cause_with("removed", 3, uint32_t{1}),
              ::testing::HasSubstr("an edge that is not there"));
  EXPECT_THAT(cause_with("types", 0, EdgeType{9}), ::testing::HasSubstr("other values"));
  EXPECT_THAT(cause_with("gone", 0, uint32_t{0}), ::testing::HasSubstr("a vertex that has edges"));
}

TEST(ChangeLog, OpeningAnEarlierFormatGivesItALogWhateverStepAKillComesAt) {
  for (const char* const format : {"format-1-sets", "format-2", "format-3"}) {
    Disk fixture;
    const Path folder = Path(HOPWAVE_FIXTURES) / format;
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      if (!file.is_regular_file()) continue;
      std::ifstream bytes(file.path(), std::ios::binary);
      fixture["/state" / file.path().lexically_relative(folder)].assign(
          std::istreambuf_iterator(bytes), {});
    }
    MemoryFileSystem files(fixture);
    std::set<Disk> disks;
    files.before_step = [&, seed = uint64_t{0}]() mutable {
      for (const auto& disk :
           {files.AfterKill(), files.AfterPowerCut(), files.AfterPowerCut(++seed)})
        disks.insert(disk.contents());
    };
    Engine engine = OpenEngine("cpu");
    engine.catalog().Open("/state", files);
    EXPECT_NE(PathEndingIn(files.contents(), ".log"), "");
    for (const Disk& disk : disks) EXPECT_EQ(SummaryOn(MemoryFileSystem(disk)), Summary(engine));

    // A disk that is full from the start, that fills on the way, or that refuses one step.
    for (uint64_t tries = 0; tries < 16; ++tries) {
      MemoryFileSystem full(fixture);
      if (tries % 2 == 0) full.capacity = full.bytes_used() + 61 * tries;
      full.before_step = [tries, step = uint64_t{0}]() mutable {
        constexpr uint64_t kStepsToOpen = 5;  // Those of any directory, which may not fail.
        if (tries % 2 == 1 && step++ == kStepsToOpen + tries / 2)
          throw Error(ErrorCode::kResourceExhausted, "");
      };
      Engine cramped = OpenEngine("cpu");
      cramped.catalog().Open("/state", full);
      EXPECT_EQ(Summary(cramped), Summary(engine)) << format << ", try " << tries;
      EXPECT_EQ(SummaryOn(full.AfterPowerCut(tries)), Summary(engine));
    }
  }
}

TEST(ChangeLog, ABatchWritesWhatItChangesAndWritersThatWaitShareASync) {
  constexpr int kWriters = 8;
  Server server;
  server.engine.Load("g", Chain(20'000).ToEdgeList());
  const uint64_t written = server.files.bytes_written();
  {
    // The first writer's append waits until the others have set out.
    std::latch started(kWriters);
    server.files.before_step = [&] { started.wait(); };
    std::vector<std::jthread> writers(kWriters);
    for (int i = 0; std::jthread & writer : writers) {
      writer = std::jthread([&, id = std::to_string(i++)] {
        bool counted = false;
        server.engine.ChangeEdges("g", {ListOf({{id, "0"}})}, Stage::kActive, [&] {
          if (!std::exchange(counted, true)) started.count_down();
        });
      });
    }
  }
  server.files.before_step = [] {};
  const Disk disk = server.files.contents();
  EXPECT_LE(
      std::ranges::count(RecordsOf(disk.at(PathEndingIn(disk, ".log"))), "batches", &Record::tag),
      2);
  EXPECT_LT(server.files.bytes_written() - written, kWriters * 400);
  EXPECT_EQ(Server(server.files.AfterPowerCut()).report.at(0).graph->info().edges,
            19'999 + kWriters);
}

}  // namespace
}  // namespace hopwave::testing
