#include "sharding/nccl/nccl_communicator.h"

#include <thread>
#include <utility>

#include "base/fail.h"
#include "kernels/cuda/status.h"

namespace hopwave {
namespace {

// Calls inside a group go out as one kernel. The group is closed even if one of them fails.
template <typename Calls>
void InGroup(const char* what, Calls calls) {
  CheckNccl(ncclGroupStart(), what);
  ncclResult_t first_failure = ncclSuccess;
  calls([&](ncclResult_t result) {
    if (first_failure == ncclSuccess) first_failure = result;
  });
  const ncclResult_t closed = ncclGroupEnd();
  CheckNccl(first_failure, what);
  CheckNccl(closed, what);
}

}  // namespace

void CheckNccl(ncclResult_t result, const char* what) {
  if (result == ncclSuccess) return;
  Fail(ErrorCode::kUnavailable, "NCCL failed to {}: {} {}", what, ncclGetErrorString(result),
       ncclGetLastError(nullptr));
}

NcclCommunicator::NcclCommunicator(ncclComm_t comm, const Rank& rank, const CudaDevice& device,
                                   std::shared_ptr<std::atomic<bool>> failed)
    : comm_(comm),
      rank_(static_cast<int>(rank.index)),
      ranks_(static_cast<int>(rank.count)),
      stream_(device.stream()),
      processes_(rank.processes),
      failed_(std::move(failed)) {}

NcclCommunicator::~NcclCommunicator() {
  if (comm_ != nullptr) ncclCommDestroy(comm_);
}

void NcclCommunicator::AllReduceSum(Word* words, size_t count) {
  CheckNccl(ncclAllReduce(words, words, count, ncclUint64, ncclSum, comm_, stream_), "all-reduce");
}

void NcclCommunicator::AllGather(std::initializer_list<Parts> arrays) {
  InGroup("all-gather", [&](auto note) {
    for (const Parts& parts : arrays) {
      note(ncclAllGather(parts.of(rank_), parts.data, parts.bytes_each, ncclUint8, comm_, stream_));
    }
  });
}

// ncclAlltoAll would do, but only from NCCL 2.28.
void NcclCommunicator::AllToAll(Parts send, void* receive) {
  const Parts inbox{receive, send.bytes_each};
  InGroup("exchange", [&](auto note) {
    for (int peer = 0; peer < ranks_; ++peer) {
      note(ncclSend(send.of(peer), send.bytes_each, ncclUint8, peer, comm_, stream_));
      note(ncclRecv(inbox.of(peer), inbox.bytes_each, ncclUint8, peer, comm_, stream_));
    }
  });
}

// NCCL has no time limit of its own, and cudaStreamSynchronize could not be interrupted.
void NcclCommunicator::Wait() {
  while (true) {
    const cudaError_t status = cudaStreamQuery(stream_);
    ncclResult_t result = ncclSuccess;
    CheckNccl(ncclCommGetAsyncError(comm_, &result), "report its state");
    CheckNccl(result, "finish a collective");
    if (*failed_) Fail(ErrorCode::kUnavailable, "another rank has failed");
    if (processes_ != nullptr) processes_->Wait();
    if (status != cudaErrorNotReady) return CheckCuda(status, "finish a level");
    std::this_thread::yield();
  }
}

// Each rank aborts its own communicator, from its own thread and outside any other NCCL call.
void NcclCommunicator::Abandon() {
  Interrupt();
  if (comm_ != nullptr) ncclCommAbort(std::exchange(comm_, nullptr));
}

}  // namespace hopwave
