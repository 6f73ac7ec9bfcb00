// Communicators, collectives and transfers.

#include <nccl.h>

#include <array>
#include <chrono>
#include <functional>
#include <thread>
#include <utility>

#include "tests/emulator/tests/fixture.h"

#define EXPECT_NCCL(call) EXPECT_EQ(call, ncclSuccess)

namespace hopwave::emulator {
namespace {

using testing::Each;
using testing::ElementsAre;

using RankBody = std::function<void(int rank, Gpu& gpu, ncclComm_t& comm)>;

ncclResult_t AsyncError(ncclComm_t comm) {
  ncclResult_t error = ncclSuccess;
  EXPECT_NCCL(ncclCommGetAsyncError(comm, &error));
  return error;
}

// How the call that returned `result` ends.
ncclResult_t Done(ncclComm_t comm, ncclResult_t result) {
  while (result == ncclInProgress) result = AsyncError(comm);
  return result;
}

ncclResult_t StartJoining(ncclComm_t& comm, int size, const ncclUniqueId& id, int rank) {
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 0;
  return ncclCommInitRankConfig(&comm, size, id, rank, &config);
}

// Gives each rank a thread and a device. A body that aborts must set `comm` to null.
void OnRanks(int size, const RankBody& body) {
  ncclUniqueId id;
  EXPECT_NCCL(ncclGetUniqueId(&id));
  std::vector<std::jthread> threads;
  threads.reserve(size);
  for (int rank = 0; rank < size; ++rank) {
    threads.emplace_back([&, rank] {
      Gpu gpu(rank);
      ncclComm_t comm = nullptr;
      EXPECT_EQ(StartJoining(comm, size, id, rank), ncclInProgress);
      EXPECT_NCCL(Done(comm, ncclInProgress));
      body(rank, gpu, comm);
      EXPECT_NCCL(ncclCommDestroy(comm));
    });
  }
}

ncclResult_t Sum(uint64_t* data, size_t count, ncclComm_t comm, const Gpu& gpu) {
  return Done(comm, ncclAllReduce(data, data, count, ncclUint64, ncclSum, comm, gpu.stream()));
}

using RankThreads = EmulatorTest;

TEST_F(RankThreads, KernelsAndSumsRunInStreamOrderWhileRanksPoll) {
  const Counters before = ReadCounters();
  OnRanks(8, [](int /*rank*/, Gpu& own, ncclComm_t comm) {
    uint64_t* data = own.Upload(Words(3, 0));
    for (int round = 0; round < 2; ++round) {
      EXPECT_CUDA(Start(Increment, {}, own.stream(), data, 3));
      EXPECT_NCCL(Sum(data, 3, comm, own));
    }
    Words result(3);
    own.Copy(result.data(), data, 3);
    while (cudaStreamQuery(own.stream()) == cudaErrorNotReady) EXPECT_NCCL(AsyncError(comm));
    EXPECT_THAT(result, Each((8 + 1) * 8));
  });
  EXPECT_EQ(ReadCounters().all_reduces - before.all_reduces, 2 * 8);
  EXPECT_EQ(ReadCounters().host_waits - before.host_waits, 2 * 8);
}

TEST_F(RankThreads, AnAllGatherWorksInPlaceAndOutOfPlace) {
  const Counters before = ReadCounters();
  OnRanks(3, [](int rank, Gpu& own, ncclComm_t comm) {
    uint64_t* in_place = own.Upload(Words(3, 10 + rank));
    uint64_t* apart = own.Allocate(3);
    EXPECT_NCCL(
        Done(comm, ncclAllGather(in_place + rank, in_place, 1, ncclUint64, comm, own.stream())));
    EXPECT_NCCL(
        Done(comm, ncclAllGather(in_place + 2 - rank, apart, 8, ncclUint8, comm, own.stream())));
    EXPECT_THAT(own.Download(in_place, 3), ElementsAre(10, 11, 12));
    EXPECT_THAT(own.Download(apart, 3), ElementsAre(12, 11, 10));
  });
  EXPECT_EQ(ReadCounters().all_gathers - before.all_gathers, 2 * 3);
}

TEST_F(RankThreads, GroupedTransfersMakeAnAllToAll) {
  const Counters before = ReadCounters();
  OnRanks(4, [](int rank, Gpu& own, ncclComm_t comm) {
    const uint64_t r = rank;
    const uint64_t* out = own.Upload({10 * r, 10 * r + 1, 10 * r + 2, 10 * r + 3});
    uint64_t* in = own.Allocate(4);
    EXPECT_NCCL(ncclGroupStart());
    for (int peer = 0; peer < 4; ++peer) {
      EXPECT_NCCL(ncclSend(out + peer, 1, ncclUint64, peer, comm, own.stream()));
      EXPECT_NCCL(ncclRecv(in + peer, 1, ncclUint64, peer, comm, own.stream()));
    }
    EXPECT_NCCL(Done(comm, ncclGroupEnd()));
    EXPECT_THAT(own.Download(in, 4), ElementsAre(r, 10 + r, 20 + r, 30 + r));
  });
  EXPECT_EQ(ReadCounters().sends - before.sends, 16);
  EXPECT_EQ(ReadCounters().receives - before.receives, 16);
}

TEST_F(RankThreads, ACollectiveOrdersTheirHostCode) {
  std::array<int, 2> notes = {};
  OnRanks(2, [&](int rank, Gpu& own, ncclComm_t comm) {
    notes[rank] = 1;
    EXPECT_NCCL(Sum(own.Allocate(1), 1, comm, own));
    own.Wait();
    EXPECT_EQ(notes[1 - rank], 1);
  });
}

TEST_F(RankThreads, TwoOnOneDeviceAreRefused) {
  ncclUniqueId id;
  EXPECT_NCCL(ncclGetUniqueId(&id));
  std::array<ncclComm_t, 2> comms = {};
  for (const int rank : {0, 1}) StartJoining(comms[rank], 2, id, rank);
  for (ncclComm_t comm : comms) {
    EXPECT_EQ(AsyncError(comm), ncclInvalidUsage);
    EXPECT_NCCL(ncclCommAbort(comm));
  }
  EXPECT_STREQ(ncclGetLastError(nullptr), "two ranks are on one device");
}

// Both driven by the test's own thread.
class TwoRanks : public EmulatorTest {
 protected:
  TwoRanks() {
    ncclUniqueId id;
    EXPECT_NCCL(ncclGetUniqueId(&id));
    for (const int rank : {0, 1}) {
      EXPECT_CUDA(cudaSetDevice(rank));
      StartJoining(comms[rank], 2, id, rank);
    }
    for (ncclComm_t comm : comms) EXPECT_NCCL(Done(comm, ncclInProgress));
  }
  ~TwoRanks() override {
    for (ncclComm_t comm : comms) EXPECT_NCCL(ncclCommAbort(comm));
  }

