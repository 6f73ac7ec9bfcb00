// Arrays of numbers: views that a call borrows, and results that it hands over.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/terms.h"

namespace hopwave::client {

using hopwave::DType;
using hopwave::NameOf;

// C++20 has no half types, so they travel as their bits.
enum class Float16 : uint16_t {};
enum class BFloat16 : uint16_t {};

constexpr size_t SizeOf(DType dtype) { return BytesOf(dtype); }

template <typename T>
consteval DType DTypeOf() {
  if constexpr (std::is_same_v<T, float>) {
    return DType::kFloat32;
  } else if constexpr (std::is_same_v<T, double>) {
    return DType::kFloat64;
  } else if constexpr (std::is_same_v<T, Float16>) {
    return DType::kFloat16;
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return DType::kBFloat16;
  } else if constexpr (std::is_same_v<T, int32_t>) {
    return DType::kInt32;
  } else {
    static_assert(std::is_same_v<T, int64_t>, "a tensor cannot hold this type");
    return DType::kInt64;
  }
}

// The size of each axis. A scalar has none.
using Shape = std::vector<int64_t>;

// A tensor whose bytes the caller keeps until the call returns. All of them are sent, and the
// server checks that the view stays inside them.
struct TensorView {
  DType dtype = DType::kFloat32;
  Shape shape;
  std::vector<int64_t> strides;  // In elements, and never negative. With none, it is row-major.
  std::span<const std::byte> bytes;
};

// Views a std::vector, a std::span or the like.
template <std::ranges::contiguous_range Values>
TensorView View(const Values& values, Shape shape, std::vector<int64_t> strides = {}) {
  return {DTypeOf<std::ranges::range_value_t<Values>>(), std::move(shape), std::move(strides),
          std::as_bytes(std::span(values))};
}

// With one axis.
template <std::ranges::contiguous_range Values>
TensorView View(const Values& values) {
  return View(values, {std::ssize(values)});
}

// Raises kInvalidArgument unless T is the type of the elements.
template <typename T, typename Byte>
std::span<T> ValuesIn(std::span<Byte> bytes, DType dtype) {
  constexpr DType kWanted = DTypeOf<std::remove_const_t<T>>();
  if (dtype == kWanted) return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  throw Error(ErrorCode::kInvalidArgument, "the tensor holds " + std::string(NameOf(dtype)) +
                                               ", not " + std::string(NameOf(kWanted)));
}

// A row-major tensor to fill, from Client::Empty(). Copies share its bytes.
struct Buffer {
  template <typename T>
  std::span<T> values() const {
    return ValuesIn<T>(std::span(bytes), dtype);
  }

  operator TensorView() const { return {dtype, shape, {}, bytes}; }

  DType dtype = DType::kFloat32;
  Shape shape;
  std::span<std::byte> bytes;
  std::shared_ptr<void> owner;
};

// A row-major tensor that owns its bytes. One that was not asked for has the shape [0].
struct Tensor {
  template <typename T>
  std::span<const T> values() const {
    return ValuesIn<const T>(std::span(bytes), dtype);
  }

  // One call's result may be the next one's input.
  operator TensorView() const { return {dtype, shape, {}, bytes}; }

  // Compares bits, so a NaN equals itself.
  bool operator==(const Tensor&) const = default;

  DType dtype = DType::kFloat32;
  Shape shape = {0};
  std::vector<std::byte> bytes;
};

}  // namespace hopwave::client
