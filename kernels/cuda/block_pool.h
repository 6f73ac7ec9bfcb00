// Device or pinned memory for the work of one stream.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace hopwave::gpu {

struct MemoryKind {
  cudaError_t (*allocate)(void** start, size_t bytes);
  cudaError_t (*free)(void* start);
};

inline constexpr MemoryKind kDeviceMemory{cudaMalloc, cudaFree};
inline constexpr MemoryKind kPinnedMemory{cudaMallocHost, cudaFreeHost};

// Allocating and freeing take longer than most kernels, so freed blocks are kept for the next
// call. The stream's order makes it safe to use one again at once. CUDA's own pools would do that
// too, but their memory is closed to other GPUs, which NCCL may have read and write it.
class BlockPool : public std::enable_shared_from_this<BlockPool> {
 public:
  BlockPool(MemoryKind kind, size_t spare_limit);
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;
  ~BlockPool() { ReleaseSpares(); }

  // Null if there is no room, even without the spares.
  std::shared_ptr<void> Allocate(size_t bytes);

  void ReleaseSpares() { ShrinkTo(0, 0); }

  // Without the spares. Any thread may ask.
  size_t bytes_in_use() const { return bytes_in_use_; }

 private:
  struct Block {
    void* start = nullptr;
    size_t bytes = 0;
  };

  void* AllocateFresh(size_t bytes) const;
  Block TakeSpare(size_t bytes);
  void Keep(Block block);
  void ShrinkTo(size_t bytes, size_t blocks);

  MemoryKind kind_;
  size_t spare_limit_;
  size_t spare_bytes_ = 0;
  std::atomic<size_t> bytes_in_use_ = 0;
  std::vector<Block> spares_;  // The oldest first.
};

}  // namespace hopwave::gpu
