// Every allocation, launch and collective of a call goes wrong in turn, on three emulated GPUs.

#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <future>
#include <numeric>

#include "base/fail.h"
#include "engine/components/components.h"
#include "tests/emulator/emulator.h"
#include "tests/engine/loaded.h"
#include "tests/engine/setups.h"
#include "tests/engine/tensor_reference.h"
#include "tests/support/errors.h"

namespace hopwave::testing {

// The linker routes the calls of AllocateHost() here.
void* RealAllocateHost(size_t bytes) asm("__real__ZN7hopwave12AllocateHostEm");
void* FallibleAllocateHost(size_t bytes) asm("__wrap__ZN7hopwave12AllocateHostEm");

namespace {
std::atomic<int64_t> host_allocations_to_failure = 0;
}  // namespace

void* FallibleAllocateHost(size_t bytes) {
  if (--host_allocations_to_failure == 0) {
    Fail(ErrorCode::kResourceExhausted, "not enough host memory");
  }
  return RealAllocateHost(bytes);
}

namespace {

using ::testing::HasSubstr;

struct Failure {
  std::string name;
  void (*plan)(uint64_t nth);
  std::string cause;  // What the error must mention.
  bool fatal;
};

void PrintTo(const Failure& failure, std::ostream* out) { *out << failure.name; }

// A device tries once more without its spare blocks, so it takes two failures to refuse a call.
std::vector<Failure> Failures() {
  return {
      {"HostAllocation",
       [](uint64_t nth) { host_allocations_to_failure = static_cast<int64_t>(nth); }, "memory",
       false},
      {"DeviceAllocation", [](uint64_t nth) { emulator::FailAllocation(nth, 2); }, "memory", false},
      {"Launch", [](uint64_t nth) { emulator::FailLaunch(nth); }, "launch a kernel", true},
      {"Collective", emulator::FailCollective, "the link is down", true}};
}

// Returns whether the failure had come about.
bool Withdraw() {
  const bool pending = host_allocations_to_failure.exchange(0) > 0 || emulator::FailurePending();
  emulator::FailAllocation(0);
  emulator::FailLaunch(0);
  emulator::FailCollective(0);
  return !pending;
}

struct Memory {
  uint64_t host = HostBudget().used();
  uint64_t device = emulator::ReadCounters().live_device_bytes;
  uint64_t pinned = emulator::ReadCounters().live_pinned_bytes;

  bool operator==(const Memory&) const = default;
};

// An engine with a graph and features, whose searches take every kind of step.
struct Fixture {
  explicit Fixture(const std::string& devices, std::chrono::milliseconds stall_limit = kPatient)
      : engine(OpenEngine(devices, {.pull_factor = 2,
                                    .small_level_edges = 20,
                                    .max_lane_bytes = 0,
                                    .stall_limit = stall_limit,
                                    .small_query_edges = 1})),
        empty(engine.activity()),
        x(plain.vertices) {
    std::iota(x.begin(), x.end(), 1);
    const auto loaded = engine.Load("g", plain.ToEdgeList());
    graph.emplace(engine, plain,
                  PutFeatures(engine, *loaded, "x", MakeTensor(DType::kFloat64, x).view()));
  }

  void Search() { EXPECT_EQ(graph->FaultIn({{plain.edges.front().from}}), ""); }

  // A search allocates next to nothing, but the first from both ends makes a second workspace.
  void SearchBothWays() {
    Search();
    EXPECT_EQ(
        graph->FaultInReach({.items = {{{plain.edges.front().from}, {plain.edges.back().to}}}}),
        "");
  }

  void Aggregate() {
    EXPECT_EQ(
        NumbersOf(*hopwave::Aggregate(engine.catalog(), graph->graph(), {{"x"}}).aggregated.rows),
        AggregateOnce(ArcsOf(plain), x, 1, Reduce::kSum));
  }

  static constexpr std::chrono::minutes kPatient{1};

  const TestGraph plain = Generated("uniform:5");
  Engine engine;
  const Activity empty;
  std::optional<Loaded> graph;
  Numbers x;
};

class FailureTest : public ::testing::TestWithParam<Failure> {
 protected:
  ~FailureTest() override { emulator::RestoreDefaults(); }

  // Returns how many calls there were to fail.
  static uint64_t Sweep(const std::function<void(Fixture&)>& call,
                        const std::string& devices = "cuda:0,1,2", bool peer_access = true) {
    for (uint64_t nth = 1; !HasFailure(); ++nth) {
      SCOPED_TRACE(nth);
      const Memory before;
      emulator::SetPeerAccess(peer_access);
      if (!FailOnce(*std::make_unique<Fixture>(devices), call, nth)) return nth - 1;
      EXPECT_EQ(Memory(), before);
    }
    return 0;
  }

 private:
  static bool FailOnce(Fixture& fixture, const std::function<void(Fixture&)>& call, uint64_t nth) {
    std::optional<Error> error;
    GetParam().plan(nth);
    try {
      call(fixture);
    } catch (const Error& raised) {
      error = raised;
    }
    const bool happened = Withdraw();
    if (error) {
      EXPECT_THAT(error->what(), HasSubstr(GetParam().cause));
      EXPECT_EQ(error->code(),
                GetParam().fatal ? ErrorCode::kUnavailable : ErrorCode::kResourceExhausted)
          << error->what();
    }
    if (happened && GetParam().fatal) {
      EXPECT_TRUE(error.has_value());
      ExpectDead(fixture);
    } else {
      ExpectWell(fixture, call);
    }
    return happened;
  }

  static void ExpectDead(Fixture& fixture) {
    EXPECT_FALSE(fixture.engine.healthy());
    EXPECT_THAT(fixture.engine.failure(), HasSubstr(GetParam().cause));
    EXPECT_THAT([&] { fixture.Search(); }, Raises(ErrorCode::kUnavailable, "restarted"));
  }

