// What only emulated GPUs can show: the calls that reach CUDA and NCCL, and their failures.

#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "engine/runtime/result_memory.h"
#include "tests/emulator/emulator.h"
#include "tests/engine/growth.h"
#include "tests/engine/loaded.h"
#include "tests/engine/nccl_rank.h"
#include "tests/engine/setups.h"
#include "tests/engine/tensor_reference.h"
#include "tests/support/errors.h"

namespace {
bool max_in_place_of_sum = false;
}  // namespace

// The linker routes the product's calls here, so that a test can plant the classic fault.
extern "C" decltype(ncclAllReduce) __real_ncclAllReduce;
extern "C" ncclResult_t __wrap_ncclAllReduce(const void* from, void* to, size_t count,
                                             ncclDataType_t type, ncclRedOp_t op, ncclComm_t comm,
                                             cudaStream_t stream) {
  return __real_ncclAllReduce(from, to, count, type, max_in_place_of_sum ? ncclMax : op, comm,
                              stream);
}

namespace hopwave::testing {

// "cuda" is all eight. Ranks that share a GPU merge without NCCL.
std::vector<std::string> DevicesUnderTest() {
  std::vector<std::string> chosen = ChosenDevices("");
  std::erase_if(
      chosen, [](const std::string& devices) { return devices.find("cuda") == std::string::npos; });
  if (!chosen.empty()) return chosen;
  return {"cuda:0", "cuda:0+wide", "cuda:0,1", "cuda:5,1,3", "cuda", "cuda:0,1,0", "3xcuda"};
}

namespace {

// What a device may keep of the memory that was freed on it.
size_t SpareBytes(size_t device_bytes) { return device_bytes / 32; }

class EmulatedTest : public ::testing::Test {
 protected:
  ~EmulatedTest() override {
    emulator::RestoreDefaults();
    max_in_place_of_sum = false;
  }
};

TEST_F(EmulatedTest, AutoTakesEveryGpuOrElseSaysWhyNot) {
  emulator::SetDeviceCount(3);
  EXPECT_EQ(OpenRanks({}).ranks.size(), 3);
  EXPECT_THAT([] { OpenRanks({.devices = "cuda:1,3"}); },
              Raises(ErrorCode::kFailedPrecondition, "no GPU 3"));
  emulator::SetDeviceCount(0);
  const OpenedRanks opened = OpenRanks({});
  EXPECT_EQ(opened.ranks.front().device->info().backend, "cpu");
  EXPECT_THAT(opened.reason, ::testing::HasSubstr("because"));
}

TEST_F(EmulatedTest, WarmTensorCallsAllocateNothingOnADevice) {
  Engine engine = OpenEngine("cuda:0,1");
  auto graph = engine.Load("g", Chain(100).ToEdgeList());
  const Tensor x = MakeTensor(DType::kFloat32, Numbers(400, 1), {{100, 4}});
  const Tensor index = MakeTensor(DType::kInt64, Numbers(100, 5));
  graph = PutFeatures(engine, *graph, "x", x.view());
  const auto allocations = [&] {
    const uint64_t before = emulator::ReadCounters().device_allocations;
    hopwave::Aggregate(engine.catalog(), *graph, {{"x"}});
    Compute(engine.shared_scheduler(), Resolve(ScatterAddQuery{x.view(), index.view()}));
    return emulator::ReadCounters().device_allocations - before;
  };
  EXPECT_GT(allocations(), 0);
  EXPECT_EQ(allocations(), 0);
}

TEST_F(EmulatedTest, MemoryThatWasKeptGivesWayToWhatNeedsIt) {
  constexpr size_t kDeviceBytes = 1 << 20;
  emulator::SetDeviceBytes(kDeviceBytes);
  const std::vector<Rank> ranks = OpenRanks({.devices = "cuda:0"}).ranks;
  Device& device = *ranks.front().device;
  const size_t free = kDeviceBytes - emulator::ReadCounters().live_device_bytes;
  const auto keep = [&] {
    device.Allocate(SpareBytes(kDeviceBytes), Placement::kDevice);
    EXPECT_GT(emulator::ReadCounters().live_device_bytes, kDeviceBytes - free);
  };
  keep();
  EXPECT_NO_THROW(device.Require(free));
  keep();
  EXPECT_NE(device.Allocate(free, Placement::kDevice), nullptr);
}

TEST_F(EmulatedTest, EachMergeUsesItsOwnCollectivesAndOneWaitALevel) {
  constexpr uint64_t kRanks = 3;
  emulator::SetPeerAccess(false);
  for (const auto& [name, tuning] : Modes()) {
    SCOPED_TRACE(name);
    const WarmSearch search("cuda:0,1,2", tuning, Chain(20));
    const uint64_t rank_levels = kRanks * search.levels();
    const bool all_reduce = tuning.allreduce_only || name == "PushLanes";
    const bool all_to_all = !all_reduce && name != "PullGather";
    EXPECT_EQ(search[&Counters::all_reduces], all_reduce ? rank_levels : 0);
    EXPECT_EQ(search[&Counters::sends], all_to_all ? rank_levels * kRanks : 0);
    // The seed and the export wait too.
    EXPECT_LE(search[&Counters::host_waits], rank_levels + 2 * kRanks);
  }
}

TEST_F(EmulatedTest, ALevelThatOverflowsItsPacketsIsMergedAsABitset) {
  emulator::SetPeerAccess(false);
  const WarmSearch search("cuda:0,1", {.max_packet_capacity = 2, .forced_step = Step::kSparsePush},
                          Star(100));
  EXPECT_EQ(search[&Counters::all_reduces], 2);
}

TEST_F(EmulatedTest, SparseLevelsTouchTheSameMemoryInALargerGraph) {
  if (!emulator::HasRaceHooks()) GTEST_SKIP() << "this build does not count accesses";
  for (const char* devices : {"cuda:0", "cuda:0,1"}) {
    const auto accesses = [&](uint32_t vertices, const Tuning& tuning) {
      return WarmSearch(devices, tuning, Chain(4, vertices))[&Counters::global_accesses];
    };
    EXPECT_LE(accesses(1 << 20, {}), accesses(1 << 16, {}) * 11 / 10);
    const Tuning dense{.forced_step = Step::kDensePush};
    EXPECT_GT(accesses(1 << 16, dense), accesses(1 << 14, dense) * 2);
  }
}

TEST_F(EmulatedTest, MaxInPlaceOfOrIsCaughtByAPushOnSeveralRanks) {
  max_in_place_of_sum = true;
  const auto fault_on = [](const char* devices) {
    Engine engine = OpenEngine(devices, {.allreduce_only = true, .forced_step = Step::kDensePush});
    return Loaded(engine, Generated("uniform:9"))
        .FaultIn({.sources = {0}, .output = BfsOutput::kLevelSizes, .max_depth = 3});
  };
  EXPECT_EQ(fault_on("cuda:0"), "");
  EXPECT_THAT(fault_on("cuda:0,1"), ::testing::StartsWith("levels"));
}

TEST_F(EmulatedTest, AGraphThatDoesNotFitIsRefusedWithTheNumbersAndLeavesNothing) {
  constexpr size_t kDeviceBytes = 1 << 20;
  emulator::SetDeviceBytes(kDeviceBytes);
  Engine engine = OpenEngine("cuda:0,1");
  const uint64_t before = emulator::ReadCounters().live_device_bytes;
  // The whole shard is refused before any of it is allocated. The next fits, but not its search.
  EXPECT_THAT([&] { Loaded(engine, Chain(100'000)); },
              Raises(ErrorCode::kResourceExhausted, "1.7 MiB more is needed"));
  EXPECT_THAT([&] { Loaded(engine, Chain(40'000)); },
              Raises(ErrorCode::kResourceExhausted, "is free"));
  EXPECT_LE(emulator::ReadCounters().live_device_bytes, before + 2 * SpareBytes(kDeviceBytes));
  EXPECT_EQ(Loaded(engine, Chain(5)).FaultIn({{0}}), "");
}

TEST_F(EmulatedTest, ABatchWithNoRoomToSharePassesRunsItsSearchesOneByOne) {
  emulator::SetDeviceBytes(4 << 20);
  Engine engine = OpenEngine("cuda:0", {.forced_sharing = true});
  Loaded chain(engine, Chain(4, 10'000));
  emulator::SetDeviceBytes(emulator::ReadCounters().live_device_bytes + 100'000);
  const Query query{.sources = {0, 2}, .output = BfsOutput::kDistances};
  EXPECT_EQ(chain.FaultInBatch(query), "");
  EXPECT_EQ(chain.batch_work().at(0).shared_by, 0);
  emulator::RestoreDefaults();
  EXPECT_EQ(chain.FaultInBatch(query), "");
  EXPECT_EQ(chain.batch_work().at(0).shared_by, 2);
}

TEST_F(EmulatedTest, ActivityCountsWhatReachesNcclAndTheDevices) {
  Engine engine = OpenEngine("cuda:0,1", {.allreduce_only = true, .forced_step = Step::kPull});
  const Activity empty = engine.activity();
  {
    Loaded chain(engine, Chain(5));
    const Counters before = emulator::ReadCounters();
    chain.Bfs({{0}});
    const Counters after = emulator::ReadCounters();
    const Activity activity = engine.activity();
    EXPECT_EQ(activity.edges, 4);
    EXPECT_EQ(activity.collectives - empty.collectives,
              after.all_reduces - before.all_reduces + after.all_gathers - before.all_gathers);
    const uint64_t bitset_bytes = chain.graph().ownership().words() * sizeof(Word);
    EXPECT_GE(activity.merge_bytes - empty.merge_bytes, bitset_bytes * 2 * 4);
    EXPECT_GT(activity.device_bytes.at(1), chain.graph().info().shards.at(1).bytes);
    EXPECT_LE(activity.device_bytes.at(0) + activity.device_bytes.at(1), after.live_device_bytes);
  }
  engine.catalog().Remove("test");
  EXPECT_EQ(engine.activity().device_bytes, empty.device_bytes);
}

TEST_F(EmulatedTest, AResultInMemoryThatWasPinnedInPlaceLeavesSliceBySlice) {
  constexpr int64_t kRows = 3000;
  Engine engine = OpenEngine("cuda:0,1", {.values_per_job = 1 << 14});
  Numbers rows(kRows);
  std::iota(rows.rbegin(), rows.rend(), 0);
  const Tensor src = MakeTensor(DType::kFloat32, rows, {{kRows, 1}});
  const Tensor index = MakeTensor(DType::kInt64, rows);
  const Counters before = emulator::ReadCounters();
  std::shared_ptr<void> pin;
  const Transport pinned{.room = [&](size_t bytes) {
    Array<std::byte> result(bytes);
    if (bytes > 0) pin = PinInPlace(engine.shared_scheduler(), result);
    return result;
  }};
  const TensorResult result =
      Compute(engine.shared_scheduler(), Resolve(ScatterAddQuery{src.view(), index.view()}),
              NeverStop, pinned);
  EXPECT_TRUE(NumbersOf(result.out.view()) == Numbers(rows.rbegin(), rows.rend()));
  EXPECT_GT(emulator::ReadCounters().launches, before.launches + 20);
  EXPECT_EQ(emulator::ReadCounters().live_pinned_bytes, before.live_pinned_bytes + 4 * kRows);
  pin.reset();
  EXPECT_EQ(emulator::ReadCounters().live_pinned_bytes, before.live_pinned_bytes);
}

TEST_F(EmulatedTest, ASortedIndexSkipsTheSort) {
  Engine engine = OpenEngine("cuda:0");
  const auto launches = [&](const Numbers& index) {
    const uint64_t before = emulator::ReadCounters().launches;
    Compute(engine.shared_scheduler(),
            Resolve(ScatterQuery{MakeTensor(DType::kFloat32, {1, 2, 3}).view(),
                                 MakeTensor(DType::kInt64, index).view()}));
    return emulator::ReadCounters().launches - before;
  };
  EXPECT_EQ(launches({0, 0, 1}), 2);
  EXPECT_EQ(launches({0, 1, 0}), 4);
}

TEST_F(EmulatedTest, TensorsThatDoNotFitAreRefusedAndLeaveNothing) {
  constexpr size_t kDeviceBytes = 6 << 20;
  emulator::SetDeviceBytes(kDeviceBytes);
  Engine engine = OpenEngine("cuda:0,1");
  auto graph = engine.Load("g", Chain(1000).ToEdgeList());
  const Tensor x = MakeTensor(DType::kFloat32, Numbers(200'000, 1), {{1000, 200}});
  graph = PutFeatures(engine, *graph, "x", x.view());
  hopwave::Aggregate(engine.catalog(), *graph, {{"x"}});
  const Counters before = emulator::ReadCounters();
  emulator::SetDeviceBytes(before.live_device_bytes / 2 + 200'000);

  const auto refused = Raises(ErrorCode::kResourceExhausted, "is free");
  const Tensor index = MakeTensor(DType::kInt64, Numbers(1000, 5));
  EXPECT_THAT(
      [&] { Compute(engine.shared_scheduler(), Resolve(ScatterAddQuery{x.view(), index.view()})); },
      refused);
  EXPECT_THAT([&] { hopwave::Aggregate(engine.catalog(), *graph, {{"x"}}); }, refused);
  EXPECT_LE(emulator::ReadCounters().live_device_bytes,
            before.live_device_bytes + 2 * SpareBytes(kDeviceBytes));
  emulator::RestoreDefaults();
  EXPECT_EQ(
      NumbersOf(*hopwave::Aggregate(engine.catalog(), *graph, {{"x"}}).aggregated.rows).back(), 1);
}

TEST_F(EmulatedTest, RanksThatShareOnlyNcclAgreeWithTheReference) {
  ncclUniqueId id;
  ASSERT_EQ(ncclGetUniqueId(&id), ncclSuccess);
  std::vector<std::jthread> ranks;
  ranks.reserve(3);
  for (uint32_t rank = 0; rank < 3; ++rank) {
    ranks.emplace_back(
        [=] { EXPECT_EQ(FaultInNcclRank(id, rank, 3, static_cast<int>(rank)), ""); });
  }
}

}  // namespace
}  // namespace hopwave::testing
