// Judging the engine's results by the reference. Each verdict is the first fault found, or "".
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/resident/topology.h"
#include "tests/engine/reference.h"

namespace hopwave::testing {

// The ids of a TestGraph.
std::span<const uint32_t> Ids(const IdColumn& column);

// By vertex.
std::vector<uint32_t> DistancesOf(const BfsResult& result, uint32_t vertices);

// A result's subgraph, in its own order.
std::vector<TypedEdge> EdgesOf(const BfsResult& result, const GraphInfo& info);

// `reference` has the query's direction and rules.
std::string FaultIn(const BfsResult& result, const Query& query, const Reference& reference,
                    const GraphInfo& info);
std::string FaultIn(const ReachResult& result, const Items& query, const Reference& reference,
                    const GraphInfo& info);

}  // namespace hopwave::testing