  static void ExpectWell(Fixture& fixture, const std::function<void(Fixture&)>& call) {
    ASSERT_TRUE(fixture.engine.healthy()) << fixture.engine.failure();
    call(fixture);
    fixture.graph.reset();
    for (const auto& [name, graph] : fixture.engine.catalog().List(Stage::kActive)) {
      fixture.engine.catalog().Remove(name);
    }
    EXPECT_EQ(fixture.engine.activity().device_bytes, fixture.empty.device_bytes);
  }
};

// A load runs no kernel or collective, so the first search of its graph follows it.
TEST_P(FailureTest, ALoadFailsClearlyAndLeavesNothing) {
  const auto load = [](Fixture& fixture) {
    const TestGraph plain = Chain(3);
    EXPECT_EQ(Loaded(fixture.engine, plain).FaultIn({{1}}), "");
  };
  EXPECT_GE(Sweep(load), 3);
}

TEST_P(FailureTest, ASearchFailsClearlyAndLeavesNothing) {
  EXPECT_GE(Sweep(&Fixture::SearchBothWays), 3);
}

TEST_P(FailureTest, SoDoesOneWithoutPeerAccess) {
  EXPECT_GE(Sweep(&Fixture::SearchBothWays, "cuda:0,1,2", /*peer_access=*/false), 3);
}

TEST_P(FailureTest, SoDoesOneThatStaysOnALoneGpu) {
  EXPECT_GE(Sweep(&Fixture::SearchBothWays, "cuda:0"), GetParam().name == "Collective" ? 0 : 3);
}

TEST_P(FailureTest, AnAggregateFailsClearlyAndLeavesNothing) {
  EXPECT_GE(Sweep(&Fixture::Aggregate), 3);
}

TEST_P(FailureTest, ComponentsFailClearlyAndLeaveNothing) {
  const auto label = [](Fixture& fixture) {
    EXPECT_THAT(Components(fixture.graph->graph(), {.max_degree = 99}).sizes,
                ::testing::ElementsAre(fixture.plain.vertices));
  };
  EXPECT_GE(Sweep(label), 3);
}

TEST_P(FailureTest, RanksThatShareAGpuFailAsClearly) {
  if (GetParam().name == "Collective") {
    EXPECT_EQ(Sweep(&Fixture::Search, "cuda:0,0"), 0);  // They do without NCCL.
  } else {
    EXPECT_GE(Sweep(&Fixture::SearchBothWays, "cuda:0,0"), 2);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, FailureTest, ::testing::ValuesIn(Failures()),
                         ::testing::PrintToStringParamName());

// No rank learns from NCCL that another has stopped, whether they are threads or processes.
class LostRankTest : public ::testing::TestWithParam<std::string> {
 protected:
  ~LostRankTest() override {
    emulator::RestoreDefaults();
    EXPECT_EQ(Memory(), before_);
  }

 private:
  const Memory before_;
};

TEST_P(LostRankTest, AFrozenOneFailsTheRunningCallAndThoseThatWaitAndTheErrorSaysWhereRanksAre) {
  Fixture fixture(GetParam(), std::chrono::seconds(2));
  emulator::StallCollective(1);
  const auto stalled =
      Raises(ErrorCode::kUnavailable, "a step has stalled for 2 s; rank 0 has waited");
  const auto other =
      std::async(std::launch::async, [&] { EXPECT_THAT([&] { fixture.Aggregate(); }, stalled); });
  EXPECT_THAT([&] { fixture.Search(); }, stalled);
  other.wait();
  EXPECT_THAT(fixture.engine.failure(),
              ::testing::ContainsRegex("s for collective [0-9]+, an [a-z-]+ of [0-9]+ bytes"));
}

// With a limit of an hour, only the news of the death can end the call.
TEST_P(LostRankTest, ADeadOneFailsTheCallWithoutWaitingOutTheLimit) {
  for (uint64_t nth = 1; nth <= 3; ++nth) {
    Fixture fixture(GetParam(), std::chrono::hours(1));
    emulator::FailCollective(nth);
    EXPECT_THAT([&] { fixture.Search(); }, Raises(ErrorCode::kUnavailable, "devices have failed"));
  }
}

INSTANTIATE_TEST_SUITE_P(On, LostRankTest, ::testing::Values("cuda:0,1,2", "3xcuda"),
                         [](const auto& test) { return AsTestName(test.param); });

TEST(StallTest, ALaunchOfPairsThatPassesTheLimitFailsItsCaller) {
  Engine engine = OpenEngine("cuda:0", {.stall_limit = std::chrono::milliseconds(500)});
  Loaded chain(engine, Chain(1000));
  // Its four thousand levels take the emulator seconds.
  EXPECT_THAT([&] { chain.Reach({.items = std::vector<Item>(8, {{0}, {999}}), .paths = false}); },
              Raises(ErrorCode::kUnavailable, "rank 0 has waited"));
}

TEST(SetUpTest, ARankThatNeverJoinsFailsTheOthersAtTheLimitAndLeavesNothing) {
  const Memory before;
  emulator::StallSetUp(2);
  const RankOptions options{.devices = "cuda:0,1,2", .set_up_limit = std::chrono::milliseconds(50)};
  EXPECT_THAT([&] { OpenRanks(options); },
              Raises(ErrorCode::kUnavailable, "waited 0.05 s for NCCL to connect"));
  EXPECT_EQ(Memory(), before);
  EXPECT_EQ(OpenRanks({.devices = options.devices}).ranks.size(), 3);
}

}  // namespace
}  // namespace hopwave::testing
