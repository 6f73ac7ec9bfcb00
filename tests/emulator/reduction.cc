#include "tests/emulator/reduction.h"

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace hopwave::emulator {
namespace {

// Calls visit(T{}) for the C++ type, if there is one.
template <typename Visit>
void WithType(ncclDataType_t type, Visit visit) {
  if (type == ncclInt8) visit(int8_t{});
  if (type == ncclUint8) visit(uint8_t{});
  if (type == ncclInt32) visit(int32_t{});
  if (type == ncclUint32) visit(uint32_t{});
  if (type == ncclInt64) visit(int64_t{});
  if (type == ncclUint64) visit(uint64_t{});
  if (type == ncclFloat32) visit(float{});
  if (type == ncclFloat64) visit(double{});
}

template <typename T>
T Combine(T a, T b, ncclRedOp_t op) {
  if (op == ncclMax) return std::max(a, b);
  if (op == ncclMin) return std::min(a, b);
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  const auto apply = [op](Wrapping x, Wrapping y) { return op == ncclProd ? x * y : x + y; };
  return static_cast<T>(apply(a, b));
}

}  // namespace

size_t SizeOf(ncclDataType_t type) {
  size_t size = 0;
  WithType(type, [&]<typename T>(T) { size = sizeof(T); });
  return size;
}

std::vector<std::byte> Reduce(std::span<const std::vector<std::byte>> inputs, ncclDataType_t type,
                              ncclRedOp_t op) {
  std::vector<std::byte> result = inputs.front();
  WithType(type, [&]<typename T>(T) {
    const std::span totals(reinterpret_cast<T*>(result.data()), result.size() / sizeof(T));
    for (const std::vector<std::byte>& input : inputs.subspan(1)) {
      const T* values = reinterpret_cast<const T*>(input.data());
      for (T& total : totals) total = Combine(total, *values++, op);
    }
    if (op != ncclAvg) return;
    for (T& total : totals) total /= static_cast<T>(inputs.size());
  });
  return result;
}

}  // namespace hopwave::emulator
