// The `generate` command.
#pragma once

#include <string>

#include "client/cli/arguments.h"

namespace hopwave::cli {

// Writes one `u v` line an edge, and returns a line that says what it wrote.
std::string WriteGeneratedGraph(const Arguments& arguments);

}  // namespace hopwave::cli
