#include "kernels/cuda/cuda_device.h"

#include "base/fail.h"
#include "base/text.h"
#include "kernels/cuda/cuda_kernels.h"
#include "kernels/cuda/status.h"

namespace hopwave {
namespace {

// Several waves of blocks even out tiles of unequal cost.
constexpr unsigned kBlocksPerMultiprocessor = 32;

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
}

void CudaDevice::Bind() { CheckCuda(cudaSetDevice(info_.ordinal), "select the GPU"); }

std::shared_ptr<void> CudaDevice::Allocate(size_t bytes, Placement placement) {
  void* block = nullptr;
  if (placement == Placement::kStaging) {
    CheckCuda(cudaMallocHost(&block, bytes), "pin host memory");
    return {block, cudaFreeHost};
  }
  const cudaError_t status = cudaMalloc(&block, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // Running out is not sticky, but it would be reported again.
    size_t free = 0;
    size_t total = 0;
    CheckCuda(cudaMemGetInfo(&free, &total), "measure free memory");
    Fail(ErrorCode::kResourceExhausted,
         "not enough memory on GPU {}: {} more is needed, and {} of {} is free; unload a graph or "
         "use more GPUs",
         info_.ordinal, FormatBytes(bytes), FormatBytes(free), FormatBytes(total));
  }
  CheckCuda(status, "allocate memory");
  return {block, cudaFree};
}

void CudaDevice::Copy(void* to, const void* from, size_t bytes) {
  CheckCuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copy memory");
}

void CudaDevice::Fill(void* to, uint8_t value, size_t bytes) {
  CheckCuda(cudaMemsetAsync(to, value, bytes, stream()), "fill memory");
}

void CudaDevice::Wait() { CheckCuda(cudaStreamSynchronize(stream()), "finish its queued work"); }

}  // namespace hopwave
