// A named column with a value for each vertex, which is stored with a graph.
#pragma once

#include <string_view>

#include "base/fail.h"
#include "base/text.h"
#include "graph/columns/column.h"
#include "kernels/walk/edges.h"

namespace hopwave {

// It stays on the host, since a condition on it only says which vertices are avoided.
struct VertexColumn {
  [[noreturn]] static void FailUnknown(std::string_view name) {
    Fail(ErrorCode::kNotFound, "the graph has no vertex column {}; put it first", Quote(name));
  }

  ColumnType type;
  Array<Cell> cells;    // By vertex.
  uint64_t serial = 0;  // As in Features.
  Charge bookkeeping{1024};
};

}  // namespace hopwave
