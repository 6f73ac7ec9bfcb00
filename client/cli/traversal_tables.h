// The files that traversals write, where their arguments say.
#pragma once

#include <filesystem>

#include "client/cli/report.h"
#include "client/cli/table_file.h"
#include "client/cpp/traversal.h"

namespace hopwave::cli {

// Each search's vertices are sorted by distance and then by id, and its edges by their ends.
void WriteVertices(const Searches& searches);
void WriteEdges(const Searches& searches);
void WriteEdges(const Search& search);

void WriteAnswers(const Reachability& reach);
void WriteEdges(const PathList& found);
void WriteVertices(const CostList& found);
void WriteVertices(const Connectivity& found);
void WriteVertices(const ListedSet& set);

// Writes each reached vertex with its distance, and its parent if the result has parents, sorted by
// distance and then by id. Graphviz needs the parents, and draws each edge the way that it runs in
// the graph. The file appears whole or not at all.
void WriteSearch(const client::BfsResult& result, client::Direction direction, OutputFormat format,
                 const std::filesystem::path& path);

}  // namespace hopwave::cli
