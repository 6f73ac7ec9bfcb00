// The commands that talk to a server.
#pragma once

#include <string>

#include "client/cli/arguments.h"

namespace hopwave::cli {

// Runs any command but `generate`, on a private server if need be, and returns what to print.
std::string RunOnServer(const Arguments& arguments);

}  // namespace hopwave::cli
