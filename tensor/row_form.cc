#include "tensor/row_form.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"

namespace hopwave {
namespace {

// Leaves a number free to mean "none".
constexpr uint64_t kMaxCount = UINT32_MAX - 1;

uint32_t CountOf(std::span<const int64_t> sizes, const char* what) {
  const uint64_t count = ElementsOf(sizes);
  if (count > kMaxCount) {
    Fail(ErrorCode::kInvalidArgument, "the call has {} {}, and the limit is {}; split it", count,
         what, kMaxCount);
  }
  return static_cast<uint32_t>(count);
}

// Row-major strides that stay in place along an axis of size 1, however far it is stretched.
Shape StepsThrough(const Shape& shape) {
  return TensorView{.shape = shape, .strides = RowMajorStrides(shape)}.Stretched(shape).strides;
}

}  // namespace

RowForm::RowForm(const Indexing& indexing, const Shape& distinct_target) {
  const TensorView& index = indexing.index;
  const TensorView distinct = index.Unrepeated();
  std::vector<size_t> column_axes;
  for (size_t axis = 0; axis < index.rank(); ++axis) {
    const bool column = axis != indexing.dim && distinct.shape[axis] == 1 &&
                        index.shape[axis] == indexing.target[axis];
    (column ? column_axes : axes_).push_back(axis);
  }
  item_axes_ = axes_.size();
  axes_.insert(axes_.end(), column_axes.begin(), column_axes.end());

  const Shape target = ToRows(indexing.target);
  row_shape_ = ToRows(distinct_target);
  row_shape_.resize(item_axes_);
  rows_ = CountOf(row_shape_, "rows to index");
  width_ = CountOf(std::span(target).subspan(item_axes_), "elements in a row");
  MakeKeys(indexing);
}

void RowForm::MakeKeys(const Indexing& indexing) {
  const TensorView index = indexing.index.Permuted(std::span(axes_).first(item_axes_));
  keys_.resize(CountOf(index.shape, "indices"));
  if (keys_.empty()) return;

  const auto dim = static_cast<size_t>(std::ranges::find(axes_, indexing.dim) - axes_.begin());
  positions_ = {.period = static_cast<uint32_t>(RowMajorStrides(index.shape)[dim]),
                .size = static_cast<uint32_t>(index.shape[dim])};

  Shape row_strides = StepsThrough(row_shape_);
  const int64_t dim_stride = std::exchange(row_strides[dim], 0);
  Tensor storage;
  const std::byte* const values = RowMajorBytes(index, storage).data();
  const auto fill = [&]<typename Index>(Index /*value*/) {
    const auto* value = reinterpret_cast<const Index*>(values);
    uint32_t* key = keys_.data();
    ForEachOffset(index.shape, row_strides, [&](int64_t row) {
      *key++ = static_cast<uint32_t>(row + *value++ * dim_stride);
    });
  };
  index.dtype == DType::kInt32 ? fill(int32_t{}) : fill(int64_t{});
  sorted_ = std::ranges::is_sorted(keys_);
}

RowForm::Product RowForm::Operands(const TensorView& src, const std::optional<TensorView>& weight) {
  if (keys_.empty()) return {};
  const TensorView values = ToRows(src);
  if (!weight) return {.values = Pack(values, false)};

  const auto needs_tables = [&](const TensorView& rows, uint64_t plain_width) {
    const Shape distinct = rows.Unrepeated().shape;
    const uint64_t items = ElementsOf(std::span(distinct).first(item_axes_));
    return (items > 1 && items < keys_.size()) ||
           ElementsOf(std::span(distinct).subspan(item_axes_)) != plain_width;
  };
  const TensorView weights = ToRows(*weight);
  if (needs_tables(values, width_) || needs_tables(weights, 1))
    return {Pack(values, true), Pack(weights, true)};
  return {Pack(values, false), Pack(weight->Permuted(std::span(axes_).first(item_axes_)), false)};
}

// Repeats are not written out where a step of 0 or a table can stand for them.
RowOperand RowForm::Pack(TensorView rows, bool with_tables) {
  const Shape whole = rows.shape;
  const Shape distinct = rows.Unrepeated().shape;
  const uint64_t items = ElementsOf(std::span(distinct).first(item_axes_));
  if (with_tables) rows.shape = distinct;
  if (items == 1) std::fill_n(rows.shape.begin(), item_axes_, 1);
  RowOperand operand{
      .bytes = RowMajorBytes(rows, copies_.emplace_back()),
      .step = items == 1 ? 0 : ElementsOf(std::span(rows.shape).subspan(item_axes_))};
  if (!with_tables) return operand;
  operand.columns =
      MakeTable(std::span(whole).subspan(item_axes_), std::span(distinct).subspan(item_axes_));
  if (items > 1 && items < keys_.size()) {
    operand.rows =
        MakeTable(std::span(whole).first(item_axes_), std::span(distinct).first(item_axes_));
  }
  return operand;
}

// For each position in `whole`, where it falls in `distinct`.
std::span<const uint32_t> RowForm::MakeTable(std::span<const int64_t> whole,
                                             std::span<const int64_t> distinct) {
  Array<uint32_t>& table = tables_.emplace_back();
  table.reserve(ElementsOf(whole));
  ForEachOffset(whole, StepsThrough({distinct.begin(), distinct.end()}),
                [&](int64_t offset) { table.push_back(static_cast<uint32_t>(offset)); });
  return table;
}

std::span<const std::byte> RowForm::DistinctRows(const TensorView& target) {
  TensorView rows = ToRows(target);
  std::ranges::copy(row_shape_, rows.shape.begin());
  return RowMajorBytes(rows, copies_.emplace_back());
}

Shape RowForm::ToRows(const Shape& shape) const {
  Shape permuted;
  for (const size_t axis : axes_) permuted.push_back(shape[axis]);
  return permuted;
}

Tensor RowForm::FromRows(Tensor rows, const ResultRoom& room) const {
  std::vector<size_t> inverse(axes_.size());
  for (size_t i = 0; i < axes_.size(); ++i) inverse[axes_[i]] = i;
  const TensorView view = rows.view().Permuted(inverse);
  if (!view.row_major()) return Tensor::CopyOf(view, room);
  rows.shape = view.shape;
  return rows;
}

}  // namespace hopwave
