#include "sharding/host_csr.h"

namespace hopwave {

HostCsr::HostCsr(const Ownership& ownership, uint32_t rank, std::span<const uint64_t> degrees,
                 bool typed, bool weighted, size_t column_count)
    : offsets(size_t{ownership.rows()} + 1), columns(column_count) {
  uint64_t entries = 0;
  for (uint32_t row = 0; row < ownership.rows(); ++row) {
    offsets[row] = entries;
    const uint32_t place = IndexOf(ownership.PlaceOf(rank, row));
    if (place < degrees.size()) entries += degrees[place];
  }
  offsets.back() = entries;
  neighbors.resize(entries + kNeighborPadding);
  types.resize(typed ? entries : 0);
  weights.resize(weighted ? entries : 0);
  for (Array<Cell>& column : columns) column.resize(entries);
}

void HostCsr::Close(uint64_t entries) {
  offsets.back() = entries;
  neighbors.resize(entries);
  neighbors.resize(entries + kNeighborPadding, 0);
  if (!types.empty()) types.resize(entries);
  if (!weights.empty()) weights.resize(entries);
  for (Array<Cell>& column : columns) column.resize(entries);
  // Shrinking copies, which is worth it when a file listed its undirected edges both ways.
  if (neighbors.size() < neighbors.capacity() / 8 * 7) {
    neighbors = Array<Vertex>(neighbors);
    types = Array<EdgeType>(types);
    weights = Array<double>(weights);
    for (Array<Cell>& column : columns) column = Array<Cell>(column);
  }
}

uint64_t HostCsr::bytes() const {
  const auto total = [](const auto&... arrays) { return (std::span(arrays).size_bytes() + ...); };
  return total(offsets, neighbors, types, weights) + columns.size() * offsets.back() * sizeof(Cell);
}

}  // namespace hopwave
