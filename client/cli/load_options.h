// The options that say how a graph's files are read.
#pragma once

#include <CLI/CLI.hpp>

#include "client/cli/arguments.h"

namespace hopwave::cli {

inline constexpr const char* kLoadGroup = "Reading a file";

void AddLayoutOptions(CLI::App& app, Arguments& args);  // Those that suit a batch too.
void AddLoadOptions(CLI::App& app, Arguments& args);    // Those, and the rest for a whole graph.
void AddWeightsOption(CLI::App& app, Arguments& args);
void AddOnServerOption(CLI::App& app, Arguments& args);

}  // namespace hopwave::cli
