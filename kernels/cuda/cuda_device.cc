#include "kernels/cuda/cuda_device.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "kernels/cuda/status.h"

namespace hopwave {
namespace {

// Several waves of blocks even out tiles of unequal cost.
constexpr unsigned kBlocksPerMultiprocessor = 32;

// Freed blocks may keep this share of the GPU's memory, and of the host's, until it is needed.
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

}  // namespace

CudaDevice::CudaDevice(int ordinal, ThreadTeam& team, unsigned max_blocks) {
  CheckCuda(cudaSetDevice(ordinal), "select the GPU");
  cudaDeviceProp properties{};
  CheckCuda(cudaGetDeviceProperties(&properties, ordinal), "describe the GPU");
  info_ = {.backend = "cuda",
           .ordinal = static_cast<uint32_t>(ordinal),
           .name = properties.name,
           .threads = static_cast<uint32_t>(team.size()),
           .memory_bytes = properties.totalGlobalMem};

  stream_ = NewStream();
  aside_ = NewStream();
  blocks_ = std::make_shared<gpu::BlockPool>(gpu::kDeviceMemory, info_.memory_bytes / kSpareShare);
  pinned_ =
      std::make_shared<gpu::BlockPool>(gpu::kPinnedMemory, HostBudget().limit() / kSpareShare);
  copier_ = std::make_unique<gpu::Copier>(
      stream(), team, std::min(kMostBufferBytes, CeilDiv(info_.memory_bytes, kBufferShare)));

  const auto multiprocessors = static_cast<unsigned>(properties.multiProcessorCount);
  target_ = {
      .stream = stream(),
      .copier = copier_.get(),
      .multiprocessors = multiprocessors,
      .max_blocks = max_blocks > 0 ? max_blocks : multiprocessors * kBlocksPerMultiprocessor};
}

CudaDevice::Stream CudaDevice::NewStream() {
  cudaStream_t stream = nullptr;
  CheckCuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return Stream(stream);
}

void CudaDevice::Bind() {
  CheckCuda(cudaSetDevice(static_cast<int>(info_.ordinal)), "select the GPU");
}

void CudaDevice::RefuseFor(size_t bytes) const {
  Fail(
      ErrorCode::kResourceExhausted,
      "not enough memory on GPU {}: {} more is needed, and {} of {} is free; unload a graph or use "
      "more GPUs",
      info_.ordinal, FormatBytes(bytes), FormatBytes(FreeBytes()), FormatBytes(info_.memory_bytes));
}

void CudaDevice::Require(size_t bytes) {
  pinned_->ReleaseSpares();  // A load is coming, which needs the host's memory too.
  if (bytes > FreeBytes()) blocks_->ReleaseSpares();
  if (bytes > FreeBytes()) RefuseFor(bytes);
}

std::shared_ptr<void> CudaDevice::AllocatePinned(size_t bytes) {
  HostBudget().Require(bytes);
  std::shared_ptr<void> block = pinned_->Allocate(bytes);
  if (block == nullptr) {
    Fail(ErrorCode::kResourceExhausted, "cannot pin {} of host memory", FormatBytes(bytes));
  }
  HostBudget().Reserve(bytes);
  return {block.get(), [block, bytes](void* /*start*/) { HostBudget().Release(bytes); }};
}

std::shared_ptr<void> CudaDevice::Allocate(size_t bytes, Placement placement) {
  if (placement == Placement::kPinned) return AllocatePinned(bytes);
  std::shared_ptr<void> block = blocks_->Allocate(bytes);
  if (block == nullptr) RefuseFor(bytes);
  return block;
}

void CudaDevice::Copy(void* to, const void* from, size_t bytes) { copier_->Copy(to, from, bytes); }

void CudaDevice::Fill(void* to, uint8_t value, size_t bytes) {
  CheckCuda(cudaMemsetAsync(to, value, bytes, stream()), "fill memory");
}

void CudaDevice::Wait() { CheckCuda(cudaStreamSynchronize(stream()), "finish its queued work"); }

// Other host memory goes through the copier's buffers, and so waits for the queue anyway.
void CudaDevice::CopyAside(void* to, const void* from, size_t bytes) {
  if (gpu::IsPinned(to) || gpu::IsPinned(from)) {
    CheckCuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, aside_.get()), "copy memory");
  } else {
    Copy(to, from, bytes);
  }
}

void CudaDevice::WaitAside() {
  CheckCuda(cudaStreamSynchronize(aside_.get()), "copy memory");
  Wait();
}

std::shared_ptr<void> CudaDevice::Pin(std::span<std::byte> host) {
  if (cudaHostRegister(host.data(), host.size(), cudaHostRegisterPortable) != cudaSuccess) {
    cudaGetLastError();  // Or the next launch would report it.
    return nullptr;
  }
  return {host.data(), [](void* start) { cudaHostUnregister(start); }};
}

}  // namespace hopwave
