// Columns' values and conditions, as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/columns.h"

namespace hopwave {

// "true" or "false", in any letter case.
std::optional<bool> ParseBoolean(std::string_view text);

// Nanoseconds since 1970, of a time in ISO 8601 or with its year first and slashes. It is in UTC
// unless it has an offset. Raises kInvalidArgument for a time that 64 bits do not hold.
std::optional<int64_t> ParseTimestamp(std::string_view text);

// The same by a format of strptime's.
std::optional<int64_t> ParseTimestamp(std::string_view text, const std::string& format);

// Empty for a missing one.
std::string FormatValue(const ColumnValues& values, size_t index);

inline constexpr size_t kMaxConditionBytes = size_t{1} << 16;

// From `amount>=1000`, `"paid at" < 2024-05-01` or `currency not in (EUR, "GBP")`. A value in
// quotes is text, and any other a Literal. Raises kInvalidArgument, with the position.
Condition ParseCondition(std::string_view text);

}  // namespace hopwave
