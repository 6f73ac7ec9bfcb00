// Correct kernels give the right answers, and their faulty twins are caught.

#include <algorithm>

#include "tests/emulator/tests/fixture.h"

namespace hopwave::emulator {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr Shape kResidentGrid = {.blocks = 4, .cooperative = true};

template <typename Function>
Words Tabulate(size_t count, Function function) {
  Words words = Iota(count);
  std::ranges::transform(words, words.begin(), function);
  return words;
}

using Kernels = EmulatorTest;

TEST_F(Kernels, EveryThreadRunsOnce) {
  EXPECT_THAT(gpu.Run(Increment, {.blocks = 9, .threads = 100}, Words(900, 0), 900), Each(1));
}

TEST_F(Kernels, TheSeedFixesTheOrderOfThreadsAndBlocks) {
  const auto order = [&](uint64_t seed) {
    SetSeed(seed);
    return gpu.Run(RecordOrder, {.blocks = 8}, Words(1 + 8 * kThreads, 0));
  };
  const Words first = order(1);
  const Words second = order(2);
  EXPECT_EQ(order(1), first);
  const auto place_in_block = [](const Words& words) {
    return Tabulate(kThreads, [&](uint64_t i) { return words[1 + i] % kThreads; });
  };
  const auto place_of_block = [](const Words& words) {
    return Tabulate(8, [&](uint64_t i) { return words[1 + i * kThreads] / kThreads; });
  };
  EXPECT_NE(place_in_block(first), place_in_block(second));
  EXPECT_NE(place_of_block(first), place_of_block(second));
}

TEST_F(Kernels, EachBlockFindsGarbageInSharedMemory) {
  EXPECT_THAT(gpu.Run(ReadFreshSharedMemory, {.blocks = 2}, Words(512, 0)), Each(kGarbageWord));
}

TEST_F(Kernels, BarriersLetABlockReuseSharedMemory) {
  EXPECT_EQ(gpu.Run(ReverseTiles, {.blocks = 3}, Iota(6 * kThreads), 0),
            Tabulate(6 * kThreads, [](uint64_t i) { return i ^ (kThreads - 1); }));
}

TEST_F(Kernels, BarriersCountAndOrTheVotesOfTheirOwnBlock) {
  Words votes(2 * kThreads, 0);
  votes[3] = votes[100] = votes[255] = 1;
  EXPECT_EQ(gpu.Run(CountInBlock, {.blocks = 2}, votes),
            Tabulate(votes.size(), [](uint64_t i) { return i < kThreads ? 3 : 0; }));
  EXPECT_EQ(gpu.Run(AnyInBlock, {.blocks = 2}, votes),
            Tabulate(votes.size(), [](uint64_t i) { return i < kThreads; }));
}

TEST_F(Kernels, AVoteStaysInItsWarp) {
  Words votes(kThreads, 0);
  votes[70] = 1;
  EXPECT_EQ(gpu.Run(AnyInWarp, {}, votes),
            Tabulate(kThreads, [](uint64_t i) { return i / 32 == 2; }));
}

TEST_F(Kernels, ABallotNeedsOnlyTheLanesOfItsMask) {
  EXPECT_EQ(gpu.Run(BallotOfSomeLanes, {}, Words(kThreads, 0), kCorrect),
            Tabulate(kThreads, [](uint64_t i) { return i % 32 < 20 ? 0xAAAAA : 0; }));
}

TEST_F(Kernels, AShuffleTakesItsSourceLaneModuloTheWarp) {
  EXPECT_EQ(gpu.Run(Broadcast, {}, Iota(kThreads), 32 + 5),
            Tabulate(kThreads, [](uint64_t i) { return i / 32 * 32 + 5; }));
}

TEST_F(Kernels, ShufflingUpCarriesAllSixtyFourBits) {
  constexpr uint64_t kValue = (uint64_t{1} << 40) + 1;
  EXPECT_EQ(gpu.Run(SumWarpPrefixes, {}, Words(kThreads, kValue)),
            Tabulate(kThreads, [](uint64_t i) { return (i % 32 + 1) * kValue; }));
}

TEST_F(Kernels, BitIntrinsicsCountFromOneAndKeepTheirWidths) {
  constexpr uint64_t kHigh = uint64_t{3} << 40;
  EXPECT_THAT(gpu.Run(Arithmetic, {.threads = 1}, Words(7), kHigh),
              ElementsAre(0, 41, 0, 2, 7, kHigh, 32));
  EXPECT_THAT(gpu.Run(Arithmetic, {.threads = 1}, Words(7), 6), ElementsAre(2, 2, 2, 2, 6, 7, 29));
}

TEST_F(Kernels, AWarpBarrierOrdersTheLanesOfItsMask) {
  EXPECT_EQ(gpu.Run(ReverseWarps, {}, Iota(kThreads), kCorrect),
            Tabulate(kThreads, [](uint64_t i) { return i ^ 31; }));
  EXPECT_EQ(gpu.Run(SwapInHalfWarps, {}, Iota(kThreads), 8),
            Tabulate(kThreads, [](uint64_t i) { return i ^ 8; }));
}

TEST_F(Kernels, AGridBarrierOrdersAllTheBlocks) {
  EXPECT_EQ(gpu.Run(RotateBlocks, kResidentGrid, Iota(4 * kThreads), kCorrect),
            Tabulate(4 * kThreads, [](uint64_t i) { return (i + 3 * kThreads) % (4 * kThreads); }));
}

TEST_F(Kernels, AtomicsMayShareAWord) {
  EXPECT_THAT(gpu.Run(SetBits, {.blocks = 64}, {0}, kCorrect), ElementsAre(~uint64_t{0}));
  EXPECT_THAT(gpu.Run(ReadWhileStored, {}, {0, 9}, kCorrect), ElementsAre(1, testing::Le(1)));
}

TEST_F(Kernels, ThreadsMayWriteNeighbouringBytes) {
  EXPECT_THAT(gpu.Run(WriteBytes, {.threads = 8}, {0}, 1), ElementsAre(0x0706050403020100));
}

TEST_F(Kernels, PinnedMemoryIsWithinReach) {
  uint64_t* pinned = gpu.AllocatePinned(1);
  *pinned = 4;
  gpu.RunOn(Increment, {}, pinned, 1);
  EXPECT_EQ(*pinned, 5);
}

using Deadlocks = EmulatorTest;

TEST_F(Deadlocks, AFullMaskBallotUnderDivergenceIsReportedWithItsLine) {
  EXPECT_DEATH(
      gpu.Run(BallotOfSomeLanes, {}, Words(kThreads), kFaulty),
      "160 threads of block 0 wait in a warp vote at .*kernels.cu:[0-9]+ with mask 0xf{8}");
}

TEST_F(Deadlocks, BarriersOnDifferentLinesDoNotMeet) {
  EXPECT_DEATH(gpu.Run(SplitBarrier, {}, Words(kThreads)),
               "deadlock.*128 threads .* __syncthreads.*128 threads .* __syncthreads");
}

TEST_F(Deadlocks, ABlockThatReturnsStrandsTheGrid) {
  EXPECT_DEATH(gpu.Run(LeaveBeforeGridBarrier, kResidentGrid, {0}),
               "block 0 have returned.*block 1 wait in the grid barrier");
}

TEST_F(Deadlocks, AGridBarrierNeedsACooperativeLaunch) {
  EXPECT_DEATH(gpu.Run(RotateBlocks, {.blocks = 4}, Iota(4 * kThreads), kCorrect),
               "needs a cooperative launch");
}

class Bounds : public EmulatorTest {
 protected:
  void SetUp() override {
    if (!kAsan && !HasRaceHooks()) GTEST_SKIP() << "kernels are not instrumented in this build";
  }
};

TEST_F(Bounds, AWriteJustPastABlockIsCaught) {
  EXPECT_DEATH(gpu.Run(Increment, {}, Words(100), 101), "use-after-poison|not allocated");
  EXPECT_DEATH(gpu.Run(WriteBytes, {.blocks = 2}, Words(32), 1), "use-after-poison|not allocated");
}

TEST_F(Bounds, UseOfAFreedBlockIsCaught) {
  gpu.Allocate(1);
  uint64_t* freed = nullptr;
  EXPECT_CUDA(cudaMalloc(&freed, sizeof(uint64_t)));
  EXPECT_CUDA(cudaFree(freed));
  EXPECT_DEATH(gpu.RunOn(Increment, {}, freed, 1), "use-after-poison|not allocated");
}

TEST_F(Bounds, UseOfMoreSharedMemoryThanWasAskedForIsCaught) {
  EXPECT_DEATH(gpu.Run(ReverseTiles, {.shared_bytes = kTileBytes - 8}, Iota(2 * kThreads), 0),
               "use-after-poison|past the launch's shared memory");
}

class RaceHooks : public EmulatorTest {
 protected:
  void SetUp() override {
    if (!HasRaceHooks()) GTEST_SKIP() << "only builds with no sanitizer have the race hooks";
  }
};

TEST_F(RaceHooks, CatchAMissingBarrierBeforeARead) {
  EXPECT_DEATH(gpu.Run(ReverseTiles, {}, Iota(2 * kThreads), 1), "race in shared memory");
}

TEST_F(RaceHooks, CatchAMissingBarrierBeforeTheNextTile) {
  EXPECT_DEATH(gpu.Run(ReverseTiles, {}, Iota(2 * kThreads), 2), "race in shared memory");
}

TEST_F(RaceHooks, CatchABitSetWithoutAnAtomicAndNameTheLine) {
  EXPECT_DEATH(gpu.Run(SetBits, {.blocks = 2}, {0}, kFaulty),
               "race in global memory.*SetBits.*kernels.cu:[0-9]+");
}

TEST_F(RaceHooks, CatchAPlainReadOfAnAtomicStore) {
  EXPECT_DEATH(gpu.Run(ReadWhileStored, {}, {0, 0}, kFaulty), "race in global memory");
}

TEST_F(RaceHooks, CatchTwoStoresOfOneValueToOneByte) {
  EXPECT_DEATH(gpu.Run(WriteBytes, {.threads = 2}, {0}, 2), "race in global memory");
}

TEST_F(RaceHooks, CatchABallotUsedAsABarrier) {
  EXPECT_DEATH(gpu.Run(ReverseWarps, {}, Iota(kThreads), kFaulty), "race in global memory");
}

TEST_F(RaceHooks, CatchAWarpBarrierWhoseMaskIsTooNarrow) {
  EXPECT_DEATH(gpu.Run(SwapInHalfWarps, {}, Iota(kThreads), 16), "race in global memory");
}

TEST_F(RaceHooks, CatchABlockBarrierUsedAsAGridBarrier) {
  EXPECT_DEATH(gpu.Run(RotateBlocks, kResidentGrid, Iota(4 * kThreads), kFaulty),
               "race in global memory");
}

TEST_F(RaceHooks, CatchAPointerToPageableMemory) {
  Words pageable(1);
  EXPECT_DEATH(gpu.RunOn(Increment, {}, pageable.data(), 1), "neither device nor pinned");
}

TEST_F(RaceHooks, CountAccessesToGlobalMemoryAlone) {
  const uint64_t before = ReadCounters().global_accesses;
  gpu.Run(ReverseTiles, {}, Iota(2 * kThreads), 0);
  EXPECT_EQ(ReadCounters().global_accesses - before, 4 * kThreads);
}

}  // namespace
}  // namespace hopwave::emulator
