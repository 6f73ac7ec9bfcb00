#include "kernels/cuda/block_pool.h"

#include <algorithm>

#include "kernels/cuda/status.h"

namespace hopwave::gpu {
namespace {

constexpr size_t kMostSpares = 64;

}  // namespace

void* BlockPool::AllocateFresh(size_t bytes) const {
  void* start = nullptr;
  const cudaError_t status = kind_.allocate(&start, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // Running out is not sticky, but it would be reported again.
    return nullptr;
  }
  CheckCuda(status, "allocate memory");
  return start;
}

BlockPool::BlockPool(MemoryKind kind, size_t spare_limit) : kind_(kind), spare_limit_(spare_limit) {
  spares_.reserve(kMostSpares);
}

std::shared_ptr<void> BlockPool::Allocate(size_t bytes) {
  Block block = TakeSpare(bytes);
  if (block.start == nullptr) block = {AllocateFresh(bytes), bytes};
  if (block.start == nullptr) {
    ReleaseSpares();
    block.start = AllocateFresh(bytes);
  }
  if (block.start == nullptr) return nullptr;
  bytes_in_use_ += block.bytes;
  return {block.start, [pool = shared_from_this(), block](void* /*start*/) { pool->Keep(block); }};
}

// The smallest that is large enough, and wastes no more than a fifth of itself.
BlockPool::Block BlockPool::TakeSpare(size_t bytes) {
  // The excess of a block that is too small wraps around.
  const auto excess = [&](Block block) { return block.bytes - bytes; };
  const auto best = std::ranges::min_element(spares_, {}, excess);
  if (best == spares_.end() || excess(*best) > bytes / 4) return {};
  const Block block = *best;
  spares_.erase(best);
  spare_bytes_ -= block.bytes;
  return block;
}

void BlockPool::Keep(Block block) {
  bytes_in_use_ -= block.bytes;
  if (block.bytes > spare_limit_) {
    kind_.free(block.start);
    return;
  }
  ShrinkTo(spare_limit_ - block.bytes, kMostSpares - 1);
  spares_.push_back(block);
  spare_bytes_ += block.bytes;
}

void BlockPool::ShrinkTo(size_t bytes, size_t blocks) {
  while (spare_bytes_ > bytes || spares_.size() > blocks) {
    kind_.free(spares_.front().start);
    spare_bytes_ -= spares_.front().bytes;
    spares_.erase(spares_.begin());
  }
}

}  // namespace hopwave::gpu
