// Strong components. The ranks find the core, and list the arcs that are outside it. A host thread
// searches those depth first (Tarjan, 1972), with a stack of its own.
#pragma once

#include <span>

#include "engine/index/core.h"

namespace hopwave {

// A graph in CSR form, on nodes that count from 0.
struct ArcLists {
  uint32_t size() const { return static_cast<uint32_t>(offsets.size() - 1); }
  std::span<const uint32_t> operator[](uint32_t node) const {
    return {ends.data() + offsets[node], ends.data() + offsets[node + 1]};
  }

  Array<uint64_t> offsets;
  Array<uint32_t> ends;
};

// Components are numbered as the search leaves them, so an arc never leads to a greater number.
struct DepthFirstOrder {
  DepthFirstOrder(const ArcLists& arcs, Checkpoint checkpoint);

  uint32_t count() const { return static_cast<uint32_t>(below.size()); }

  Array<uint32_t> component_of;  // By node.
  Array<uint32_t> below;  // By component, how many the search found from it. They come just before.
};

struct Condensation {
  // As Core takes them.
  Condensation(const Topology& topology, const CompiledFilter& filter, Checkpoint checkpoint);

  Core core;
  ArcLists arcs;          // By vertex, but for loops and those that touch the core.
  DepthFirstOrder order;  // Of those. Each vertex of the core has a number to itself.
};

}  // namespace hopwave
