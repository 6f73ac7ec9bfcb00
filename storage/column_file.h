// Stored columns: the type of any, and the file of a column of vertices.
#pragma once

#include <span>

#include "graph/columns/column.h"
#include "storage/records.h"

namespace hopwave {

void WriteColumnType(RecordWriter& file, const ColumnType& type);
ColumnType ReadColumnType(RecordReader& file);  // Raises Damage.

// Those of vertices are by position, and later vertices have no value. Its texts are all in order.
struct StoredColumn {
  ColumnType type;
  Array<Cell> cells;
};

StoredColumn Gathered(const TypedColumn& column);

void WriteColumn(RecordWriter& file, const ColumnType& type, std::span<const Cell> cells);

StoredColumn ReadColumn(RecordReader& file, uint64_t most);  // Of so many cells, or raises Damage.

// Any number of these may follow a column of vertices.
struct ColumnUpdate {
  Array<uint32_t> positions;
  StoredColumn values;
};

void WriteColumnUpdate(RecordWriter& file, std::span<const uint32_t> positions,
                       const StoredColumn& values);
ColumnUpdate ReadColumnUpdate(RecordReader& file, uint32_t vertices);

}  // namespace hopwave
