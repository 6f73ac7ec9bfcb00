// The part of the NCCL library that is modelled. Any other call fails to link.

#include <nccl.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "tests/emulator/fault.h"
#include "tests/emulator/machine.h"
#include "tests/emulator/meeting.h"
#include "tests/emulator/memory.h"
#include "tests/emulator/reduction.h"
#include "tests/emulator/sanitizers.h"

struct ncclComm {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<hopwave::emulator::Clique> clique;
  int rank;
};

namespace hopwave::emulator {
namespace {

constexpr int kAbsent = -1;
constexpr const char* kAborted = "a rank has aborted the communicator";

struct Registry {
  uint64_t last_id = 0;
  // By unique id, the cliques that some rank has yet to join.
  std::map<uint64_t, std::shared_ptr<Clique>> forming;
  std::map<ncclComm_t, std::unique_ptr<ncclComm>> communicators;
};

Registry& TheRegistry() {
  static auto& registry = *new Registry;
  return registry;
}

constinit const char* last_error = "";

constinit thread_local int group_depth = 0;
constinit thread_local ncclResult_t group_error = ncclSuccess;
thread_local std::vector<Call> group_calls;

ncclResult_t Refuse(ncclResult_t result, const char* reason) {
  last_error = reason;
  if (group_depth > 0) group_error = result;
  return result;
}

const ncclComm& Find(ncclComm_t comm) {
  if (!TheRegistry().communicators.contains(comm)) {
    Fault("a communicator was used before it was made, or after it was destroyed or aborted");
  }
  return *comm;
}

ncclResult_t MakeCommunicator(const std::shared_ptr<Clique>& clique, int rank, ncclComm_t* comm) {
  if (std::set(clique->devices.begin(), clique->devices.end()).size() != clique->devices.size()) {
    return Refuse(ncclInvalidUsage, "two ranks are on one device");
  }
  auto communicator = std::make_unique<ncclComm>(ncclComm{clique, rank});
  *comm = communicator.get();
  TheRegistry().communicators[*comm] = std::move(communicator);
  return ncclSuccess;
}

ncclResult_t Join(uint64_t id, int size, int rank, ncclComm_t* comm) {
  MachineLock lock;
  *comm = nullptr;
  Registry& registry = TheRegistry();
  if (group_depth > 0) Fault("ncclCommInitRank inside a group is not modelled");
  if (rank < 0 || rank >= size) return Refuse(ncclInvalidArgument, "the rank is out of range");
  if (id == 0 || id > registry.last_id) return Refuse(ncclInvalidArgument, "unknown unique id");

  if (!registry.forming.contains(id)) {
    registry.forming[id] = std::make_shared<Clique>(Clique{std::vector(size, kAbsent)});
  }
  const std::shared_ptr<Clique> clique = registry.forming[id];
  if (clique->size() != size) Fault("ranks disagree: {} or {} ranks", clique->size(), size);
  if (std::exchange(clique->devices[rank], current_device) != kAbsent) {
    Fault("ranks disagree: two claim to be rank {}", rank);
  }
  WakeSleepers();
  const auto deadline = std::chrono::steady_clock::now() + settings.meeting_timeout;
  while (std::ranges::count(clique->devices, kAbsent) > 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      Fault("timeout: rank {}'s ncclCommInitRank still waits for its peers", rank);
    }
    lock.Sleep();
  }
  registry.forming.erase(id);
  return MakeCommunicator(clique, rank, comm);
}

bool OverlapsWithoutBeingInPlace(const Call& call) {
  if (!call.collective()) return false;
  const size_t in_place_offset =
      call.operation == Operation::kAllGather ? call.rank * call.input_bytes() : 0;
  return call.input != static_cast<std::byte*>(call.output) + in_place_offset &&
         Overlap(call.input, call.input_bytes(), call.output, call.output_bytes());
}

// Stands for a link that has gone silent.
class Stall : public Rendezvous {
 public:
  explicit Stall(std::shared_ptr<Clique> clique) : clique_(std::move(clique)) {}

  bool TryFinish() override { return clique_->aborted; }
  std::string Describe() const override { return "no rank has aborted a stalled collective"; }

