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

template <typename T>
Array<T> RowHeads::Of(std::span<const T> by_arc, std::span<const uint64_t> offsets,
                      uint32_t columns, ThreadTeam& team) {
  if (by_arc.empty()) return {};
  const size_t rows = offsets.size() - 1;
  Array<T> heads(columns * rows);
  static_assert(kRowMultiple % kRowsAtOnce == 0);
  team.ForEachRange(rows, kRowsPerTask, [&](int /*member*/, IndexRange task) {
    for (size_t first = task.begin; first < task.end; first += kRowsAtOnce) {
      for (uint32_t column = 0; column < columns; ++column) {
        T* const to = &heads[column * rows];
        for (size_t row = first; row < first + kRowsAtOnce; ++row) {
          to[row] = by_arc[std::min(offsets[row] + column, by_arc.size() - 1)];
        }
      }
    }
  });
  return heads;
}

template Array<Cell> RowHeads::Of(std::span<const Cell>, std::span<const uint64_t>, uint32_t,
                                  ThreadTeam&);

RowHeads::RowHeads(const HostCsr& csr, bool on_host, ThreadTeam& team) : degrees(csr.rows()) {
  team.ForEachIndex(csr.rows(), kRowsPerTask, [&, offsets = csr.offsets.data()](size_t row) {
    degrees[row] = std::min<uint64_t>(offsets[row + 1] - offsets[row], kLongRow);
  });
  const uint32_t count = ColumnsFor(csr.offsets.back(), csr.rows(), on_host);
  neighbors = Of<Vertex>(csr.neighbors, csr.offsets, count, team);
  if (!on_host) return;
  types = Of<EdgeType>(csr.types, csr.offsets, count, team);
  for (const Array<Cell>& cells : csr.columns) {
    columns.push_back(Of<Cell>(cells, csr.offsets, count, team));
  }
}

uint32_t RowHeads::ColumnsFor(uint64_t arcs, uint32_t rows, bool on_host) {
  const uint64_t nearest = (arcs / rows + kArcsPerHead / 2) / kArcsPerHead;
  return std::clamp<uint64_t>(nearest, 1, on_host ? kMostColumns : 1);
}

uint64_t RowHeads::BytesFor(uint64_t arcs, uint32_t rows, uint64_t value_bytes, bool on_host) {
  const uint64_t each = sizeof(Vertex) + (on_host ? value_bytes : 0);
  return (ColumnsFor(arcs, rows, on_host) * each + sizeof(uint8_t)) * rows;
}

}  // namespace hopwave
