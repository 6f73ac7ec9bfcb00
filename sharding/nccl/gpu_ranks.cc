#include "sharding/gpu_ranks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <string_view>

#include "base/random.h"
#include "kernels/cuda/cuda_device.h"
#include "kernels/cuda/status.h"
#include "kernels/merge_kernels.h"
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

bool IsSetTo(const char* variable, std::string_view value) {
  const char* const found = std::getenv(variable);
  return found != nullptr && found == value;
}

// Whether every one of these GPUs may now read the others' memory. An operator's word to NCCL about
// the links holds here too.
bool EnablePeerAccess(const std::set<int>& gpus) {
  if (IsSetTo("NCCL_P2P_DISABLE", "1") || IsSetTo("NCCL_P2P_LEVEL", "LOC")) return false;
  for (const int reader : gpus) {
    CheckCuda(cudaSetDevice(reader), "select the GPU");
    for (const int owner : gpus) {
      if (owner == reader) continue;
      int possible = 0;
      CheckCuda(cudaDeviceCanAccessPeer(&possible, reader, owner), "describe a link");
      if (possible == 0) return false;
      // It may yet fail: without NVSwitch, a GPU has at most eight peers.
      const cudaError_t status = cudaDeviceEnablePeerAccess(owner, 0);
      cudaGetLastError();
      if (status != cudaSuccess && status != cudaErrorPeerAccessAlreadyEnabled) return false;
    }
  }
  return true;
}

// Some hosts grant peer access, and then deliver other bytes. So each GPU reads a word of every
// one.
bool PeerReadsAreTrue(std::span<Rank> ranks) {
  std::vector<DeviceArray<Word>> words;
  Word right = 0;
  for (Rank& rank : ranks) {
    rank.device->Bind();
    words.emplace_back(*rank.device, Array<Word>{Mix(rank.index + 1), 0});
    right += Mix(rank.index + 1);
  }
  return std::ranges::all_of(ranks, [&](Rank& rank) {
    Device& device = *rank.device;
    Word* const sum = words[rank.index].data() + 1;
    Word found = 0;
    device.Bind();
    for (const auto& word : words)
      device.kernels<MergeKernels>().Fold(FoldOp::kSum, sum, word.data(), 1, 1);
    device.Copy(&found, sum, sizeof(found));
    device.Wait();
    return found == right;
  });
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

void AttachGpus(std::span<Rank> ranks, std::span<const int> ordinals, const RankOptions& options) {
  const std::set gpus(ordinals.begin(), ordinals.end());
  for (Rank& rank : ranks) {
    rank.device =
        std::make_unique<CudaDevice>(ordinals[rank.index], *rank.team, options.max_blocks);
  }
  const bool reads_peers = gpus.size() == 1 || (EnablePeerAccess(gpus) && PeerReadsAreTrue(ranks));
  for (Rank& rank : ranks) rank.reads_peers = reads_peers;
  // NCCL refuses two ranks on one GPU, and one rank has nothing to merge.
  if (ranks.size() == 1 || gpus.size() < ranks.size()) return ConnectThreads(ranks);

  SetNcclDefaults(/*one_host=*/true);
  ncclUniqueId id{};
  CheckNccl(ncclGetUniqueId(&id), "make an id");
  ConnectNccl(ranks, id, options.set_up_limit);
}

void AttachGpu(Rank& rank, int ordinal, const RankOptions& options) {
  rank.device = std::make_unique<CudaDevice>(ordinal, *rank.team, options.max_blocks);
  SetNcclDefaults(rank.processes->membership().count_on_host == rank.count);
  ncclUniqueId id{};
  if (rank.index == 0) CheckNccl(ncclGetUniqueId(&id), "make an id");
  rank.processes->BroadcastFromFirst(BytesIn(id));
  ConnectNccl({&rank, 1}, id, options.set_up_limit);
}

}  // namespace hopwave
