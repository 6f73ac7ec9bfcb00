#include "kernels/cuda/cuda_device.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "kernels/cuda/cuda_kernels.h"
#include "kernels/cuda/status.h"

namespace hopwave {
namespace {

// Several waves of blocks even out tiles of unequal cost.
constexpr unsigned kBlocksPerMultiprocessor = 32;

// Freed blocks may keep this share of the GPU's memory, until something else needs it.
constexpr size_t kSpareShare = 32;

// A copy's pinned buffers have the smaller of these sizes.
constexpr size_t kBufferShare = 4096;
constexpr size_t kMostBufferBytes = size_t{4} << 20;

size_t FreeBytes() {
  size_t free = 0;
  size_t total = 0;
  CheckCuda(cudaMemGetInfo(&free, &total), "measure free memory");
  return free;
}

std::shared_ptr<void> AllocatePinned(size_t bytes) {
  void* block = nullptr;
  const cudaError_t status = cudaMallocHost(&block, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // Running out is not sticky, but it would be reported again.
    Fail(ErrorCode::kResourceExhausted, "cannot pin {} of host memory", FormatBytes(bytes));
  }
  CheckCuda(status, "pin host memory");
  return {block, cudaFreeHost};
}

}  // namespace

CudaDevice::CudaDevice(int ordinal, ThreadTeam& team, unsigned max_blocks) {
  CheckCuda(cudaSetDevice(ordinal), "select the GPU");
  cudaDeviceProp properties{};
  CheckCuda(cudaGetDeviceProperties(&properties, ordinal), "describe the GPU");
  info_ = {.backend = "cuda",
           .ordinal = ordinal,
           .name = properties.name,
           .threads = team.size(),
           .memory_bytes = properties.totalGlobalMem};

  cudaStream_t stream = nullptr;
  CheckCuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  stream_.reset(stream);
  blocks_ = std::make_shared<gpu::BlockPool>(info_.memory_bytes / kSpareShare);
  copier_ = std::make_unique<gpu::Copier>(
      stream, team, std::min(kMostBufferBytes, CeilDiv(info_.memory_bytes, kBufferShare)));

  const auto multiprocessors = static_cast<unsigned>(properties.multiProcessorCount);
  const gpu::LaunchTarget target{
      .stream = stream,
      .copier = copier_.get(),
      .multiprocessors = multiprocessors,
      .max_blocks = max_blocks > 0 ? max_blocks : multiprocessors * kBlocksPerMultiprocessor};
  search_ = gpu::LoadSearchKernels(target);
  batch_ = gpu::LoadBatchKernels(target);
  merge_ = gpu::LoadMergeKernels(target);
  tensor_ = gpu::LoadTensorKernels(target);
  neighbors_ = gpu::LoadNeighborKernels(target);
}

void CudaDevice::Bind() { CheckCuda(cudaSetDevice(info_.ordinal), "select the GPU"); }

void CudaDevice::RefuseFor(size_t bytes) const {
  Fail(
      ErrorCode::kResourceExhausted,
      "not enough memory on GPU {}: {} more is needed, and {} of {} is free; unload a graph or use "
      "more GPUs",
      info_.ordinal, FormatBytes(bytes), FormatBytes(FreeBytes()), FormatBytes(info_.memory_bytes));
}

void CudaDevice::Require(size_t bytes) {
  if (bytes > FreeBytes()) blocks_->ReleaseSpares();
  if (bytes > FreeBytes()) RefuseFor(bytes);
}

std::shared_ptr<void> CudaDevice::Allocate(size_t bytes, Placement placement) {
  if (placement == Placement::kStaging) return AllocatePinned(bytes);
  std::shared_ptr<void> block = blocks_->Allocate(bytes);
  if (block == nullptr) RefuseFor(bytes);
  return block;
}

void CudaDevice::Copy(void* to, const void* from, size_t bytes) { copier_->Copy(to, from, bytes); }

void CudaDevice::Fill(void* to, uint8_t value, size_t bytes) {
  CheckCuda(cudaMemsetAsync(to, value, bytes, stream()), "fill memory");
}

void CudaDevice::Wait() { CheckCuda(cudaStreamSynchronize(stream()), "finish its queued work"); }

}  // namespace hopwave
