// Matrix Market coordinate files, in which the entry (i, j) is an edge from i to j.
#pragma once

#include <string_view>

#include "graph/edge_list.h"
#include "graph/readers/input.h"

namespace hopwave {

bool IsMatrixMarketBanner(std::string_view line);

// Goes on into later parts for as long as entries are missing.
EdgeList ReadMatrixMarket(Input& input, bool ignore_weights);

}  // namespace hopwave
