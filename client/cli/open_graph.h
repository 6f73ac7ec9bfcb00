// The graph that a command is about.
#pragma once

#include "client/cli/arguments.h"
#include "client/cpp/client.h"

namespace hopwave::cli {

// Loads the command's files, showing its progress on a terminal, or else describes its GRAPH.
client::GraphInfo OpenGraph(const client::Client& client, const Arguments& args);

}  // namespace hopwave::cli
