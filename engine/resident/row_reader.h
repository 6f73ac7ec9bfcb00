// Reading a matrix's rows out for a caller.
#pragma once

#include <memory>
#include <span>

#include "engine/resident/features.h"

namespace hopwave {

// Rows on their way to a caller, as they were at one moment. They are copied out at once, unless
// they are many and the matrix is spread over processes. They then stay there, and updates wait
// until this is destroyed.
class RowReader {
 public:
  explicit RowReader(Tensor rows);

  // `rows` must outlive it. `frozen` is the caller's hold on the matrix, if it has one.
  RowReader(std::shared_ptr<const Features> features, std::span<const uint32_t> rows,
            Checkpoint checkpoint, const ResultRoom& room = {}, UpdateLock::Hold frozen = nullptr);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  const Tensor* whole() const { return features_ == nullptr ? &whole_ : nullptr; }
  void ForEachPiece(absl::FunctionRef<void(std::span<const std::byte>)> take) const;

 private:
  DType dtype_;
  Shape shape_;
  Tensor whole_;
  std::shared_ptr<const Features> features_;  // Instead, with the next two.
  std::span<const uint32_t> rows_;
  UpdateLock::Hold frozen_;
};

}  // namespace hopwave
