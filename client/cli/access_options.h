// The options that give a token and TLS files, and the variables that stand in for them.
#pragma once

#include "client/cli/arguments.h"
#include "client/cpp/credentials.h"

namespace CLI {
class App;
}

namespace hopwave::cli {

inline constexpr const char* kAccessGroup = "Access to a --server";

void AddAccessOptions(CLI::App& app, Arguments& args);

// What the options give, and otherwise the environment. Raises UsageError, or kFailedPrecondition
// for a token file that cannot be read.
client::Credentials FindCredentials(const Arguments& args);

}  // namespace hopwave::cli
