// Stands in for CUB's header, which only nvcc can compile.
#pragma once

#include <cuda_runtime.h>

namespace cub {

template <typename T>
class WarpScan {
 public:
  struct TempStorage {};

  explicit WarpScan(TempStorage& /*storage*/) {}

  void InclusiveSum(T own, T& sum) {
    sum = own;
    for (unsigned distance = 1; distance < 32; distance *= 2) {
      const T below = __shfl_up_sync(~0U, sum, distance);
      if (threadIdx.x % 32 >= distance) sum += below;
    }
  }
};

}  // namespace cub
