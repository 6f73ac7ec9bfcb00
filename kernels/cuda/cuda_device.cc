#include "kernels/cuda/cuda_device.h"

#include "base/fail.h"
#include "base/text.h"
#include "kernels/cuda/cuda_kernels.h"
#include "kernels/cuda/status.h"

namespace hopwave {
namespace {

// Several waves of blocks even out tiles of unequal cost.
constexpr unsigned kBlocksPerMultiprocessor = 32;

size_t FreeBytes() {
  size_t free = 0;
  size_t total = 0;
  CheckCuda(cudaMemGetInfo(&free, &total), "measure free memory");
  return free;
}

}  // namespace

CudaDevice::CudaDevice(int ordinal, int host_threads, unsigned max_blocks) {
  CheckCuda(cudaSetDevice(ordinal), "select the GPU");
  cudaDeviceProp properties{};
  CheckCuda(cudaGetDeviceProperties(&properties, ordinal), "describe the GPU");
  info_ = {.backend = "cuda",
           .ordinal = ordinal,
           .name = properties.name,
           .threads = host_threads,
           .memory_bytes = properties.totalGlobalMem};

  cudaStream_t stream = nullptr;
  CheckCuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  stream_.reset(stream);

  const auto multiprocessors = static_cast<unsigned>(properties.multiProcessorCount);
  const gpu::LaunchTarget target{
      .stream = stream,
      .multiprocessors = multiprocessors,
      .max_blocks = max_blocks > 0 ? max_blocks : multiprocessors * kBlocksPerMultiprocessor};
  search_ = gpu::LoadSearchKernels(target);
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
  if (bytes > FreeBytes()) RefuseFor(bytes);
}

std::shared_ptr<void> CudaDevice::Allocate(size_t bytes, Placement placement) {
  const bool staging = placement == Placement::kStaging;
  void* block = nullptr;
  const cudaError_t status = staging ? cudaMallocHost(&block, bytes) : cudaMalloc(&block, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // Running out is not sticky, but it would be reported again.
    if (!staging) RefuseFor(bytes);
    Fail(ErrorCode::kResourceExhausted, "cannot pin {} of host memory", FormatBytes(bytes));
  }
  CheckCuda(status, "allocate memory");
  return {block, staging ? cudaFreeHost : cudaFree};
}

void CudaDevice::Copy(void* to, const void* from, size_t bytes) {
  CheckCuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copy memory");
}

void CudaDevice::Fill(void* to, uint8_t value, size_t bytes) {
  CheckCuda(cudaMemsetAsync(to, value, bytes, stream()), "fill memory");
}

void CudaDevice::Wait() { CheckCuda(cudaStreamSynchronize(stream()), "finish its queued work"); }

}  // namespace hopwave
