// Device memory for the work of one stream.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace hopwave::gpu {

// cudaMalloc and cudaFree take longer than most kernels, so freed blocks are kept for the next
// call. The stream's order makes it safe to use one again at once. CUDA's own pools would do that
// too, but their memory is closed to other GPUs, which NCCL may have read and write it.
class BlockPool : public std::enable_shared_from_this<BlockPool> {
 public:
  explicit BlockPool(size_t spare_limit);
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;
  ~BlockPool() { ReleaseSpares(); }

  // Null if the device has no room, even without the spares.
  std::shared_ptr<void> Allocate(size_t bytes);

  void ReleaseSpares() { ShrinkTo(0, 0); }

  // Without the spares. Any thread may ask.
  size_t bytes_in_use() const { return bytes_in_use_; }

 private:
  struct Block {
    void* start = nullptr;
    size_t bytes = 0;
  };

  Block TakeSpare(size_t bytes);
  void Keep(Block block);
  void ShrinkTo(size_t bytes, size_t blocks);

  size_t spare_limit_;
  size_t spare_bytes_ = 0;
  std::atomic<size_t> bytes_in_use_ = 0;
  std::vector<Block> spares_;  // The oldest first.
};

}  // namespace hopwave::gpu
