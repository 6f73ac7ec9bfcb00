// A stored feature matrix: its rows in public order, and after them a log of updates.
#pragma once

#include <cstdint>
#include <span>

#include "storage/records.h"
#include "tensor/tensor.h"

namespace hopwave {

// Write the header, then all the rows in pieces of any size, and later any number of updates.
// `missing` are the positions whose rows stand for none, until an update gives them one.
void WriteMatrixHeader(RecordWriter& file, DType dtype, const Shape& shape,
                       std::span<const uint32_t> missing);
void WriteMatrixRows(RecordWriter& file, std::span<const std::byte> rows);
void WriteMatrixUpdate(RecordWriter& file, std::span<const uint32_t> positions,
                       std::span<const std::byte> rows);

// Row positions[i] of a matrix is to be row i of `rows`.
struct MatrixPatch {
  bool is_update = false;
  Array<uint32_t> positions;  // An update's may repeat.
  Tensor rows;
};

// Whatever is not a matrix for a graph of that many vertices raises Damage. The graph may have
// grown since the rows were written, and those of its later vertices are then left out.
class MatrixReader {
 public:
  MatrixReader(RecordReader& file, uint32_t vertices);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }  // As it was written.
  std::span<const uint32_t> missing() const { return missing_; }

  // The rows, and then the updates. Returns false after the last.
  bool Next(MatrixPatch& patch);

 private:
  RecordReader& file_;
  uint32_t vertices_;
  DType dtype_ = DType::kFloat32;
  Shape shape_;
  Array<uint32_t> missing_;
  uint64_t row_bytes_ = 0;
  uint32_t rows_read_ = 0;
};

}  // namespace hopwave
