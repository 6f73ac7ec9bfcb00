// Matrix Market coordinate files, in which the entry (i, j) is an edge from i to j.
#pragma once

#include <string_view>

#include "graph/edge_list.h"
#include "graph/readers/line_reader.h"

namespace hopwave {

bool IsMatrixMarketBanner(std::string_view line);

// A refusal gives the cause and the remedy, and is about lines.number().
EdgeList ReadMatrixMarket(LineReader& lines, bool ignore_weights);

}  // namespace hopwave
