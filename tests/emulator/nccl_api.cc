// The part of the NCCL library that is modelled. Any other call fails to link, and so do those that
// make blocking communicators, which cannot safely be aborted.

#include <nccl.h>

#include <algorithm>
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
  bool set_up = false;
  // Calls that were accepted. They reach their streams when the state is asked for a second time.
  std::vector<hopwave::emulator::Call> in_progress;
  bool asked = false;
};

namespace hopwave::emulator {
namespace {

constexpr int kAbsent = -1;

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

constinit const char* last_reason = "";

constinit thread_local int group_depth = 0;
constinit thread_local ncclResult_t group_error = ncclSuccess;
thread_local std::vector<std::pair<ncclComm_t, Call>> group_calls;
constinit thread_local bool group_sets_up = false;

ncclResult_t Refuse(ncclResult_t result, const char* reason) {
  last_reason = reason;
  if (group_depth > 0) group_error = result;
  return result;
}

ncclComm& Find(ncclComm_t comm) {
  if (!TheRegistry().communicators.contains(comm)) {
    Fault("a communicator was used before it was made, or after it was destroyed or aborted");
  }
  return *comm;
}

ncclResult_t Join(uint64_t id, int size, int rank, ncclComm_t* comm) {
  const MachineLock lock;
  *comm = nullptr;
  Registry& registry = TheRegistry();
  if (rank < 0 || rank >= size) return Refuse(ncclInvalidArgument, "the rank is out of range");
  if (id == 0 || id > registry.last_id) return Refuse(ncclInvalidArgument, "unknown unique id");

  if (!registry.forming.contains(id)) {
    registry.forming[id] = std::make_shared<Clique>(Clique{std::vector(size, kAbsent)});
  }
  const std::shared_ptr<Clique> clique = registry.forming[id];
  if (clique->size() != size) Fault("ranks disagree: {} or {} ranks", clique->size(), size);
  if (clique->devices[rank] != kAbsent) Fault("ranks disagree: two claim to be rank {}", rank);
  if (!settings.stalled_set_up.Strikes()) clique->devices[rank] = current_device;
  if (std::ranges::count(clique->devices, kAbsent) == 0) registry.forming.erase(id);
  WakeSleepers();

  auto communicator = std::make_unique<ncclComm>(ncclComm{clique, rank});
  *comm = communicator.get();
  registry.communicators[*comm] = std::move(communicator);
  group_sets_up = group_depth > 0;
  return group_depth > 0 ? ncclSuccess : ncclInProgress;
}

ncclResult_t StateOf(ncclComm& comm, MachineLock& lock) {
  const std::vector<int>& devices = comm.clique->devices;
  if (std::ranges::count(devices, kAbsent) > 0) {
    lock.Sleep();
    return ncclInProgress;
  }
  if (std::set(devices.begin(), devices.end()).size() != devices.size()) {
    return Refuse(ncclInvalidUsage, "two ranks are on one device");
  }
  comm.set_up = true;
  if (comm.in_progress.empty()) return ncclSuccess;
  comm.asked = !comm.asked;
  if (comm.asked) return ncclInProgress;
  EnqueueGroup(std::exchange(comm.in_progress, {}));
  return ncclSuccess;
}

bool IsReady(const ncclComm& comm) { return comm.set_up && comm.in_progress.empty(); }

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
  explicit Stall(const Call& call) : clique_(call.clique), rank_(call.rank) {}

  bool TryFinish() override { return clique_->aborted.contains(rank_); }
  std::string Describe() const override { return "a rank has not aborted its stalled collective"; }

 private:
  std::shared_ptr<Clique> clique_;
  int rank_;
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
  if (!IsReady(*comm)) return Refuse(ncclInvalidArgument, "the last call is still in progress");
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
    call.stream->Enqueue(std::make_unique<Stall>(call));
  }

  ++counter;
  counters.input_bytes[call.stream->device()] += call.input_bytes();
  // NCCL drops an empty collective without telling the peers.
  if (call.collective() && call.count == 0) return ncclSuccess;
  if (group_depth > 0) {
    group_calls.emplace_back(comm, std::move(call));
    return ncclSuccess;
  }
  comm->in_progress.push_back(std::move(call));
  return ncclInProgress;
}

ncclResult_t Release(ncclComm_t comm, bool abort) {
  if (comm == nullptr) return ncclSuccess;
  const MachineLock lock;
  if (abort) {
    Find(comm).clique->aborted.insert(comm->rank);
  } else if (!IsReady(Find(comm))) {
    Fault("a communicator was destroyed with a call in progress");
  } else if (!comm->clique->aborted.empty()) {
    Fault("a communicator was destroyed after a peer's abort, which may wait for that peer");
  }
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
  return last_reason;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* uniqueId) {
  const MachineLock lock;
  const uint64_t id = ++TheRegistry().last_id;
  *uniqueId = {};
  std::memcpy(uniqueId->internal, &id, sizeof(id));
  return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int nranks, ncclUniqueId commId, int rank,
                                    ncclConfig_t* config) {
  if (config == nullptr || config->blocking != 0) Fault("blocking communicators are not modelled");
  uint64_t id = 0;
  std::memcpy(&id, commId.internal, sizeof(id));
  return Join(id, nranks, rank, comm);
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) { return Release(comm, false); }

ncclResult_t ncclCommAbort(ncclComm_t comm) { return Release(comm, true); }

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* asyncError) {
  MachineLock lock;
  if (comm == nullptr) return Refuse(ncclInvalidArgument, "the communicator is null");
  *asyncError = StateOf(Find(comm), lock);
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
  auto calls = std::exchange(group_calls, {});
  const bool in_progress = std::exchange(group_sets_up, false) || !calls.empty();
  if (group_error != ncclSuccess) return std::exchange(group_error, ncclSuccess);
  for (auto& [comm, call] : calls) Find(comm).in_progress.push_back(std::move(call));
  return in_progress ? ncclInProgress : ncclSuccess;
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
