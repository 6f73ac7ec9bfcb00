// The CUDA back end.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "kernels/cuda/block_pool.h"
#include "kernels/cuda/launch_target.h"
#include "kernels/device.h"

namespace hopwave {

// A stream on one GPU, and a second for copies aside. Several may share a GPU.
class CudaDevice final : public Device {
 public:
  // `max_blocks` caps every grid, or is 0 for as many blocks as keep the GPU full.
  CudaDevice(int ordinal, ThreadTeam& team, unsigned max_blocks);

  cudaStream_t stream() const { return stream_.get(); }

  const DeviceInfo& info() const override { return info_; }
  bool shares_host_memory() const override { return false; }
  void Bind() override;
  uint64_t bytes_in_use() const override { return blocks_->bytes_in_use(); }
  void Require(size_t bytes) override;
  std::shared_ptr<void> Allocate(size_t bytes, Placement placement) override;
  void Copy(void* to, const void* from, size_t bytes) override;
  void Fill(void* to, uint8_t value, size_t bytes) override;
  void Wait() override;
  void CopyAside(void* to, const void* from, size_t bytes) override;
  void WaitAside() override;
  std::shared_ptr<void> Pin(std::span<std::byte> host) override;
  const gpu::LaunchTarget* gpu_target() const override { return &target_; }

 private:
  struct DestroyStream {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
  };
  using Stream = std::unique_ptr<CUstream_st, DestroyStream>;

  static Stream NewStream();
  [[noreturn]] void RefuseFor(size_t bytes) const;
  std::shared_ptr<void> AllocatePinned(size_t bytes);

  DeviceInfo info_;
  Stream stream_;
  Stream aside_;
  std::shared_ptr<gpu::BlockPool> blocks_;
  std::shared_ptr<gpu::BlockPool> pinned_;
  std::unique_ptr<gpu::Copier> copier_;
  gpu::LaunchTarget target_{};
};

}  // namespace hopwave
