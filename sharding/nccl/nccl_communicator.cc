#include "sharding/nccl/nccl_communicator.h"

#include <thread>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/polling.h"
#include "kernels/cuda/status.h"

namespace hopwave {
namespace {

using Clock = std::chrono::steady_clock;

// Calls inside a group go out as one. The group is closed even if one of them fails, and may still
// be in progress on return.
template <typename Calls>
void InGroup(const char* what, Calls calls) {
  CheckNccl(ncclGroupStart(), what);
  ncclResult_t first_failure = ncclSuccess;
  const auto note = [&](ncclResult_t result) {
    if (first_failure == ncclSuccess && result != ncclInProgress) first_failure = result;
  };
  calls(note);
  note(ncclGroupEnd());
  CheckNccl(first_failure, what);
}

class NcclCommunicator final : public Communicator {
 public:
  // The ranks of one process share `failed`. NCCL does not tell a rank that its peer has aborted.
  NcclCommunicator(const Rank& rank, std::shared_ptr<std::atomic<bool>> failed)
      : rank_(static_cast<int>(rank.index)),
        ranks_(static_cast<int>(rank.count)),
        ordinal_(static_cast<int>(rank.device->info().ordinal)),
        stream_(dynamic_cast<const CudaDevice&>(*rank.device).stream()),
        processes_(rank.processes),
        failed_(std::move(failed)) {}

  NcclCommunicator(const NcclCommunicator&) = delete;
  NcclCommunicator& operator=(const NcclCommunicator&) = delete;

  // Destroying may wait for the peers, and so is only for a group that is well.
  ~NcclCommunicator() override {
    if (comm_ == nullptr) return;
    const bool well = !*failed_ && (processes_ == nullptr || processes_->failure().empty());
    well ? ncclCommDestroy(comm_) : ncclCommAbort(comm_);
  }

  ncclResult_t StartJoining(const ncclUniqueId& id) {
    if (cudaSetDevice(ordinal_) != cudaSuccess) return ncclUnhandledCudaError;
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    return ncclCommInitRankConfig(&comm_, ranks_, id, rank_, &config);
  }

  // Whether NCCL is still at work on the last call. Raises if that, or any rank, has failed.
  bool InProgress(const char* what) {
    ncclResult_t state = ncclSuccess;
    CheckNccl(ncclCommGetAsyncError(comm_, &state), "report its state");
    if (state != ncclInProgress) CheckNccl(state, what);
    if (*failed_) Fail(ErrorCode::kUnavailable, "another rank has failed");
    if (processes_ != nullptr) processes_->Wait();
    return state == ncclInProgress;
  }

  void AllReduceSum(Word* words, size_t count) override {
    Queue("all-reduce", [&](auto note) {
      note(ncclAllReduce(words, words, count, ncclUint64, ncclSum, comm_, stream_));
    });
  }

  void AllReduceMin(uint32_t* numbers, size_t count) override {
    Queue("all-reduce", [&](auto note) {
      note(ncclAllReduce(numbers, numbers, count, ncclUint32, ncclMin, comm_, stream_));
    });
  }

  void AllGather(std::initializer_list<Parts> arrays) override {
    Queue("all-gather", [&](auto note) {
      for (const Parts& parts : arrays) {
        note(ncclAllGather(parts.of(rank_), parts.data, parts.bytes_each, ncclUint8, comm_,
                           stream_));
      }
    });
  }

  // ncclAlltoAll would do, but only from NCCL 2.28.
  void AllToAll(Parts send, void* receive) override {
    const Parts inbox{receive, send.bytes_each};
    Queue("exchange", [&](auto note) {
      for (int peer = 0; peer < ranks_; ++peer) {
        note(ncclSend(send.of(peer), send.bytes_each, ncclUint8, peer, comm_, stream_));
        note(ncclRecv(inbox.of(peer), inbox.bytes_each, ncclUint8, peer, comm_, stream_));
      }
    });
  }

  void Exchange(UnevenParts send, UnevenParts receive) override {
    Queue("exchange", [&](auto note) {
      for (int peer = 0; peer < ranks_; ++peer) {
        if (peer == rank_) continue;
        const std::span<std::byte> out = send.of(peer);
        const std::span<std::byte> in = receive.of(peer);
        if (!out.empty()) note(ncclSend(out.data(), out.size(), ncclUint8, peer, comm_, stream_));
        if (!in.empty()) note(ncclRecv(in.data(), in.size(), ncclUint8, peer, comm_, stream_));
      }
    });
  }

  // NCCL has no time limit of its own, and cudaStreamSynchronize could not be interrupted.
  void Wait() override {
    cudaError_t status = cudaErrorNotReady;
    PollUntil([&] {
      status = cudaStreamQuery(stream_);
      InProgress("finish a collective");
      return status != cudaErrorNotReady;
    });
    CheckCuda(status, "finish a level");
  }

  void Interrupt() override { *failed_ = true; }

  // Each rank aborts its own communicator, from its own thread and outside any other NCCL call.
  void Abandon() override {
    Interrupt();
    if (comm_ != nullptr) ncclCommAbort(std::exchange(comm_, nullptr));
  }

 private:
  template <typename Calls>
  void Queue(const char* what, Calls calls) {
    InGroup(what, calls);
    PollUntil([&] { return !InProgress(what); });
  }

  ncclComm_t comm_ = nullptr;
  int rank_;
  int ranks_;
  int ordinal_;
  cudaStream_t stream_;
  std::shared_ptr<ProcessGroup> processes_;  // Its failure also ends a wait.
  std::shared_ptr<std::atomic<bool>> failed_;
};

}  // namespace

void CheckNccl(ncclResult_t result, const char* what) {
  if (result == ncclSuccess) return;
  Fail(ErrorCode::kUnavailable, "NCCL failed to {}: {} {}", what, ncclGetErrorString(result),
       ncclGetLastError(nullptr));
}

void ConnectNccl(std::span<Rank> ranks, const ncclUniqueId& id, std::chrono::milliseconds limit) {
  constexpr const char* kWhat = "connect the GPUs, of which each rank needs its own";
  const Clock::time_point deadline = Clock::now() + limit;
  const auto failed = std::make_shared<std::atomic<bool>>(false);
  std::vector<std::shared_ptr<NcclCommunicator>> joining;
  for (const Rank& rank : ranks) {
    joining.push_back(std::make_shared<NcclCommunicator>(rank, failed));
  }
  try {
    InGroup(kWhat, [&](auto note) {
      for (const auto& communicator : joining) note(communicator->StartJoining(id));
    });
    for (size_t i = 0; i < ranks.size(); ++i) {
      while (joining[i]->InProgress(kWhat)) {
        if (Clock::now() > deadline) {
          Fail(ErrorCode::kUnavailable,
               "rank {} has waited {:g} s for NCCL to connect the GPUs; NCCL_DEBUG=INFO shows how "
               "far it gets, and --stall-limit gives it longer",
               ranks[i].index, std::chrono::duration<double>(limit).count());
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    }
  } catch (const Error&) {
    *failed = true;
    throw;
  }
  for (size_t i = 0; i < ranks.size(); ++i) ranks[i].communicator = joining[i];
}

}  // namespace hopwave
