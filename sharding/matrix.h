// A matrix whose rows are spread over the ranks.
#pragma once

#include <cstdint>

#include "tensor/dtype.h"

namespace hopwave {

// Rank r holds the rows [r * stride, r * stride + rows), row-major on its device. Where the stride
// is an Ownership's, a vertex is the number of its own row.
struct Matrix {
  DType dtype;
  uint32_t width;  // At least 1.
  uint32_t stride;
  uint32_t rows;

  uint64_t row_bytes() const { return width * BytesOf(dtype); }
  uint64_t bytes_each() const { return rows * row_bytes(); }
};

}  // namespace hopwave
