// How much memory a graph will take, before it is loaded.
#pragma once

#include <cstdint>
#include <string>

#include "engine/catalog/versions.h"
#include "engine/runtime/scheduler.h"

namespace hopwave {

// Raises kInvalidArgument for counts that no graph can have.
Estimate EstimateLoad(Scheduler& scheduler, const GraphSize& size);

// Raises kResourceExhausted, with the numbers, if sharding `edges` is sure to run out of memory.
void RequireRoomToShard(Scheduler& scheduler, const EdgeList& edges, const LoadOptions& options);

}  // namespace hopwave
