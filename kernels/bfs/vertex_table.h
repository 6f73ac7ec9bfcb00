// A set of vertices whose size and cost do not depend on the graph's.
#pragma once

#include <cstdint>

#include "kernels/walk/arcs.h"

namespace hopwave {

// A view of an open-addressed hash table. Free slots hold kNoVertex, and there is always one.
struct VertexTable {
  const Vertex* slots;
  uint32_t bits;  // There are 2^bits slots. At least 1.

  HOPWAVE_HOST_DEVICE uint64_t size() const { return uint64_t{1} << bits; }

  // A number of bits + extra_bits bits.
  HOPWAVE_HOST_DEVICE uint64_t HashOf(Vertex vertex, uint32_t extra_bits = 0) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return vertex * kGoldenRatio >> (64 - bits - extra_bits);
  }

  // Where `vertex` is, or else where it would go.
  HOPWAVE_HOST_DEVICE uint64_t SlotOf(Vertex vertex) const {
    uint64_t slot = HashOf(vertex);
    while (slots[slot] != kNoVertex && slots[slot] != vertex) slot = (slot + 1) & (size() - 1);
    return slot;
  }

  HOPWAVE_HOST_DEVICE bool Contains(Vertex vertex) const { return slots[SlotOf(vertex)] == vertex; }
};

}  // namespace hopwave
