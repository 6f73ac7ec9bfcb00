// Users' names for things.
#pragma once

#include <string_view>

namespace hopwave {

// Raises kInvalidArgument unless `name` is 1 to 128 letters, digits, '.', '_' or '-', starting with
// a letter, a digit or '_'. Such a name is safe in a path, a log line and a metric's label. `what`
// is for the message, as in "a graph".
void CheckName(std::string_view name, std::string_view what);

}  // namespace hopwave
