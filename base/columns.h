// Columns of values on edges and vertices, and conditions on them, as the engine and the C++ client
// both know them. docs/paths.md gives their meaning.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/fields.h"

namespace hopwave {

enum class ColumnKind { kInt64, kFloat64, kBoolean, kText, kTimestamp, kRows };

// Whether its distinct values are kept in a dictionary.
constexpr bool HasDictionary(ColumnKind kind) {
  return kind == ColumnKind::kText || kind == ColumnKind::kRows;
}

constexpr std::string_view NameOf(ColumnKind kind) {
  constexpr std::string_view kNames[] = {"int64", "float64",   "boolean",
                                         "text",  "timestamp", "rows"};
  return kNames[static_cast<size_t>(kind)];
}

struct ColumnInfo {
  std::string name;
  ColumnKind kind = ColumnKind::kInt64;

  bool operator==(const ColumnInfo&) const = default;
  HOPWAVE_FIELDS(name, kind)
};

inline constexpr int64_t kMissingInteger = INT64_MIN;

// A run of one column's values, in the one vector that suits its kind.
struct ColumnValues {
  std::string name;
  ColumnKind kind = ColumnKind::kInt64;
  std::vector<int64_t> integers;   // Also Booleans, as 0 and 1, and nanoseconds since 1970 in UTC.
  std::vector<double> reals;       // NaN is missing.
  std::vector<std::string> texts;  // An empty one is missing. Also each row's bytes.
  uint8_t row_dtype = 0;           // Of rows' elements, as the API numbers it.

  size_t size() const { return integers.size() + reals.size() + texts.size(); }
  bool operator==(const ColumnValues&) const = default;
};

using Timestamp = std::chrono::sys_time<std::chrono::nanoseconds>;

// A value as a person typed it. It is read as whichever kind its column has.
struct Literal {
  std::string text;

  bool operator==(const Literal&) const = default;
};

using ColumnValue = std::variant<int64_t, double, bool, std::string, Timestamp, Literal>;

enum class Comparison { kEqual, kNotEqual, kLess, kAtMost, kGreater, kAtLeast, kIn, kNotIn };

// A missing value fails every condition.
struct Condition {
  std::string column;
  Comparison comparison = Comparison::kEqual;
  std::vector<ColumnValue> values;  // One, but for kIn and kNotIn.

  bool operator==(const Condition&) const = default;
};

}  // namespace hopwave