 private:
  std::shared_ptr<Clique> clique_;
};

ncclResult_t Submit(Call arguments, ncclComm_t comm, cudaStream_t stream, uint64_t& counter) {
  PublishToPeers();
  const MachineLock lock;
  // A local, so that its shared pointers are released under the lock.
  Call call = std::move(arguments);
  if (comm == nullptr) return Refuse(ncclInvalidArgument, "the communicator is null");
  call.clique = Find(comm).clique;
  call.rank = comm->rank;
  call.stream = FindStream(stream);
  if (call.clique->aborted) return Refuse(ncclRemoteError, kAborted);
  if (SizeOf(call.type) == 0) return Refuse(ncclInvalidArgument, "the type is not modelled");
  if (call.reduction >= ncclNumOps) return Refuse(ncclInvalidArgument, "unknown reduction");
  if (call.peer < 0 || call.peer >= call.clique->size()) {
    return Refuse(ncclInvalidArgument, "the peer is out of range");
  }
  if (call.stream == nullptr || call.stream->device() != call.clique->devices[call.rank]) {
    return Refuse(ncclUnhandledCudaError, "the stream is not of the communicator's device");
  }
  // NCCL checks neither of these.
  if (!call.HasValidBuffers()) {
    Fault("a buffer of rank {} is not inside one block of its device's memory", call.rank);
  }
  if (call.count > 0 && OverlapsWithoutBeingInPlace(call)) {
    Fault("the buffers of rank {} overlap, but not as an in-place call's do", call.rank);
  }

  if (settings.failed_collective.Strikes()) return Refuse(ncclRemoteError, "the link is down");
  if (settings.stalled_collective.Strikes()) {
    call.stream->Enqueue(std::make_unique<Stall>(call.clique));
  }

  ++counter;
  // NCCL drops an empty collective without telling the peers.
  if (call.collective() && call.count == 0) return ncclSuccess;
  if (group_depth > 0) {
    group_calls.push_back(std::move(call));
  } else {
    EnqueueGroup({&call, 1});
  }
  return ncclSuccess;
}

ncclResult_t Release(ncclComm_t comm, bool abort) {
  if (comm == nullptr) return ncclSuccess;
  const MachineLock lock;
  Find(comm).clique->aborted |= abort;
  TheRegistry().communicators.erase(comm);
  WakeSleepers();
  return ncclSuccess;
}

}  // namespace

// C linkage makes these the functions that nccl.h declares, whose parameter names they keep.
extern "C" {

const char* ncclGetErrorString(ncclResult_t result) {
  switch (result) {
    case ncclSuccess:
      return "no error";
    case ncclUnhandledCudaError:
      return "CUDA error";
    case ncclInvalidArgument:
      return "invalid argument";
    case ncclInvalidUsage:
      return "invalid usage";
    case ncclRemoteError:
      return "remote error";
    default:
      return "an error that the emulator has no text for";
  }
}

const char* ncclGetLastError(ncclComm_t /*comm*/) {
  const MachineLock lock;
  return last_error;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* uniqueId) {
  const MachineLock lock;
  const uint64_t id = ++TheRegistry().last_id;
  *uniqueId = {};
  std::memcpy(uniqueId->internal, &id, sizeof(id));
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int nranks, ncclUniqueId commId, int rank) {
  uint64_t id = 0;
  std::memcpy(&id, commId.internal, sizeof(id));
  PublishToPeers();
  const ncclResult_t result = Join(id, nranks, rank, comm);
  ObservePeers();
  return result;
}

ncclResult_t ncclCommInitAll(ncclComm_t* comm, int ndev, const int* devlist) {
  const MachineLock lock;
  if (ndev < 1) return Refuse(ncclInvalidArgument, "there are no devices");
  const auto clique = std::make_shared<Clique>();
  for (int rank = 0; rank < ndev; ++rank) {
    const int device = devlist != nullptr ? devlist[rank] : rank;
    if (device < 0 || device >= settings.device_count) {
      return Refuse(ncclInvalidArgument, "a device is out of range");
    }
    clique->devices.push_back(device);
  }
  for (int rank = 0; rank < ndev; ++rank) {
    const ncclResult_t result = MakeCommunicator(clique, rank, &comm[rank]);
    if (result != ncclSuccess) return result;
  }
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) { return Release(comm, false); }

ncclResult_t ncclCommAbort(ncclComm_t comm) { return Release(comm, true); }

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* asyncError) {
  const MachineLock lock;
  if (comm == nullptr) return Refuse(ncclInvalidArgument, "the communicator is null");
  *asyncError = Find(comm).clique->aborted ? Refuse(ncclRemoteError, kAborted) : ncclSuccess;
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
  ++group_depth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  PublishToPeers();
  const MachineLock lock;
  if (group_depth == 0) return Refuse(ncclInvalidUsage, "no group is open");
  if (--group_depth > 0) return ncclSuccess;
  const std::vector<Call> calls = std::exchange(group_calls, {});
  if (group_error == ncclSuccess) EnqueueGroup(calls);
  return std::exchange(group_error, ncclSuccess);
}

ncclResult_t ncclAllReduce(const void* sendbuff, void* recvbuff, size_t count,
                           ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream) {
  return Submit({.operation = Operation::kAllReduce,
                 .input = sendbuff,
                 .output = recvbuff,
                 .count = count,
                 .type = datatype,
                 .reduction = op},
                comm, stream, counters.all_reduces);
}

ncclResult_t ncclAllGather(const void* sendbuff, void* recvbuff, size_t sendcount,
                           ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream) {
  return Submit({.operation = Operation::kAllGather,
                 .input = sendbuff,
                 .output = recvbuff,
                 .count = sendcount,
                 .type = datatype},
                comm, stream, counters.all_gathers);
}

ncclResult_t ncclSend(const void* sendbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return Submit({.operation = Operation::kSend,
                 .input = sendbuff,
                 .count = count,
                 .type = datatype,
                 .peer = peer},
                comm, stream, counters.sends);
}

ncclResult_t ncclRecv(void* recvbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return Submit({.operation = Operation::kReceive,
                 .output = recvbuff,
                 .count = count,
                 .type = datatype,
                 .peer = peer},
                comm, stream, counters.receives);
}

}  // extern "C"

}  // namespace hopwave::emulator
