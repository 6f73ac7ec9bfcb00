// Rows of a table that pass for edges, and are a header or a row of totals.
#pragma once

#include "graph/edge_list.h"

namespace hopwave {

// Whether the first edge's ids are in no other, and are integers where no other edge is two, or
// text where all the other ids are integers; or are 0 and 1 where no other edge is two integers.
bool FirstEdgeStandsApart(const EdgeList& graph);

// Whether the last edge starts with the graph's only text, or has a word such as "Total" that no
// other edge has, beside a number.
bool LastEdgeStandsApart(const EdgeList& graph);

bool IsLabelOfTotals(std::string_view id);

// For a table that came as arrays: raises kInvalidArgument, naming the row, for either of the two,
// for a header or a total among the rows, and for an id that is there both as "3" and as "3.0".
void RefuseOddRows(const EdgeList& graph);

}  // namespace hopwave
