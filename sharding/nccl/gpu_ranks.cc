#include "sharding/gpu_ranks.h"

#include <fmt/core.h>

#include <cstdlib>
#include <set>
#include <vector>

#include "kernels/cuda/cuda_device.h"
#include "sharding/nccl/nccl_communicator.h"
#include "sharding/thread_communicator.h"

namespace hopwave {

GpuCensus CountGpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    return {0, fmt::format("this host has no NVIDIA driver for CUDA {}", CUDART_VERSION / 1000)};
  }
  if (status != cudaSuccess) return {0, cudaGetErrorString(status)};
  return {count, count == 0 ? "CUDA sees no GPU" : ""};
}

void AttachGpus(std::span<Rank> ranks, std::span<const int> ordinals, unsigned max_blocks) {
  std::vector<CudaDevice*> devices;
  for (Rank& rank : ranks) {
    auto device = std::make_unique<CudaDevice>(ordinals[rank.index], *rank.team, max_blocks);
    devices.push_back(device.get());
    rank.device = std::move(device);
  }
  // NCCL refuses two ranks on one GPU, and one rank has nothing to merge.
  if (ranks.size() == 1 || std::set(ordinals.begin(), ordinals.end()).size() < ranks.size()) {
    return ConnectThreads(ranks);
  }

  // NCCL listens on sockets even inside one process. They need not face the network.
  setenv("NCCL_SOCKET_IFNAME", "lo", /*overwrite=*/0);
  // It would otherwise connect each algorithm, and allocate for it, in the middle of some search.
  setenv("NCCL_RUNTIME_CONNECT", "0", /*overwrite=*/0);
  std::vector<ncclComm_t> comms(ranks.size());
  CheckNccl(ncclCommInitAll(comms.data(), static_cast<int>(comms.size()), ordinals.data()),
            "connect the GPUs");
  const auto failed = std::make_shared<std::atomic<bool>>(false);
  for (Rank& rank : ranks) {
    rank.communicator =
        std::make_unique<NcclCommunicator>(comms[rank.index], rank, *devices[rank.index], failed);
  }
}

}  // namespace hopwave
