// A search's result as a file, in the format that the file's name asks for.
#pragma once

#include <filesystem>

#include "client/cli/table_file.h"
#include "client/cpp/traversal.h"

namespace hopwave::cli {

// Writes each reached vertex with its distance, and its parent if the result has parents, sorted by
// distance and then by id. Graphviz needs the parents, and draws each edge the way that it runs in
// the graph. The file appears whole or not at all.
void WriteSearch(const client::BfsResult& result, client::Direction direction, OutputFormat format,
                 const std::filesystem::path& path);

}  // namespace hopwave::cli
