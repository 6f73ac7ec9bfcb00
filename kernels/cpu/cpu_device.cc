#include "kernels/cpu/cpu_device.h"

#include <cstring>

#include "base/mappings.h"

namespace hopwave {
namespace {

class CpuDevice final : public Device {
 public:
  CpuDevice(int ordinal, ThreadTeam& team, int threads_for_all)
      : info_{.backend = "cpu",
              .ordinal = static_cast<uint32_t>(ordinal),
              .name = "CPU",
              .threads = static_cast<uint32_t>(team.size()),
              .memory_bytes = HostBudget().limit()},
        threads_{team, threads_for_all} {}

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
    threads_.team.ForEachRange(bytes, kHugePage, [=](int /*member*/, IndexRange range) {
      std::memset(static_cast<char*>(to) + range.begin, value, range.size());
    });
  }

  const cpu::Threads* cpu_threads() const override { return &threads_; }

 private:
  DeviceInfo info_;
  cpu::Threads threads_;
};

}  // namespace

std::unique_ptr<Device> OpenCpuDevice(int ordinal, ThreadTeam& team, int threads_for_all) {
  return std::make_unique<CpuDevice>(ordinal, team, threads_for_all);
}

}  // namespace hopwave
