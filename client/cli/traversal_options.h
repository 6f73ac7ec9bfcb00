// The arguments of each command that traverses a graph.
#pragma once

#include "client/cli/options.h"

namespace hopwave::cli {

void AddBfs(CLI::App& app, Arguments& args);
void AddReach(CLI::App& app, Arguments& args);
void AddAllPaths(CLI::App& app, Arguments& args);
void AddCheapest(CLI::App& app, Arguments& args);
void AddComponents(CLI::App& app, Arguments& args);

}  // namespace hopwave::cli
