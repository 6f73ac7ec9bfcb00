// Head columns: a second copy of how each row starts, laid out for steps that sweep all the rows.
#pragma once

#include <cstdint>

#include "base/memory.h"
#include "base/thread_team.h"
#include "sharding/host_csr.h"

namespace hopwave {

// The arrays behind an Adjacency's `heads` and `degrees`.
struct RowHeads {
  RowHeads(const HostCsr& csr, bool on_host, ThreadTeam& team);

  // A CPU keeps about a quarter of the mean row, and a GPU, whose memory is dearer, one column.
  static uint32_t ColumnsFor(uint64_t arcs, uint32_t rows, bool on_host);
  // `value_bytes` are those of an arc's type and cells.
  static uint64_t BytesFor(uint64_t arcs, uint32_t rows, uint64_t value_bytes, bool on_host);

  // The head columns of an array with an entry for each arc.
  template <typename T>
  static Array<T> Of(std::span<const T> by_arc, std::span<const uint64_t> offsets, uint32_t columns,
                     ThreadTeam& team);

  Array<Vertex> neighbors;
  Array<EdgeType> types;  // These two only on the host.
  std::vector<Array<Cell>> columns;
  Array<uint8_t> degrees;
};

}  // namespace hopwave
