// The readers of each kind of text file.
#pragma once

#include <string_view>

#include "graph/edge_collector.h"
#include "graph/edge_list.h"
#include "graph/readers/input.h"
#include "graph/readers/read_graph.h"

namespace hopwave {

// An edge a row, as SNAP, KONECT, NetworkX and spreadsheets write them, in this and all later
// parts.
EdgeList ReadEdgeList(Input& input, EdgeCollector edges, const ReadOptions& options);

// These go on into later parts for as long as their counts are short. METIS is undirected, and its
// vertices' sizes and weights are only checked. DIMACS is the 9th Challenge's, on shortest paths.
EdgeList ReadMatrixMarket(Input& input, bool ignore_weights);
EdgeList ReadMetis(Input& input, bool ignore_weights);
EdgeList ReadDimacs(Input& input, bool ignore_weights);

// One file, whose nodes' and edges' attributes become columns.
EdgeList ReadGraphml(Input& input, const ReadOptions& options);

bool IsMatrixMarketBanner(std::string_view line);

// Whether these whole lines start with a problem line, such as "p sp 264346 733846", or with
// comments and then one.
bool StartsAsDimacs(std::string_view lines);

}  // namespace hopwave
