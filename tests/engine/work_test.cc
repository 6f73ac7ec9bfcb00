// How much work CPU ranks do: counted, never timed.

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "engine/scatter/rank_scatter.h"
#include "tests/engine/loaded.h"
#include "tests/engine/setups.h"

namespace {

std::atomic<uint64_t> allocations = 0;

void* CountedAllocate(size_t bytes, std::align_val_t alignment = std::align_val_t{16}) {
  ++allocations;
  const auto align = static_cast<size_t>(alignment);
  return std::aligned_alloc(align, hopwave::RoundUp(bytes + 1, align));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* operator new(size_t bytes) { return CountedAllocate(bytes); }
void* operator new(size_t bytes, const std::nothrow_t&) noexcept { return CountedAllocate(bytes); }
void* operator new(size_t bytes, std::align_val_t align) { return CountedAllocate(bytes, align); }
void* operator new(size_t bytes, std::align_val_t align, const std::nothrow_t&) noexcept {
  return CountedAllocate(bytes, align);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
void operator delete(void* block, size_t, std::align_val_t) noexcept { std::free(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace hopwave::testing {
namespace {

TEST(Work, AWarmSearchAllocatesNothing) {
  const TestGraph plain = Generated("kronecker:12");
  const Query query{{1}};
  for (const char* devices : {"cpu", "cpu:3"}) {
    for (const Mode& mode : Modes()) {
      Engine engine = OpenEngine(devices, mode.tuning);
      Loaded graph(engine, plain);
      const uint64_t cold = allocations;
      graph.Bfs(query);
      const uint64_t warm = allocations;
      graph.Bfs(query);
      EXPECT_EQ(allocations - warm, 0) << devices << " " << mode.name;
      EXPECT_GT(warm - cold, 0);
    }
  }
}

TEST(Work, AWarmNeighbourhoodOnTheHostAllocatesNothing) {
  Engine engine = OpenEngine("cpu:3", {.small_query_edges = kSmallQueryEdges});
  Loaded graph(engine, Generated("uniform:12"));
  const Query query{.sources = {1}, .max_depth = 2, .rules = {.avoid = {2, 3}, .max_degree = 40}};
  graph.Bfs(query);
  const uint64_t warm = allocations;
  EXPECT_TRUE(graph.Bfs(query).work.on_host);
  EXPECT_EQ(allocations - warm, 0);
}

TEST(Work, CpuRanksTakeACollectiveForARunOfSmallLevelsAndNotForEach) {
  Engine engine = OpenEngine("cpu:4", {.turn = std::chrono::hours(1)});
  Loaded road(engine, Generated("road:300"));
  const uint64_t before = engine.activity().collectives;
  EXPECT_EQ(road.FaultIn({{1, 2, 3}}), "");
  EXPECT_EQ(engine.activity().collectives - before, 4);  // One, on each rank.
}

TEST(Work, APathOfMoreLevelsThanARunLogsIsWhole) {
  for (const char* devices : {"cpu", "cpu:2"}) {
    Engine engine = OpenEngine(devices, {.turn = std::chrono::hours(1)});
    EXPECT_EQ(Loaded(engine, Chain(300'000)).FaultIn({{0}}), "");
  }
}

TEST(Work, AnOwnerIsFoundWithoutDividingAtEveryBoundary) {
  for (const uint32_t ranks : {1, 2, 3, 7, 255, 256}) {
    for (const uint32_t vertices : {1U, 1'000'003U, static_cast<uint32_t>(kMaxVertices)}) {
      const Ownership ownership(vertices, ranks);
      const OwnerFinder owners(ownership.rows());
      for (uint32_t rank = 0; rank < ranks; ++rank) {
        EXPECT_EQ(owners.RankOf(ownership.BaseOf(rank)), rank);
        EXPECT_EQ(owners.RankOf(ownership.BaseOf(rank) + ownership.rows() - 1), rank);
      }
    }
  }
}

TEST(Work, EachOfFourShardsHoldsAtMost30PercentOfAKroneckerGraph) {
  Engine engine = OpenEngine("cpu:4");
  TestGraph plain = Generated("kronecker:14");
  for (const bool undirected : {true, false}) {
    plain.undirected = undirected;
    const GraphInfo info = engine.Load("g", plain.ToEdgeList())->info();
    ASSERT_EQ(info.shards.size(), 4);
    for (const ShardInfo& shard : info.shards) EXPECT_LE(shard.arcs, info.arcs * 30 / 100);
  }
}

TEST(Work, DegreesThatRepeatWithTheRankCountAreStillBalanced) {
  TestGraph plain{.vertices = 8000};
  for (uint32_t vertex = 0; vertex < plain.vertices; vertex += 4)
    plain.edges.push_back({vertex, vertex});
  Engine engine = OpenEngine("cpu:4");
  const GraphInfo info = engine.Load("g", plain.ToEdgeList())->info();
  for (const ShardInfo& shard : info.shards) EXPECT_LE(shard.arcs, info.arcs * 30 / 100);
}

TEST(Work, AKroneckerGraphPullsAndARoadNetworkNeverDoes) {
  Engine engine = OpenEngine("cpu");
  EXPECT_GT(Loaded(engine, Generated("kronecker:14")).Bfs({{1, 2, 3}}).work.pull_levels, 0);
  const SearchWork road = Loaded(engine, Generated("road:300")).Bfs({{1, 2, 3}}).work;
  EXPECT_GT(road.push_levels, 300);
  EXPECT_EQ(road.pull_levels, 0);
}

// A CPU device that can tell how many pages of what it allocated have been read or written.
class PagedDevice final : public Device {
 public:
  explicit PagedDevice(std::unique_ptr<Device> inner) : inner_(std::move(inner)) {}

  std::shared_ptr<void> Allocate(size_t bytes, Placement /*placement*/) override {
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(block, bytes, MADV_NOHUGEPAGE);
    blocks_.push_back({block, bytes});
    return {block, [bytes](void* freed) { munmap(freed, bytes); }};
  }

  // This also zeroes them, which is how a new workspace starts.
  void ForgetPages() {
    for (const auto [block, bytes] : blocks_) madvise(block, bytes, MADV_DONTNEED);
  }

  size_t TouchedBytes() const {
    const auto page = static_cast<size_t>(getpagesize());
    size_t touched = 0;
    for (const auto [block, bytes] : blocks_) {
      std::vector<unsigned char> present(CeilDiv(bytes, page));
      mincore(block, bytes, present.data());
      touched += page * std::ranges::count_if(present, [](int flags) { return (flags & 1) != 0; });
    }
    return touched;
  }

  const DeviceInfo& info() const override { return inner_->info(); }
  bool shares_host_memory() const override { return true; }
  uint64_t bytes_in_use() const override { return inner_->bytes_in_use(); }
  void Bind() override {}
  void Require(size_t bytes) override { inner_->Require(bytes); }
  void Copy(void* to, const void* from, size_t bytes) override { inner_->Copy(to, from, bytes); }
  void Fill(void* to, uint8_t value, size_t bytes) override { inner_->Fill(to, value, bytes); }
  void Wait() override {}
  const cpu::Threads* cpu_threads() const override { return inner_->cpu_threads(); }

 private:
  struct Block {
    void* start;
    size_t bytes;
  };

  std::unique_ptr<Device> inner_;
  std::vector<Block> blocks_;
};

constexpr uint32_t kManyVertices = 1 << 22;

// The bytes of rank 0's workspace that two searches of a short chain touch, the reset between them
// included.
size_t BytesTouched(const char* devices, const Tuning& tuning) {
  std::vector<Rank> ranks = OpenRanks({.devices = devices}).ranks;
  auto paged = std::make_unique<PagedDevice>(std::move(ranks.front().device));
  PagedDevice& device = *paged;
  ranks.front().device = std::move(paged);
  Engine engine(std::move(ranks), tuning);
  Loaded chain(engine, Chain(20, kManyVertices));
  device.ForgetPages();
  EXPECT_EQ(chain.Bfs({{0}}).level_sizes.size(), 20);
  EXPECT_EQ(chain.Bfs({{5}}).level_sizes.size(), 15);
  return device.TouchedBytes();
}

TEST(Work, RowsPastFourBillionElementsAreFound) {
  constexpr uint64_t kStep = uint64_t{1} << 31;
  constexpr size_t kBytes = 3 * kStep * sizeof(float);
  // Only the pages that are touched take memory.
  void* const block = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(block, MAP_FAILED);
  for (int item = 0; item < 3; ++item)
    static_cast<float*>(block)[item * kStep] = static_cast<float>(1 << item);
  const std::vector<uint32_t> keys = {1, 0, 1};
  std::vector<float> sums(2);
  Engine engine = OpenEngine("cpu");
  CallTimer timer(engine.scheduler());
  const Held<RankScatter> own(engine.shared_scheduler());
  SendInput(own, Input::kKeys, std::span(keys), NeverStop);
  SendInput(own, Input::kValues, std::span(static_cast<const std::byte*>(block), kBytes),
            NeverStop);
  const RowScatter scatter{.dtype = DType::kFloat32, .rows = 2, .width = 1, .keys = 3};
  engine.scheduler().Run(GroupKeys{own.handle(), scatter, timer.kernels()});
  const ScatterEnds ends{.value_step = kStep, .values = reinterpret_cast<std::byte*>(sums.data())};
  engine.scheduler().Run(ReduceGroups{own.handle(), ends, timer.kernels()});
  EXPECT_EQ(sums, std::vector<float>({2, 5}));
  munmap(block, kBytes);
}

TEST(Work, SparseLevelsMakeNoPassOverABitset) {
  constexpr size_t kBitsetBytes = kManyVertices / 8;
  EXPECT_LT(BytesTouched("cpu", {}), kBitsetBytes / 6);
  EXPECT_LT(BytesTouched("cpu:3", {}), kBitsetBytes / 6);
  EXPECT_GT(BytesTouched("cpu", {.forced_step = Step::kDensePush}), kBitsetBytes);
}

}  // namespace
}  // namespace hopwave::testing
