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

// "#rust", as against "# rust". Where ids are text, it is as likely an id as a comment.
bool IsTightComment(std::string_view line);

// Raises kInvalidArgument for a line that starts like "#N/A", which is no comment.
void RefuseSpreadsheetError(std::string_view line);

// The cause and the remedy, for a line that Row::Split() failed on.
std::string DescribeOpenQuote(std::string_view line);

}  // namespace hopwave
