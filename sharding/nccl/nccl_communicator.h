// Collectives through NCCL, queued on the device's own stream.
#pragma once

#include <nccl.h>

#include <atomic>
#include <memory>

#include "kernels/cuda/cuda_device.h"
#include "sharding/rank.h"

namespace hopwave {

// Raises kUnavailable, naming `what`, unless `result` is success.
void CheckNccl(ncclResult_t result, const char* what);

class NcclCommunicator final : public Communicator {
 public:
  // Takes over `comm`. The ranks of one process share `failed`, by which they learn of a peer's
  // failure at once, and not by waiting out the time limit.
  NcclCommunicator(ncclComm_t comm, const Rank& rank, const CudaDevice& device,
                   std::shared_ptr<std::atomic<bool>> failed);
  ~NcclCommunicator() override;

  NcclCommunicator(const NcclCommunicator&) = delete;
  NcclCommunicator& operator=(const NcclCommunicator&) = delete;

  void AllReduceSum(Word* words, size_t count) override;
  void AllGather(std::initializer_list<Parts> arrays) override;
  void AllToAll(Parts send, void* receive) override;
  void Wait() override;
  void Interrupt() override { *failed_ = true; }
  void Abandon() override;

 private:
  ncclComm_t comm_;
  int rank_;
  int ranks_;
  cudaStream_t stream_;
  std::shared_ptr<ProcessGroup> processes_;  // Its failure also ends a wait.
  std::shared_ptr<std::atomic<bool>> failed_;
};

}  // namespace hopwave
