// Signs that a field of a table is not the id that its writer meant.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "graph/readers/row.h"

namespace hopwave {

// What databases, R and pandas write for no value.
inline constexpr std::string_view kMissingMarks[] = {"NA",  "NULL", "NaN",  "\\N", "null",
                                                     "nan", "None", "<NA>", "N/A", "#N/A"};

// Whether the field is empty, or is one of those and not quoted.
bool IsMissing(const Row& row, size_t column);

// Whether a table must quote `id` for it to be read as written.
bool NeedsQuotes(std::string_view id);

// The cause and the remedy, if the id in that column, which is not empty, must be refused.
std::optional<std::string> FindIdFault(const Row& row, size_t column);

// The cause and the remedy, for a line that Row::Split() failed on.
std::string DescribeOpenQuote(std::string_view line);

}  // namespace hopwave
