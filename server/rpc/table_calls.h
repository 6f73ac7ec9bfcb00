// Tables that a client reads itself, and sends as arrays.
#pragma once

#include "engine/catalog.h"
#include "graph/readers/read_graph.h"
#include "hopwave/v1/loading.pb.h"

namespace hopwave::server {

v1::ChooseColumnsResponse ChooseColumns(const Catalog& catalog,
                                        const v1::ChooseColumnsRequest& request);

ColumnNames DecodeNames(const v1::ColumnNames& names);

// How the tables of a batch are read, before the user's own choices.
ReadOptions OptionsForBatch(const Graph& graph, bool removes);

}  // namespace hopwave::server
