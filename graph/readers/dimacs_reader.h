// The .gr files of the 9th DIMACS Implementation Challenge, on shortest paths.
#pragma once

#include <string_view>

#include "graph/edge_list.h"
#include "graph/readers/input.h"

namespace hopwave {

// Whether these whole lines start with a problem line, such as "p sp 264346 733846", or with
// comments and then one.
bool StartsAsDimacs(std::string_view lines);

// Goes on into later parts for as long as arcs are missing.
EdgeList ReadDimacs(Input& input, bool ignore_weights);

}  // namespace hopwave
