#include "tensor/tensor.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/fail.h"

namespace hopwave {
namespace {

constexpr uint64_t kCountless = uint64_t{1} << 60;

uint64_t CappedProduct(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(std::min<__uint128_t>(static_cast<__uint128_t>(a) * b, kCountless));
}

// The same elements in the same order, along as few axes as possible.
TensorView Coalesced(const TensorView& view) {
  TensorView merged{.dtype = view.dtype, .data = view.data};
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    const int64_t size = view.shape[axis];
    const int64_t stride = view.strides[axis];
    if (size == 1) continue;
    if (merged.rank() > 0 && merged.strides.back() == size * stride) {
      merged.shape.back() *= size;
      merged.strides.back() = stride;
    } else {
      merged.shape.push_back(size);
      merged.strides.push_back(stride);
    }
  }
  return merged;
}

}  // namespace

std::string Describe(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

uint64_t ElementsOf(std::span<const int64_t> shape) {
  uint64_t elements = 1;
  for (const int64_t size : shape) elements = CappedProduct(elements, size);
  return elements;
}

Shape RowMajorStrides(const Shape& shape) {
  Shape strides(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    strides[axis] = static_cast<int64_t>(ElementsOf(std::span(shape).subspan(axis + 1)));
  }
  return strides;
}

Shape BroadcastShapes(const Shape& a, std::string_view a_name, const Shape& b,
                      std::string_view b_name) {
  Shape shape(std::max(a.size(), b.size()));
  for (size_t back = 1; back <= shape.size(); ++back) {
    const int64_t a_size = back <= a.size() ? a[a.size() - back] : 1;
    const int64_t b_size = back <= b.size() ? b[b.size() - back] : 1;
    if (a_size != b_size && a_size != 1 && b_size != 1) {
      Fail(ErrorCode::kInvalidArgument,
           "{} of shape {} and {} of shape {} do not broadcast: along axis {} they have {} and {}; "
           "lined up from the right, sizes must be equal or 1",
           a_name, Describe(a), b_name, Describe(b), shape.size() - back, a_size, b_size);
    }
    shape[shape.size() - back] = a_size == 1 ? b_size : a_size;
  }
  return shape;
}

TensorView TensorView::Described(std::string_view name, DType dtype, Shape shape, Shape strides) {
  const auto negative = [](int64_t number) { return number < 0; };
  if (shape.size() > kMaxAxes) {
    Fail(ErrorCode::kInvalidArgument, "{} has {} axes, and the limit is {}", name, shape.size(),
         kMaxAxes);
  }
  if (std::ranges::any_of(shape, negative)) {
    Fail(ErrorCode::kInvalidArgument, "{} has the shape {}, but no size may be negative", name,
         Describe(shape));
  }
  if (strides.empty()) strides = RowMajorStrides(shape);
  if (strides.size() != shape.size()) {
    Fail(ErrorCode::kInvalidArgument,
         "{} has {} axes and {} strides; give one for each axis, or none", name, shape.size(),
         strides.size());
  }
  if (std::ranges::any_of(strides, negative)) {
    Fail(ErrorCode::kInvalidArgument,
         "{} has the strides {}, but none may be negative; send a contiguous copy", name,
         Describe(strides));
  }
  return {dtype, std::move(shape), std::move(strides)};
}

uint64_t TensorView::extent_bytes() const {
  if (elements() == 0) return 0;
  uint64_t extent = 1;
  for (size_t axis = 0; axis < rank(); ++axis) {
    extent = std::min(extent + CappedProduct(shape[axis] - 1, strides[axis]), kCountless);
  }
  return extent * BytesOf(dtype);
}

bool TensorView::row_major() const {
  const Shape wanted = RowMajorStrides(shape);
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != wanted[axis]) return elements() == 0;
  }
  return true;
}

TensorView TensorView::Stretched(const Shape& to) const {
  TensorView view{dtype, to, Shape(to.size(), 0), data};
  const size_t added = to.size() - rank();
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (shape[axis] != 1) view.strides[added + axis] = strides[axis];
  }
  return view;
}

TensorView TensorView::Permuted(std::span<const size_t> axes) const {
  TensorView view{.dtype = dtype, .data = data};
  for (const size_t axis : axes) {
    view.shape.push_back(shape[axis]);
    view.strides.push_back(strides[axis]);
  }
  return view;
}

TensorView TensorView::Unrepeated() const {
  TensorView view = *this;
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (strides[axis] == 0) view.shape[axis] = std::min<int64_t>(shape[axis], 1);
  }
  return view;
}

Tensor::Tensor(DType dtype, Shape shape, const ResultRoom& room)
    : dtype(dtype), shape(std::move(shape)) {
  const uint64_t size = ElementsOf(this->shape) * BytesOf(dtype);
  HostBudget().Require(size);  // A vector would call an absurd size a logic error.
  bytes = room ? room(size) : Array<std::byte>(size);
}

Tensor Tensor::CopyOf(const TensorView& view, const ResultRoom& room) {
  Tensor copy(view.dtype, view.shape, room);
  if (copy.bytes.empty()) return copy;
  const TensorView from = Coalesced(view);
  VisitDType(view.dtype, [&]<typename T>(T /*element*/) {
    const auto* const elements = reinterpret_cast<const T*>(from.data);
    auto* next = reinterpret_cast<T*>(copy.bytes.data());
    ForEachOffset(from.shape, from.strides, [&](int64_t offset) { *next++ = elements[offset]; });
  });
  return copy;
}

std::span<const std::byte> RowMajorBytes(const TensorView& view, Tensor& storage) {
  if (view.row_major()) return {view.data, view.extent_bytes()};
  storage = Tensor::CopyOf(view);
  return storage.bytes;
}

}  // namespace hopwave
