// Turning the CUDA runtime's results into errors.
#pragma once

#include <cuda_runtime_api.h>

namespace hopwave {

// Raises kInternal, naming `what`, unless `status` is success.
void CheckCuda(cudaError_t status, const char* what);

}  // namespace hopwave
