// Stands in for CUB's header, which only nvcc can compile. Like CUB's, a scan needs a barrier
// before its storage is used again.
#pragma once

#include <cub/warp/warp_scan.cuh>

namespace cub {

enum BlockScanAlgorithm { BLOCK_SCAN_WARP_SCANS };  // NOLINT(readability-identifier-naming)

template <typename T, int kThreads, BlockScanAlgorithm>
class BlockScan {
 public:
  struct TempStorage {
    T warp_sums[kThreads / 32];
  };

  explicit BlockScan(TempStorage& storage) : storage_(storage) {}

  void ExclusiveSum(T own, T& before, T& total) {
    typename WarpScan<T>::TempStorage none;
    WarpScan<T>(none).InclusiveSum(own, before);
    if (threadIdx.x % 32 == 31) storage_.warp_sums[threadIdx.x / 32] = before;
    __syncthreads();
    before -= own;
    total = 0;
    for (unsigned warp = 0; const T sum : storage_.warp_sums) {
      if (warp++ < threadIdx.x / 32) before += sum;
      total += sum;
    }
  }

 private:
  TempStorage& storage_;
};

}  // namespace cub
