// One rank's out-edges or in-edges, while they are built on the host.
#pragma once

#include <cstdint>
#include <span>

#include "base/memory.h"
#include "graph/edge_list.h"
#include "sharding/ownership.h"

namespace hopwave {

// The arrays behind an Adjacency.
struct HostCsr {
  // Makes room for the rank's rows, whose `degrees` are by place, and sets their offsets to match.
  HostCsr(const Ownership& ownership, uint32_t rank, std::span<const uint64_t> degrees, bool typed,
          bool weighted);

  // Call this for each row once its entries are in order, and then Close().
  void Seal(uint32_t row, uint64_t begin, uint64_t end) {
    offsets[row] = begin;
    first[row] = end > begin ? neighbors[begin] : 0;
    nonempty[row / kWordBits] |= Word{end > begin} << row % kWordBits;
  }

  // Drops the room that was not used.
  void Close(uint64_t entries);

  uint64_t bytes() const;

  Array<uint64_t> offsets;
  Array<Vertex> neighbors;
  Array<Vertex> first;
  Array<Word> nonempty;
  Array<EdgeType> types;  // One for each neighbour, or none at all.
  Array<double> weights;  // Likewise.
  uint64_t loops = 0;
};

}  // namespace hopwave