  uint64_t Reduced(uint64_t a, uint64_t b, ncclDataType_t type, ncclRedOp_t op) {
    const size_t count = type == ncclUint64 ? 1 : 8;
    uint64_t* first = gpu.Upload({a});
    uint64_t* second = peer.Upload({b});
    EXPECT_NCCL(ncclGroupStart());
    EXPECT_NCCL(ncclAllReduce(first, first, count, type, op, comms[0], gpu.stream()));
    EXPECT_NCCL(ncclAllReduce(second, second, count, type, op, comms[1], peer.stream()));
    const ncclResult_t ended = ncclGroupEnd();
    for (ncclComm_t comm : comms) EXPECT_NCCL(Done(comm, ended));
    const Words result = gpu.Download(first, 1);
    EXPECT_EQ(peer.Download(second, 1), result);
    return result[0];
  }

  Gpu peer{1};
  std::array<ncclComm_t, 2> comms = {};
  uint64_t* ours = gpu.Upload(Iota(4));
  uint64_t* theirs = peer.Upload(Iota(4));
};

TEST_F(TwoRanks, ACallIsNotOnItsStreamUntilItsStateSaysSo) {
  EXPECT_EQ(ncclAllReduce(ours, ours, 2, ncclUint64, ncclSum, comms[0], gpu.stream()),
            ncclInProgress);
  EXPECT_EQ(Sum(ours, 2, comms[0], gpu), ncclInvalidArgument);
  EXPECT_CUDA(cudaStreamQuery(gpu.stream()));
  EXPECT_NCCL(Done(comms[0], ncclInProgress));
  EXPECT_EQ(cudaStreamQuery(gpu.stream()), cudaErrorNotReady);
}

TEST_F(TwoRanks, AnAbortEndsItsOwnCallsAndLeavesThePeerWaitingUntold) {
  EXPECT_NCCL(Sum(ours, 2, comms[0], gpu));
  EXPECT_NCCL(Sum(theirs, 2, comms[1], peer));
  EXPECT_NCCL(ncclCommAbort(std::exchange(comms[0], nullptr)));
  EXPECT_THAT(gpu.Download(ours, 2), ElementsAre(0, 1));

  EXPECT_EQ(cudaStreamQuery(peer.stream()), cudaErrorNotReady);
  EXPECT_NCCL(AsyncError(comms[1]));
  EXPECT_DEATH(ncclCommDestroy(comms[1]), "after a peer's abort");
  EXPECT_NCCL(ncclCommAbort(std::exchange(comms[1], nullptr)));
  EXPECT_THAT(peer.Download(theirs, 2), ElementsAre(0, 1));
}

TEST_F(TwoRanks, MaxIsNotABitwiseOrAndLosesBits) {
  EXPECT_EQ(Reduced(0b0101, 0b0110, ncclUint64, ncclMax), 0b0110);
  EXPECT_EQ(Reduced(0x0102, 0x0201, ncclUint8, ncclMax), 0x0202);
}

TEST_F(TwoRanks, ASumCarriesWithinAnElementAndWrapsAtItsEnd) {
  EXPECT_EQ(Reduced(0xFF, 0x01, ncclUint64, ncclSum), 0x100);
  EXPECT_EQ(Reduced(0xFF, 0x01, ncclUint8, ncclSum), 0);
}

TEST_F(TwoRanks, TheOtherReductionsAreArithmeticToo) {
  EXPECT_EQ(Reduced(3, 5, ncclUint64, ncclProd), 15);
  EXPECT_EQ(Reduced(3, 5, ncclUint64, ncclAvg), 4);
  EXPECT_EQ(Reduced(0xFF, 5, ncclUint8, ncclMin), 5);
  EXPECT_EQ(Reduced(0xFF, 5, ncclInt8, ncclMin), 0xFF);
}

TEST_F(TwoRanks, MustAgreeOnTheCountTypeReductionAndOperation) {
  EXPECT_NCCL(Sum(ours, 2, comms[0], gpu));
  EXPECT_DEATH(Sum(theirs, 3, comms[1], peer), "ranks disagree.*count 2.*count 3");
  EXPECT_DEATH(
      Done(comms[1], ncclAllReduce(theirs, theirs, 2, ncclUint8, ncclSum, comms[1], peer.stream())),
      "ranks disagree");
  EXPECT_DEATH(Done(comms[1],
                    ncclAllReduce(theirs, theirs, 2, ncclUint64, ncclMax, comms[1], peer.stream())),
               "ranks disagree");
  EXPECT_DEATH(
      Done(comms[1], ncclAllGather(theirs + 2, theirs, 2, ncclUint64, comms[1], peer.stream())),
      "ranks disagree");
  EXPECT_NCCL(Sum(theirs, 2, comms[1], peer));
  EXPECT_THAT(gpu.Download(ours, 4), ElementsAre(0, 2, 2, 3));
}

TEST_F(TwoRanks, ASendAndItsReceiveMustAgreeOnTheCount) {
  EXPECT_NCCL(Done(comms[0], ncclSend(ours + 2, 2, ncclUint64, 1, comms[0], gpu.stream())));
  EXPECT_DEATH(Done(comms[1], ncclRecv(theirs, 3, ncclUint64, 0, comms[1], peer.stream())),
               "ranks disagree");
  EXPECT_NCCL(Done(comms[1], ncclRecv(theirs, 2, ncclUint64, 0, comms[1], peer.stream())));
  EXPECT_THAT(peer.Download(theirs, 4), ElementsAre(2, 3, 2, 3));
}

TEST_F(TwoRanks, OneThatSkipsACollectiveOrPassesAZeroCountIsNamed) {
  SetMeetingTimeout(std::chrono::milliseconds(0));
  EXPECT_NCCL(Sum(ours, 1, comms[0], gpu));
  EXPECT_DEATH(gpu.Wait(), "timeout: rank 0's ncclAllReduce.*waits for rank 1");
  EXPECT_NCCL(Sum(theirs, 0, comms[1], peer));
  EXPECT_DEATH(gpu.Wait(), "waits for rank 1");
}

TEST_F(TwoRanks, ThatBothSendFirstOutsideAGroupAreStuck) {
  SetMeetingTimeout(std::chrono::milliseconds(0));
  EXPECT_NCCL(Done(comms[0], ncclSend(ours, 1, ncclUint64, 1, comms[0], gpu.stream())));
  EXPECT_NCCL(Done(comms[1], ncclSend(theirs, 1, ncclUint64, 0, comms[1], peer.stream())));
  EXPECT_NCCL(Done(comms[0], ncclRecv(ours + 1, 1, ncclUint64, 1, comms[0], gpu.stream())));
  EXPECT_NCCL(Done(comms[1], ncclRecv(theirs + 1, 1, ncclUint64, 0, comms[1], peer.stream())));
  EXPECT_DEATH(gpu.Wait(), "timeout: rank 0's ncclSend");
}

TEST_F(TwoRanks, APeerRunsAStreamNoFurtherThanTheCollective) {
  if (kAsan) GTEST_SKIP() << "the read of the pending result would end the process";
  uint64_t result = 0;
  EXPECT_CUDA(cudaMemsetAsync(theirs, 0, sizeof(uint64_t), peer.stream()));
  EXPECT_NCCL(Sum(theirs, 2, comms[1], peer));
  peer.Copy(&result, theirs + 1, 1);
  EXPECT_NCCL(Sum(ours, 2, comms[0], gpu));
  gpu.Wait();
  EXPECT_EQ(result, kGarbageWord);
  peer.Wait();
  EXPECT_EQ(result, 2);
}

TEST_F(TwoRanks, BuffersMustFitBeOnTheRightDeviceAndNotHalfOverlap) {
  EXPECT_DEATH(Sum(ours, 5, comms[0], gpu), "not inside one block");
  EXPECT_DEATH(Sum(theirs, 1, comms[0], gpu), "not inside one block");
  EXPECT_DEATH(ncclAllGather(theirs, theirs, 2, ncclUint64, comms[1], peer.stream()), "overlap");
}

TEST_F(TwoRanks, BadArgumentsAreRefusedAndFailTheirGroup) {
  EXPECT_EQ(Sum(ours, 1, comms[0], peer), ncclUnhandledCudaError);
  EXPECT_NCCL(ncclGroupStart());
  EXPECT_EQ(ncclSend(ours, 1, ncclUint64, 2, comms[0], gpu.stream()), ncclInvalidArgument);
  EXPECT_STREQ(ncclGetErrorString(ncclGroupEnd()), "invalid argument");
}

}  // namespace
}  // namespace hopwave::emulator
