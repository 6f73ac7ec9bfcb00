#include "kernels/cpu/cpu_device.h"

#include <cstring>

#include "base/mappings.h"
#include "kernels/cpu/cpu_batch.h"
#include "kernels/cpu/cpu_merge.h"
#include "kernels/cpu/cpu_neighbors.h"
#include "kernels/cpu/cpu_search.h"
#include "kernels/cpu/cpu_tensor.h"

namespace hopwave {
namespace {

class CpuDevice final : public Device {
 public:
  CpuDevice(int ordinal, ThreadTeam& team, int threads_for_all)
      : info_{.backend = "cpu",
              .ordinal = ordinal,
              .name = "CPU",
              .threads = team.size(),
              .memory_bytes = HostBudget().limit()},
        team_(team),
        search_(team, threads_for_all),
        batch_(team),
        merge_(team),
        tensor_(team),
        neighbors_(team) {}

  const DeviceInfo& info() const override { return info_; }
  bool shares_host_memory() const override { return true; }
  void Bind() override {}
  uint64_t bytes_in_use() const override { return HostBudget().used(); }
  void Require(size_t bytes) override { HostBudget().Require(bytes); }

  std::shared_ptr<void> Allocate(size_t bytes, Placement /*placement*/) override {
    return {AllocateHost(bytes), [bytes](void* block) { FreeHost(block, bytes); }};
  }

  void Copy(void* to, const void* from, size_t bytes) override { std::memcpy(to, from, bytes); }
  void Wait() override {}

  void Fill(void* to, uint8_t value, size_t bytes) override {
    team_.ForEachRange(bytes, kHugePage, [=](int /*member*/, IndexRange range) {
      std::memset(static_cast<char*>(to) + range.begin, value, range.size());
    });
  }

  SearchKernels& search_kernels() override { return search_; }
  BatchKernels& batch_kernels() override { return batch_; }
  PairKernels* pair_kernels() override { return nullptr; }
  MergeKernels& merge_kernels() override { return merge_; }
  TensorKernels& tensor_kernels() override { return tensor_; }
  NeighborKernels& neighbor_kernels() override { return neighbors_; }

 private:
  DeviceInfo info_;
  ThreadTeam& team_;
  cpu::CpuSearch search_;
  cpu::CpuBatch batch_;
  cpu::CpuMerge merge_;
  cpu::CpuTensor tensor_;
  cpu::CpuNeighbors neighbors_;
};

}  // namespace

std::unique_ptr<Device> OpenCpuDevice(int ordinal, ThreadTeam& team, int threads_for_all) {
  return std::make_unique<CpuDevice>(ordinal, team, threads_for_all);
}

}  // namespace hopwave
