// The types of elements, and their arithmetic, for host and device code alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/bits.h"
#include "base/terms.h"

namespace hopwave {

template <typename To, typename From>
HOPWAVE_HOST_DEVICE To BitCast(From from) {
  return __builtin_bit_cast(To, from);
}

// Both half types are storage only. They convert without a branch, so that loops over them
// vectorise, and round to nearest, ties to even.

struct Half {
  Half() = default;

  HOPWAVE_HOST_DEVICE explicit Half(float value) {
    const auto all = BitCast<uint32_t>(value);
    const uint32_t size = all & 0x7fffffff;
    // Adding 0.5 leaves the multiples of 2^-24 in the low bits, rounded by the hardware.
    const uint32_t subnormal = BitCast<uint32_t>(BitCast<float>(size) + 0.5F) - 0x3f000000;
    const uint32_t normal = (size - kRebias + 0xfff + ((size >> 13) & 1)) >> 13;
    const uint32_t finite = size < 0x38800000 ? subnormal : normal < 0x7c00 ? normal : 0x7c00;
    bits = static_cast<uint16_t>((size > 0x7f800000 ? 0x7e00 : finite) | ((all >> 16) & 0x8000));
  }

  HOPWAVE_HOST_DEVICE explicit operator float() const {
    const uint32_t size = bits & 0x7fffU;
    const auto subnormal = BitCast<uint32_t>(BitCast<float>(size | 0x3f000000) - 0.5F);
    const uint32_t normal = (size << 13) + (size < 0x7c00 ? kRebias : 2 * kRebias);
    return BitCast<float>((size < 0x400 ? subnormal : normal) | (bits & 0x8000U) << 16);
  }

  static constexpr uint32_t kRebias = (127 - 15) << 23;
  uint16_t bits;
};

struct BFloat16 {
  BFloat16() = default;

  HOPWAVE_HOST_DEVICE explicit BFloat16(float value) {
    const auto all = BitCast<uint32_t>(value);
    const uint32_t rounded = (all + 0x7fff + ((all >> 16) & 1)) >> 16;
    bits = static_cast<uint16_t>((all & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : rounded);
  }

  HOPWAVE_HOST_DEVICE explicit operator float() const {
    return BitCast<float>(uint32_t{bits} << 16);
  }

  uint16_t bits;
};

// What arithmetic on a T is done in.
template <typename T>
using Widened = std::conditional_t<std::is_class_v<T>, float, T>;

// Integers wrap around, as in PyTorch.
template <typename T>
HOPWAVE_HOST_DEVICE T Plus(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + b);
  } else {
    return a + b;
  }
}

template <typename T>
HOPWAVE_HOST_DEVICE T Times(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) * b);
  } else {
    return a * b;
  }
}

// Integers round down.
template <typename T>
HOPWAVE_HOST_DEVICE T MeanOf(T sum, uint64_t count) {
  if constexpr (std::is_integral_v<T>) {
    const bool negative = sum < 0;
    const auto quotient = static_cast<T>(static_cast<uint64_t>(negative ? ~sum : sum) / count);
    return negative ? ~quotient : quotient;
  } else {
    return sum / static_cast<T>(count);
  }
}

// Returns visit(T{}), with the T that `dtype` names.
template <typename Visit>
auto VisitDType(DType dtype, Visit visit) {
  switch (dtype) {
    case DType::kFloat32:
      return visit(float{});
    case DType::kFloat64:
      return visit(double{});
    case DType::kFloat16:
      return visit(Half{});
    case DType::kBFloat16:
      return visit(BFloat16{});
    case DType::kInt32:
      return visit(int32_t{});
    case DType::kInt64:
      break;
  }
  return visit(int64_t{});
}

constexpr bool IsInteger(DType dtype) { return dtype == DType::kInt32 || dtype == DType::kInt64; }

}  // namespace hopwave
