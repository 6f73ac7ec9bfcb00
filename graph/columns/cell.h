// One value of a column, of any kind, as an integer that orders as the values do. So a condition
// is a few ranges of cells, and no kernel knows of kinds.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace hopwave {

// An integer, a Boolean or a timestamp as it is, a real through CellOf(), and a text as its index
// among its column's distinct texts, which are sorted but for any that batches have brought.
using Cell = int64_t;

inline constexpr Cell kMissingCell = INT64_MIN;

// Negative reals have their bits in falling order, and -0 equals 0.
inline Cell CellOf(double real) {
  if (std::isnan(real)) return kMissingCell;
  const auto bits = std::bit_cast<int64_t>(real + 0.0);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

// NaN for a missing one.
inline double RealOf(Cell cell) {
  return std::bit_cast<double>(cell < 0 ? cell ^ INT64_MAX : cell);
}

}  // namespace hopwave
