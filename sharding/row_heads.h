// A second copy of how each row starts, laid out for the steps that sweep all the rows.
#pragma once

#include <cstdint>

#include "base/memory.h"
#include "base/thread_team.h"
#include "sharding/host_csr.h"

namespace hopwave {

// The arrays behind an Adjacency's `heads` and `degrees`.
struct RowHeads {
  RowHeads(const HostCsr& csr, uint32_t columns, ThreadTeam& team);

  // A CPU keeps about a quarter of the mean row, and a GPU, whose memory is dearer, one column.
  static uint32_t ColumnsFor(uint64_t arcs, uint32_t rows, bool on_host);
  static uint64_t BytesFor(uint32_t columns, uint32_t rows);

  Array<Vertex> heads;
  Array<uint8_t> degrees;
};

}  // namespace hopwave
