// The files that bfs, reach and get-set write through a TableFile, where their arguments say.
#pragma once

#include "client/cli/report.h"

namespace hopwave::cli {

// Each search's vertices are sorted by distance and then by id, and its edges by their ends.
void WriteVertices(const Searches& searches);
void WriteEdges(const Searches& searches);
void WriteEdges(const Search& search);

void WriteAnswers(const Reachability& reach);
void WriteVertices(const ListedSet& set);

}  // namespace hopwave::cli
