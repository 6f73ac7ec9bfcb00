// One rank's out-edges or in-edges, while they are built on the host.
#pragma once

#include <cstdint>
#include <span>

#include <vector>
#include "base/memory.h"
#include "graph/edge_list.h"
#include "kernels/walk/ownership.h"

namespace hopwave {

struct HostCsr {
  // Makes room for the rank's rows, whose `degrees` are by place, and sets their offsets to match.
  HostCsr(const Ownership& ownership, uint32_t rank, std::span<const uint64_t> degrees, bool typed,
          bool weighted, size_t column_count);

  // Drops the room that was not used.
  void Close(uint64_t entries);

  uint32_t rows() const { return offsets.size() - 1; }
  uint64_t bytes() const;
  uint64_t value_bytes() const {
    return (types.empty() ? 0 : sizeof(EdgeType)) + columns.size() * sizeof(Cell);
  }

  Array<uint64_t> offsets;
  Array<Vertex> neighbors;
  Array<EdgeType> types;             // One for each neighbour, or none at all.
  Array<double> weights;             // Likewise.
  std::vector<Array<Cell>> columns;  // Each has a cell for each neighbour.
  uint64_t loops = 0;
};

}  // namespace hopwave
