#include "kernels/cuda/status.h"

#include "base/fail.h"

namespace hopwave {

void CheckCuda(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  Fail(ErrorCode::kInternal, "CUDA failed to {}: {}", what, cudaGetErrorString(status));
}

}  // namespace hopwave
