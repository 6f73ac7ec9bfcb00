#include "sharding/gpu_ranks.h"

#include <fmt/core.h>

#include <cstdlib>
#include <set>
#include <vector>

#include "kernels/cuda/cuda_device.h"
#include "sharding/nccl/nccl_communicator.h"
#include "sharding/thread_communicator.h"

namespace hopwave {
namespace {

void SetNcclDefaults(bool one_host) {
  // NCCL listens on sockets even inside one process. They need not face the network.
  if (one_host) setenv("NCCL_SOCKET_IFNAME", "lo", /*overwrite=*/0);
  // It would otherwise connect each algorithm, and allocate for it, in the middle of some search.
  setenv("NCCL_RUNTIME_CONNECT", "0", /*overwrite=*/0);
}

}  // namespace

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

  SetNcclDefaults(/*one_host=*/true);
  std::vector<ncclComm_t> comms(ranks.size());
  CheckNccl(ncclCommInitAll(comms.data(), static_cast<int>(comms.size()), ordinals.data()),
            "connect the GPUs");
  const auto failed = std::make_shared<std::atomic<bool>>(false);
  for (Rank& rank : ranks) {
    rank.communicator =
        std::make_unique<NcclCommunicator>(comms[rank.index], rank, *devices[rank.index], failed);
  }
}

void AttachGpu(Rank& rank, int ordinal, unsigned max_blocks) {
  auto device = std::make_unique<CudaDevice>(ordinal, *rank.team, max_blocks);
  device->Bind();
  SetNcclDefaults(rank.processes->membership().count_on_host == rank.count);
  ncclUniqueId id{};
  if (rank.index == 0) CheckNccl(ncclGetUniqueId(&id), "make an id");
  rank.processes->BroadcastFromFirst(BytesIn(id));
  ncclComm_t comm = nullptr;
  CheckNccl(ncclCommInitRank(&comm, static_cast<int>(rank.count), id, static_cast<int>(rank.index)),
            "connect the GPUs, of which each rank needs its own");
  rank.communicator = std::make_shared<NcclCommunicator>(
      comm, rank, *device, std::make_shared<std::atomic<bool>>(false));
  rank.device = std::move(device);
}

}  // namespace hopwave
