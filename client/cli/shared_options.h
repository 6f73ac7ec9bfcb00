// The options by which commands name their graph and their server.
#pragma once

#include "client/cli/options.h"

namespace hopwave::cli {

inline constexpr const char* kPrivateGroup = "The private server, when there is no --server";

void AddServerOptions(CLI::App& app, Arguments& args);
void AddCommonOptions(CLI::App& app, Arguments& args);  // Those, and --json.

void AddDeviceOptions(CLI::App& app, Arguments& args);
void AddSearchServerOptions(CLI::App& app, Arguments& args);

CLI::Option* AddFileOrName(CLI::App& app, Arguments& args);

}  // namespace hopwave::cli
