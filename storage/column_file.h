// Stored columns: the type of any, and the file of a column of vertices.
#pragma once

#include <span>

#include "graph/columns/column.h"
#include "storage/records.h"

namespace hopwave {

void WriteColumnType(RecordWriter& file, const ColumnType& type);
ColumnType ReadColumnType(RecordReader& file);  // Raises Damage.

// Its cells are by position, which edge batches do not change. Later vertices have no value.
struct StoredColumn {
  ColumnType type;
  Array<Cell> cells;
};

void WriteColumn(RecordWriter& file, const ColumnType& type, std::span<const Cell> cells);

// Whatever is not a column for a graph of that many vertices raises Damage.
StoredColumn ReadColumn(RecordReader& file, uint32_t vertices);

}  // namespace hopwave
