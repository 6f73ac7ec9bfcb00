// Signs that a field of a table is not the id that its writer meant.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "graph/readers/row.h"

namespace hopwave {

// The cause and the remedy, if the id in that column, which is not empty, must be refused.
std::optional<std::string> FindIdFault(const Row& row, size_t column);

// The "7" of "7.0", as a column of reals is saved. Empty for anything else.
std::string_view IntegerPartOfWholeReal(std::string_view id);

// The cause and the remedy, for a line that Row::Split() failed on.
std::string DescribeOpenQuote(std::string_view line);

}  // namespace hopwave
