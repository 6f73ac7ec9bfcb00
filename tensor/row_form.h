// Seeing any scatter or gather as one of whole rows, which is all that the kernels do.
//
// The axes along which the index only repeats become the columns. The positions along the others
// are the items, and each item has a key: the row of the target that it names. With a 1-D index on
// the first axis nothing moves. With a full index, a row is one element.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tensor/operations.h"

namespace hopwave {

// Column c of item i is element i * step + c of `bytes` or, for a weight, i * step. The factors of
// a product may have tables instead, and then columns[c] stands for c, and rows[i], if any, for i.
struct RowOperand {
  std::span<const std::byte> bytes;
  uint64_t step = 0;
  std::span<const uint32_t> columns;
  std::span<const uint32_t> rows;
};

// An item's position along the indexed axis is item / period % size.
struct ItemPositions {
  uint32_t period = 1;
  uint32_t size = 0;
};

// What it returns borrows from it and from the tensors, which are copied only if they lie otherwise
// than as rows.
class RowForm {
 public:
  // The index must have passed CheckIndex(), and the target must have elements. Raises
  // kInvalidArgument if the items, rows or columns do not fit in 32 bits.
  explicit RowForm(const Indexing& indexing) : RowForm(indexing, indexing.target) {}

  // For a target that is only read, and so may repeat. Rows that repeat count once, and share a
  // key.
  RowForm(const Indexing& indexing, const Shape& distinct_target);

  uint32_t rows() const { return rows_; }
  uint32_t width() const { return width_; }
  std::span<const uint32_t> keys() const { return keys_; }
  bool sorted() const { return sorted_; }  // No key is below the one before it.
  ItemPositions positions() const { return positions_; }

  // For tensors of the index's shape. Both results have `columns`, or neither has.
  struct Product {
    RowOperand values;
    RowOperand weights;
  };
  Product Operands(const TensorView& src, const std::optional<TensorView>& weight);

  // The rows of such a target.
  std::span<const std::byte> DistinctRows(const TensorView& target);

  // The axes of a tensor in the order of the rows, and back again.
  TensorView ToRows(const TensorView& tensor) const { return tensor.Permuted(axes_); }
  Shape ToRows(const Shape& shape) const;
  Tensor FromRows(Tensor rows, const ResultRoom& room) const;

 private:
  void MakeKeys(const Indexing& indexing);
  RowOperand Pack(TensorView rows, bool with_tables);
  std::span<const uint32_t> MakeTable(std::span<const int64_t> whole,
                                      std::span<const int64_t> distinct);

  std::vector<size_t> axes_;  // The items' axes, and then the columns'.
  size_t item_axes_ = 0;
  Shape row_shape_;  // The sizes that the keys count through.
  uint32_t rows_ = 0;
  uint32_t width_ = 0;
  Array<uint32_t> keys_;
  bool sorted_ = true;
  ItemPositions positions_;
  std::vector<Tensor> copies_;
  std::vector<Array<uint32_t>> tables_;
};

}  // namespace hopwave
