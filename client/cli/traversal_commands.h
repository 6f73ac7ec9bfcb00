// The commands that search, and those on vertex sets. Each writes its files, and returns what to
// report.
#pragma once

#include "client/cli/report.h"
#include "client/cpp/client.h"

namespace hopwave::cli {

Search RunBfs(const client::Client& client, const Arguments& args);
Searches RunBfsBatch(const client::Client& client, const Arguments& args);

// An unknown id raises kNotFound, unless it is in a file of pairs, where it fails only its row.
Reachability RunReach(const client::Client& client, const Arguments& args);

StoredSet PutSet(const client::Client& client, const Arguments& args);
ListedSet GetSet(const client::Client& client, const Arguments& args);

}  // namespace hopwave::cli
