// Devices, memory, streams and launches.

#include <atomic>
#include <cstdlib>
#include <thread>

#include "tests/emulator/tests/fixture.h"

namespace hopwave::emulator {
namespace {

using testing::Each;
using testing::ElementsAre;

uint64_t Peek(const volatile uint64_t* address) { return *address; }

using Devices = EmulatorTest;

TEST_F(Devices, TheirCountCanBeSet) {
  int count = 0;
  EXPECT_CUDA(cudaGetDeviceCount(&count));
  EXPECT_EQ(count, 8);
  SetDeviceCount(2);
  EXPECT_CUDA(cudaSetDevice(1));
  EXPECT_EQ(cudaSetDevice(2), cudaErrorInvalidDevice);
  SetDeviceCount(0);
  EXPECT_EQ(cudaGetDeviceCount(&count), cudaErrorNoDevice);
}

TEST_F(Devices, EachHoldsFourBlocksAtOnce) {
  cudaDeviceProp properties;
  EXPECT_CUDA(cudaGetDeviceProperties(&properties, 7));
  EXPECT_EQ(properties.totalGlobalMem, size_t{256} << 20);
  EXPECT_EQ(properties.multiProcessorCount, 2);
  EXPECT_EQ(Occupancy(RotateBlocks), 2);
}

TEST_F(Devices, TheLastErrorIsReturnedOnce) {
  EXPECT_EQ(cudaSetDevice(-1), cudaErrorInvalidDevice);
  EXPECT_STREQ(cudaGetErrorString(cudaGetLastError()), "invalid device ordinal");
  EXPECT_CUDA(cudaGetLastError());
}

using Memory = EmulatorTest;

TEST_F(Memory, StartsAlignedAndFullOfGarbage) {
  gpu.Allocate(1);
  const uint64_t* data = gpu.Allocate(3);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(data) % 256, 0);
  EXPECT_THAT(gpu.Download(data, 3), Each(kGarbageWord));
  EXPECT_EQ(*gpu.AllocatePinned(1), kGarbageWord);
}

TEST_F(Memory, RunsOutOnOneDeviceAtATime) {
  SetDeviceBytes(1000);
  gpu.Allocate(100);
  size_t free = 0;
  size_t total = 0;
  EXPECT_CUDA(cudaMemGetInfo(&free, &total));
  EXPECT_EQ(free, 200);
  EXPECT_EQ(total, 1000);
  void* block = nullptr;
  EXPECT_EQ(cudaMalloc(&block, 201), cudaErrorMemoryAllocation);
  EXPECT_NE(Gpu(1).Allocate(125), nullptr);
}

TEST_F(Memory, IsCountedUntilFreed) {
  const Counters before = ReadCounters();
  {
    Gpu other(1);
    other.Allocate(10);
    other.AllocatePinned(2);
    EXPECT_EQ(ReadCounters().live_device_bytes - before.live_device_bytes, 80);
    EXPECT_EQ(ReadCounters().live_pinned_bytes - before.live_pinned_bytes, 16);
  }
  const Counters after = ReadCounters();
  EXPECT_EQ(after.device_allocations - before.device_allocations, 1);
  EXPECT_EQ(after.pinned_allocations - before.pinned_allocations, 1);
  EXPECT_EQ(after.live_device_bytes, before.live_device_bytes);
  EXPECT_EQ(after.live_pinned_bytes, before.live_pinned_bytes);
}

TEST_F(Memory, AHoleIsReusedWithoutHarmToItsNeighbours) {
  const uint64_t* below = gpu.Upload(Iota(50));
  uint64_t* hole = nullptr;
  EXPECT_CUDA(cudaMalloc(&hole, 800));
  const uint64_t* above = gpu.Upload(Iota(50));
  EXPECT_CUDA(cudaFree(hole));
  EXPECT_GT(gpu.Allocate(1000), above);
  EXPECT_EQ(gpu.Allocate(100), hole);
  EXPECT_EQ(gpu.Download(below, 50), Iota(50));
  EXPECT_EQ(gpu.Download(above, 50), Iota(50));
}

TEST_F(Memory, CannotBeFreedTwice) {
  void* block = nullptr;
  EXPECT_CUDA(cudaMalloc(&block, 8));
  EXPECT_CUDA(cudaFree(block));
  EXPECT_DEATH(cudaFree(block), "not a live block");
}

TEST_F(Memory, OfADeviceCannotBeReadByTheHost) {
  const uint64_t* data = gpu.Upload({7});
  EXPECT_THAT(gpu.Download(data, 1), ElementsAre(7));
  EXPECT_DEATH(Peek(data), "touched by the host");
}

TEST_F(Memory, OfAnotherDeviceCanBeCopiedButNotUsedByAKernel) {
  Gpu other(1);
  uint64_t* theirs = other.Upload({7});
  uint64_t* ours = gpu.Allocate(1);
  gpu.Copy(ours, theirs, 1);
  EXPECT_DEATH(gpu.RunOn(Increment, {}, theirs, 1), "another device");
  gpu.RunOn(Increment, {}, ours, 1);
  EXPECT_THAT(gpu.Download(ours, 1), ElementsAre(8));
}

using Peers = EmulatorTest;

TEST_F(Peers, AKernelReadsAnotherDeviceOnlyOnceThatIsEnabled) {
  Gpu other(7);
  uint64_t* theirs = other.Upload({5});
  const auto address = reinterpret_cast<uint64_t>(theirs);
  EXPECT_DEATH(gpu.Run(Fetch, {}, {0}, address), "another device");

  EXPECT_CUDA(cudaSetDevice(0));
  EXPECT_CUDA(cudaDeviceEnablePeerAccess(7, 0));
  EXPECT_EQ(cudaDeviceEnablePeerAccess(7, 0), cudaErrorPeerAccessAlreadyEnabled);
  EXPECT_EQ(cudaGetLastError(), cudaErrorPeerAccessAlreadyEnabled);
  EXPECT_THAT(gpu.Run(Fetch, {}, {0}, address), ElementsAre(5));
  if (HasRaceHooks()) {
    EXPECT_DEATH(gpu.RunOn(Increment, {}, theirs, 1), "another device");
    EXPECT_DEATH(gpu.Run(Fetch, {}, {0}, address + sizeof(uint64_t)), "not allocated");
  }

  SetPeerAccess(false);
  int possible = 1;
  EXPECT_CUDA(cudaDeviceCanAccessPeer(&possible, 0, 7));
  EXPECT_EQ(possible, 0);
  EXPECT_DEATH(gpu.Run(Fetch, {}, {0}, address), "another device");
}

using Streams = EmulatorTest;

TEST_F(Streams, AResultIsPoisonedUntilTheStreamIsWaitedFor) {
  const uint64_t* data = gpu.Upload({7});
  Words pageable(1);
  for (uint64_t* result : {gpu.AllocatePinned(1), pageable.data()}) {
    *result = 7;
    gpu.Copy(result, data, 1);
    if (kAsan) {
      EXPECT_DEATH(Peek(result), "use-after-poison");
    } else {
      EXPECT_EQ(*result, kGarbageWord);
    }
    EXPECT_CUDA(cudaStreamQuery(gpu.stream()));
    EXPECT_EQ(*result, 7);
  }
}

TEST_F(Streams, AnUploadReadsItsSourceOnlyWhenItRuns) {
  uint64_t* data = gpu.Allocate(1);
  Words pageable(1);
  for (uint64_t* source : {gpu.AllocatePinned(1), pageable.data()}) {
    *source = 1;
    gpu.Copy(data, source, 1);
    *source = 2;
    EXPECT_THAT(gpu.Download(data, 1), ElementsAre(2));
  }
}

TEST_F(Streams, OneHostBufferMayCarrySeveralCopiesInStreamOrder) {
  uint64_t* data = gpu.Allocate(1);
  uint64_t* pinned = gpu.AllocatePinned(1);
  *pinned = 5;
  for (int round = 0; round < 2; ++round) {
    gpu.Copy(data, pinned, 1);
    EXPECT_CUDA(Start(Increment, {}, gpu.stream(), data, 1));
    gpu.Copy(pinned, data, 1);
  }
  gpu.Wait();
  EXPECT_EQ(*pinned, 7);
}

TEST_F(Streams, ACopyWithinTheHostIsDoneOnReturn) {
  uint64_t* pinned = gpu.AllocatePinned(1);
  gpu.Copy(pinned, gpu.Upload({7}), 1);
  uint64_t result = 0;
  gpu.Copy(&result, pinned, 1);
  EXPECT_EQ(result, 7);
}

TEST_F(Streams, WaitingForOneDoesNotRunAnotherOnTheSameDevice) {
  Gpu sibling(0);
  uint64_t* data = gpu.Upload({7});
  EXPECT_CUDA(cudaMemsetAsync(data, 0xFF, sizeof(uint64_t), sibling.stream()));
  EXPECT_THAT(gpu.Download(data, 1), ElementsAre(7));
  sibling.Wait();
  EXPECT_THAT(gpu.Download(data, 1), ElementsAre(~uint64_t{0}));
}

TEST_F(Streams, ACopyOrAMemsetPastABlockIsRefused) {
  uint64_t* data = gpu.Allocate(2);
  Words host(3);
  EXPECT_EQ(cudaMemcpyAsync(host.data(), data, 17, cudaMemcpyDefault, gpu.stream()),
            cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyAsync(gpu.AllocatePinned(1), data, 16, cudaMemcpyDefault, gpu.stream()),
            cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemsetAsync(data + 1, 0, 9, gpu.stream()), cudaErrorInvalidValue);
}

TEST_F(Streams, FreeingWaitsForTheDevice) {
  uint64_t* data = nullptr;
  EXPECT_CUDA(cudaMalloc(&data, sizeof(uint64_t)));
  EXPECT_CUDA(cudaMemsetAsync(data, 0, sizeof(uint64_t), gpu.stream()));
  uint64_t result = 1;
  gpu.Copy(&result, data, 1);
  EXPECT_CUDA(cudaFree(data));
  EXPECT_EQ(result, 0);
}

using Launches = EmulatorTest;

TEST_F(Launches, ThatCudaWouldRefuseAreRefused) {
  const auto start = [&](const Shape& shape) {
    return Start(Increment, shape, gpu.stream(), nullptr, 0);
  };
  EXPECT_EQ(start({.blocks = 0}), cudaErrorInvalidConfiguration);
  EXPECT_EQ(start({.threads = 0}), cudaErrorInvalidConfiguration);
  EXPECT_EQ(start({.threads = 1025}), cudaErrorInvalidConfiguration);
  EXPECT_EQ(start({.shared_bytes = 49 << 10}), cudaErrorInvalidValue);
  EXPECT_EQ(start({.blocks = 5, .cooperative = true}), cudaErrorCooperativeLaunchTooLarge);
  EXPECT_CUDA(start({.blocks = 4, .cooperative = true}));
  EXPECT_CUDA(cudaSetDevice(1));
  EXPECT_EQ(start({}), cudaErrorInvalidResourceHandle);
}

TEST_F(Launches, TheNthCanBeMadeToFailAndIsNotCounted) {
  uint64_t* data = gpu.Upload({0});
  const Counters before = ReadCounters();
  FailLaunch(2, cudaErrorLaunchOutOfResources);
  EXPECT_CUDA(Start(Increment, {}, gpu.stream(), data, 1));
  EXPECT_EQ(Start(Increment, {}, gpu.stream(), data, 1), cudaErrorLaunchOutOfResources);
  EXPECT_CUDA(Start(Increment, {}, gpu.stream(), data, 1));
  EXPECT_THAT(gpu.Download(data, 1), ElementsAre(2));
  EXPECT_EQ(ReadCounters().launches - before.launches, 2);
  EXPECT_EQ(ReadCounters().host_waits - before.host_waits, 1);
}

using HostThreads = EmulatorTest;

TEST_F(HostThreads, MayShareADevice) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([] {
      for (int round = 0; round < 10; ++round) {
        EXPECT_THAT(Gpu(0).Run(CountInBlock, {}, Iota(kThreads)), Each(kThreads - 1));
      }
    });
  }
}

TEST_F(HostThreads, CudaCallsDoNotHideTheirRacesFromTsan) {
  if (!kTsan) GTEST_SKIP() << "needs TSan";
  const auto race = [] {
    // TSan remembers few accesses to a word, and the spinning below must not push this one's out.
    alignas(8) int shared = 0;
    alignas(8) std::atomic<bool> written = false;
    std::jthread writer([&] {
      shared = 1;
      cudaSetDevice(0);
      written.store(true, std::memory_order_relaxed);
    });
    while (!written.load(std::memory_order_relaxed)) std::this_thread::yield();
    cudaSetDevice(0);
    std::_Exit(shared);
  };
  EXPECT_DEATH(race(), "ThreadSanitizer: data race");
}

}  // namespace
}  // namespace hopwave::emulator
