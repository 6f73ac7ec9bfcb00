// The commands. Each writes its files, and returns what to print or to report.
#pragma once

#include <string>

#include "client/cli/arguments.h"
#include "client/cli/report.h"
#include "client/cpp/client.h"

namespace hopwave::cli {

// To standard output, at once.
void Print(const std::string& text);

// Runs any command but `generate`, on a private server if need be, and returns what to print.
std::string RunOnServer(const Arguments& arguments);

// Writes one `u v` line an edge, and returns a line that says what it wrote.
std::string WriteGeneratedGraph(const Arguments& arguments);

// Loads the command's files, showing its progress on a terminal, or else describes its GRAPH.
client::GraphInfo OpenGraph(const client::Client& client, const Arguments& args);

Search RunBfs(const client::Client& client, const Arguments& args);
Searches RunBfsBatch(const client::Client& client, const Arguments& args);

// An unknown id raises kNotFound, unless it is in a file of pairs, where it fails only its row.
Reachability RunReach(const client::Client& client, const Arguments& args);

PathList RunPaths(const client::Client& client, const Arguments& args);
CostList RunCheapest(const client::Client& client, const Arguments& args);
Connectivity RunComponents(const client::Client& client, const Arguments& args);

client::VertexRemoval RemoveVertices(const client::Client& client, const Arguments& args);
StoredSet PutSet(const client::Client& client, const Arguments& args);
ListedSet GetSet(const client::Client& client, const Arguments& args);

}  // namespace hopwave::cli
