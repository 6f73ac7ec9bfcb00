// A named column with a value for each vertex, which is stored with a graph.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/memory.h"
#include "graph/columns/column.h"
#include "kernels/walk/overlay.h"

namespace hopwave {

// It stays on the host, since a condition on it only says which vertices are avoided. Its cells are
// in pages, which a changed copy shares as far as it can.
class VertexColumn {
 public:
  explicit VertexColumn(ColumnType its_type) : type(std::move(its_type)) {}
  VertexColumn(const VertexColumn& other)
      : type(other.type), serial(other.serial), pages_(other.pages_) {}

  [[noreturn]] static void FailUnknown(std::string_view name);

  Cell operator[](Vertex vertex) const {
    const size_t page = vertex / kPageCells;
    return page < pages_.size() && pages_[page] ? (*pages_[page])[vertex % kPageCells]
                                                : kMissingCell;
  }

  // These are for a column that no one else has yet.
  void Set(Vertex vertex, Cell cell);
  // It keeps its kind. kNoVertex skips a value. Raises as ColumnUnion does.
  void SetEach(std::span<const Vertex> vertices, const ColumnType& given,
               std::span<const Cell> cells);

  // A copy with only these vertices' values, at their new numbers, and its texts in order.
  std::shared_ptr<VertexColumn> Moved(std::span<const Vertex> from,
                                      std::span<const Vertex> to) const;

  ColumnType type;
  uint64_t serial = 0;  // As in Features.

 private:
  static constexpr size_t kPageCells = 1024;

  std::vector<std::shared_ptr<Array<Cell>>> pages_;  // One that is null has no values.
  Charge bookkeeping_{1024};
};

}  // namespace hopwave
