// Tables that a client reads itself, and sends as arrays.
#pragma once

#include "graph/readers/read_graph.h"
#include "server/rpc/served.h"

namespace hopwave::server {

void ChooseColumns(Served& served, Call& call, const v1::ChooseColumnsRequest& request,
                   v1::ChooseColumnsResponse& response);

ColumnNames DecodeNames(const v1::ColumnNames& names);

// How the tables of a batch are read, before the user's own choices.
ReadOptions OptionsForBatch(const Graph& graph, bool removes);

}  // namespace hopwave::server
