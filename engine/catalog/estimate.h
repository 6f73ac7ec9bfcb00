// How much memory a graph will take, before it is loaded.
#pragma once

#include <cstdint>
#include <string>

#include "engine/catalog/versions.h"
#include "engine/runtime/scheduler.h"

namespace hopwave {

// On top of what is in use, such as a version that the load replaces. No repeat is assumed dropped.
struct MemoryEstimate {
  uint64_t host_peak = 0;        // While it loads.
  uint64_t host_resident = 0;    // Afterwards. CPU ranks' shards are part of both.
  uint64_t device_resident = 0;  // On each device, with room for one search.
  std::string refusal;           // Why it would not fit now, with the numbers. Empty if it would.
};

MemoryEstimate EstimateLoad(Scheduler& scheduler, const GraphSize& size);

// Raises kResourceExhausted, with the numbers, if sharding `edges` is sure to run out of memory.
void RequireRoomToShard(Scheduler& scheduler, const EdgeList& edges, const LoadOptions& options);

}  // namespace hopwave
