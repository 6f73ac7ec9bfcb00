// Prints what the emulator's basic operations cost, for the table in docs/emulator.md.

#include <fmt/core.h>
#include <nccl.h>

#include <array>
#include <chrono>
#include <thread>

#include "tests/emulator/tests/fixture.h"

namespace hopwave::emulator {
namespace {

constexpr int kRounds = 1000;

template <typename Work>
void Time(const char* name, int rounds, Work work) {
  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < rounds; ++round) work();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  fmt::print("{:>10.1f} us  {}\n", time.count() / rounds, name);
}

TEST(Speed, OfKernels) {
  constexpr unsigned kWords = 1 << 20;
  Gpu gpu;
  uint64_t* data = gpu.Upload(Words(kWords, 0));
  gpu.RunOn(Increment, {.blocks = kWords / kThreads}, data, kWords);
  Time("launch and wait, 1 idle block", kRounds, [&] { gpu.RunOn(Increment, {}, data, 0); });
  Time("4 blocks, 4 barriers", kRounds, [&] { gpu.RunOn(ReverseTiles, {.blocks = 4}, data, 0); });
  Time("4 blocks, 5 shuffles", kRounds,
       [&] { gpu.RunOn(SumWarpPrefixes, {.blocks = 4}, data, 0); });
  Time("2^20 threads, a load and a store", 10,
       [&] { gpu.RunOn(Increment, {.blocks = kWords / kThreads}, data, kWords); });
}

TEST(Speed, OfRanks) {
  std::array<ncclComm_t, 8> comms = {};
  ASSERT_EQ(ncclCommInitAll(comms.data(), comms.size(), nullptr), ncclSuccess);
  const auto run_rank = [&](int rank) {
    Gpu gpu(rank);
    uint64_t* data = gpu.Upload(Words(kThreads, 0));
    const auto level = [&] {
      EXPECT_CUDA(Start(Increment, {}, gpu.stream(), data, kThreads));
      EXPECT_EQ(ncclAllReduce(data, data, kThreads, ncclUint64, ncclSum, comms[rank], gpu.stream()),
                ncclSuccess);
      gpu.Download(data, 1);
    };
    if (rank == 0) return Time("8 ranks: launch, all-reduce, copy, wait", kRounds, level);
    for (int round = 0; round < kRounds; ++round) level();
  };
  std::array<std::jthread, 8> threads;
  for (int rank = 0; rank < 8; ++rank) threads[rank] = std::jthread(run_rank, rank);
  for (std::jthread& thread : threads) thread.join();
  for (ncclComm_t comm : comms) ncclCommDestroy(comm);
}

}  // namespace
}  // namespace hopwave::emulator
