#include "sharding/row_heads.h"

#include <algorithm>

namespace hopwave {
namespace {

// With more, a graph of 16 undirected edges a vertex would take over 6 bytes an arc.
constexpr uint64_t kMostColumns = 6;
constexpr uint64_t kArcsPerHead = 4;

// A huge page of each column, so that no two threads wait for the first touch of one.
constexpr size_t kRowsPerTask = size_t{1} << 19;
constexpr size_t kRowsAtOnce = 256;

}  // namespace

RowHeads::RowHeads(const HostCsr& csr, uint32_t columns, ThreadTeam& team)
    : heads(size_t{columns} * csr.rows()), degrees(csr.rows()) {
  const uint64_t* const offsets = csr.offsets.data();
  const Vertex* const neighbors = csr.neighbors.data();
  static_assert(kMostColumns <= kNeighborPadding && kRowMultiple % kRowsAtOnce == 0);
  team.ForEachRange(csr.rows(), kRowsPerTask, [&](int /*member*/, IndexRange task) {
    for (size_t first = task.begin; first < task.end; first += kRowsAtOnce) {
      for (size_t row = first; row < first + kRowsAtOnce; ++row) {
        degrees[row] = std::min<uint64_t>(offsets[row + 1] - offsets[row], kLongRow);
      }
      for (uint32_t column = 0; column < columns; ++column) {
        Vertex* const to = &heads[size_t{column} * csr.rows()];
        for (size_t row = first; row < first + kRowsAtOnce; ++row) {
          to[row] = neighbors[offsets[row] + column];
        }
      }
    }
  });
}

uint32_t RowHeads::ColumnsFor(uint64_t arcs, uint32_t rows, bool on_host) {
  const uint64_t nearest = (arcs / rows + kArcsPerHead / 2) / kArcsPerHead;
  return std::clamp<uint64_t>(nearest, 1, on_host ? kMostColumns : 1);
}

uint64_t RowHeads::BytesFor(uint32_t columns, uint32_t rows) {
  return (columns * sizeof(Vertex) + sizeof(uint8_t)) * rows;
}

}  // namespace hopwave
