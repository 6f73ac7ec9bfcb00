// Communicators, collectives and transfers.

#include <nccl.h>

#include <array>
#include <chrono>
#include <functional>
#include <latch>
#include <thread>
#include <utility>

#include "tests/emulator/tests/fixture.h"

#define EXPECT_NCCL(call) EXPECT_EQ(call, ncclSuccess)

namespace hopwave::emulator {
namespace {

using testing::Each;
using testing::ElementsAre;

using RankBody = std::function<void(int rank, Gpu& gpu, ncclComm_t& comm)>;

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
      EXPECT_NCCL(ncclCommInitRank(&comm, size, id, rank));
      body(rank, gpu, comm);
      EXPECT_NCCL(ncclCommDestroy(comm));
    });
  }
}

ncclResult_t Sum(uint64_t* data, size_t count, ncclComm_t comm, const Gpu& gpu) {
  return ncclAllReduce(data, data, count, ncclUint64, ncclSum, comm, gpu.stream());
}

ncclResult_t AsyncError(ncclComm_t comm) {
  ncclResult_t error = ncclSuccess;
  EXPECT_NCCL(ncclCommGetAsyncError(comm, &error));
  return error;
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
    EXPECT_NCCL(ncclAllGather(in_place + rank, in_place, 1, ncclUint64, comm, own.stream()));
    EXPECT_NCCL(ncclAllGather(in_place + 2 - rank, apart, 8, ncclUint8, comm, own.stream()));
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
    EXPECT_NCCL(ncclGroupEnd());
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

TEST_F(RankThreads, AnAbortReleasesThePeersWithAnErrorAndNoResult) {
  std::latch waiting(2);
  OnRanks(3, [&](int rank, Gpu& own, ncclComm_t& comm) {
    if (rank == 0) {
      waiting.wait();
      EXPECT_NCCL(ncclCommAbort(std::exchange(comm, nullptr)));
      return;
    }
    uint64_t* data = own.Upload({5});
    EXPECT_NCCL(Sum(data, 1, comm, own));
    EXPECT_EQ(cudaStreamQuery(own.stream()), cudaErrorNotReady);
    waiting.count_down();
    EXPECT_THAT(own.Download(data, 1), ElementsAre(5));
    EXPECT_EQ(AsyncError(comm), ncclRemoteError);
    EXPECT_EQ(Sum(data, 1, comm, own), ncclRemoteError);
  });
}

TEST_F(RankThreads, TwoOnOneDeviceAreRefused) {
  ncclUniqueId id;
  EXPECT_NCCL(ncclGetUniqueId(&id));
  ncclComm_t first = nullptr;
  ncclComm_t second = nullptr;
  const std::jthread peer([&] { EXPECT_EQ(ncclCommInitRank(&first, 2, id, 0), ncclInvalidUsage); });
  EXPECT_EQ(ncclCommInitRank(&second, 2, id, 1), ncclInvalidUsage);
  EXPECT_STREQ(ncclGetLastError(nullptr), "two ranks are on one device");
}

// Both driven by the test's own thread.
class TwoRanks : public EmulatorTest {
 protected:
  TwoRanks() { EXPECT_NCCL(ncclCommInitAll(comms.data(), 2, nullptr)); }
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
    EXPECT_NCCL(ncclGroupEnd());
    const Words result = gpu.Download(first, 1);
    EXPECT_EQ(peer.Download(second, 1), result);
    return result[0];
  }

  Gpu peer{1};
  std::array<ncclComm_t, 2> comms = {};
  uint64_t* ours = gpu.Upload(Iota(4));
  uint64_t* theirs = peer.Upload(Iota(4));
};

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
  EXPECT_DEATH(ncclAllReduce(theirs, theirs, 2, ncclUint8, ncclSum, comms[1], peer.stream()),
               "ranks disagree");
  EXPECT_DEATH(ncclAllReduce(theirs, theirs, 2, ncclUint64, ncclMax, comms[1], peer.stream()),
               "ranks disagree");
  EXPECT_DEATH(ncclAllGather(theirs + 2, theirs, 2, ncclUint64, comms[1], peer.stream()),
               "ranks disagree");
  EXPECT_NCCL(Sum(theirs, 2, comms[1], peer));
  EXPECT_THAT(gpu.Download(ours, 4), ElementsAre(0, 2, 2, 3));
}

TEST_F(TwoRanks, ASendAndItsReceiveMustAgreeOnTheCount) {
  EXPECT_NCCL(ncclSend(ours + 2, 2, ncclUint64, 1, comms[0], gpu.stream()));
  EXPECT_DEATH(ncclRecv(theirs, 3, ncclUint64, 0, comms[1], peer.stream()), "ranks disagree");
  EXPECT_NCCL(ncclRecv(theirs, 2, ncclUint64, 0, comms[1], peer.stream()));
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
  EXPECT_NCCL(ncclSend(ours, 1, ncclUint64, 1, comms[0], gpu.stream()));
  EXPECT_NCCL(ncclSend(theirs, 1, ncclUint64, 0, comms[1], peer.stream()));
  EXPECT_NCCL(ncclRecv(ours + 1, 1, ncclUint64, 1, comms[0], gpu.stream()));
  EXPECT_NCCL(ncclRecv(theirs + 1, 1, ncclUint64, 0, comms[1], peer.stream()));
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
