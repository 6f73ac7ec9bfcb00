// How much memory a graph will take, before it is loaded.
#pragma once

#include <cstdint>
#include <string>

#include "engine/queries.h"
#include "engine/scheduler.h"

namespace hopwave {

struct GraphSize {
  uint64_t vertices = 0;
  uint64_t edges = 0;  // As the input lists them.
  bool undirected = false;
  bool weighted = false;
  bool typed = false;
  uint64_t id_bytes = 0;       // The mean length of string ids. 0 for integers.
  uint64_t feature_bytes = 0;  // Of one vertex's rows, in all its matrices.
};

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
