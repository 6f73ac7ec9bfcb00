// Seeded random queries on a TestGraph.
#pragma once

#include <cstdint>

#include "tests/engine/graphs.h"
#include "tests/engine/reference.h"

namespace hopwave::testing {

// Any mix of sources, direction, output and limits.
Query RandomQuery(uint64_t seed, const TestGraph& graph);

// The same with any mix of filters, stored sets, a budget of results and a subgraph.
Query RandomFilteredQuery(uint64_t seed, const TestGraph& graph);

// The same for a batch of `count` sources, some of them repeated and some unknown. Most batches ask
// for nothing that would keep their searches from sharing passes.
Query RandomBatch(uint64_t seed, const TestGraph& graph, uint32_t count);

// Pairs and then pairs of sets, a few of them with unknown ids, under any mix of filters.
Items RandomItems(uint64_t seed, const TestGraph& graph, uint32_t pairs, uint32_t set_pairs);

}  // namespace hopwave::testing
