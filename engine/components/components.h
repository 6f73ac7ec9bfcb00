// Connected components: which vertices are joined by edges, whichever way those point, or which
// reach each other.
#pragma once

#include <chrono>
#include <cstdint>

#include "base/checkpoint.h"
#include "base/memory.h"
#include "engine/traversal/filter.h"

namespace hopwave {

struct ComponentsResult {
  Array<uint32_t> labels;  // In public order. They count from 0, by each component's first vertex.
  Array<uint32_t> sizes;   // By label.
  std::chrono::nanoseconds elapsed{};
};

// A vertex that the filter avoids, or does not pass through, is a component by itself.
ComponentsResult Components(const Graph& graph, const Filter& filter,
                            Checkpoint checkpoint = NeverStop);

// The same for strong components. The host needs room for the arcs that are outside the largest.
ComponentsResult StrongComponents(const Graph& graph, const Filter& filter,
                                  Checkpoint checkpoint = NeverStop);

}  // namespace hopwave
