// Shapes, strides and broadcasting. A bad one raises kInvalidArgument, naming the tensor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory.h"
#include "tensor/dtype.h"

namespace hopwave {

inline constexpr size_t kMaxAxes = 16;

// Sizes, or steps in elements, one for each axis.
using Shape = std::vector<int64_t>;

// "[5, 3, 4]".
std::string Describe(const Shape& shape);

// Stops at 2^60, which no memory holds, and whose bytes can still be counted.
uint64_t ElementsOf(std::span<const int64_t> shape);

// At one position along the first axis, which there must be.
inline uint64_t ElementsPerRow(std::span<const int64_t> shape) {
  return ElementsOf(shape.subspan(1));
}

Shape RowMajorStrides(const Shape& shape);

// Lined up from the right, sizes must be equal or 1.
Shape BroadcastShapes(const Shape& a, std::string_view a_name, const Shape& b,
                      std::string_view b_name);

// Borrowed elements, aligned for their type. No size or stride is negative.
struct TensorView {
  // Checks a caller's description. With no strides the tensor is row-major. `data` is left null:
  // point it at extent_bytes() bytes.
  static TensorView Described(std::string_view name, DType dtype, Shape shape, Shape strides = {});

  size_t rank() const { return shape.size(); }
  uint64_t elements() const { return ElementsOf(shape); }

  // From the first element to the end of the last. It stops growing as ElementsOf() does.
  uint64_t extent_bytes() const;

  bool row_major() const;

  // Adds axes on the left, and repeats those of size 1. The shapes must broadcast to `to`.
  TensorView Stretched(const Shape& to) const;

  // Axis i of the result is axes[i]. One that is left out stays at 0.
  TensorView Permuted(std::span<const size_t> axes) const;

  // With size 1 along each axis on which it only repeats.
  TensorView Unrepeated() const;

  DType dtype = DType::kFloat32;
  Shape shape;
  Shape strides;
  const std::byte* data = nullptr;
};

// Owned elements, row-major.
struct Tensor {
  Tensor() = default;

  // Uninitialised. Raises kResourceExhausted.
  Tensor(DType dtype, Shape shape, const ResultRoom& room = {});

  static Tensor CopyOf(const TensorView& view, const ResultRoom& room = {});

  TensorView view() const { return {dtype, shape, RowMajorStrides(shape), bytes.data()}; }

  template <typename T>
  std::span<T> As() {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  DType dtype = DType::kFloat32;
  Shape shape;
  Array<std::byte> bytes;
};

// The view's elements in row-major order: its own if they lie so, or else a copy in `storage`.
std::span<const std::byte> RowMajorBytes(const TensorView& view, Tensor& storage);

// Calls visit(offset) with the offset of each element of a strided shape, in row-major order.
template <typename Visit>
void ForEachOffset(std::span<const int64_t> shape, std::span<const int64_t> strides, Visit&& visit,
                   int64_t offset = 0) {
  if (shape.empty()) return visit(offset);
  const int64_t size = shape.front();
  const int64_t stride = strides.front();
  if (shape.size() == 1) {
    for (int64_t i = 0; i < size; ++i) visit(offset + i * stride);
    return;
  }
  for (int64_t i = 0; i < size; ++i) {
    ForEachOffset(shape.subspan(1), strides.subspan(1), visit, offset + i * stride);
  }
}

}  // namespace hopwave
