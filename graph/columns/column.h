// A column's cells, and what they stand for.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/columns.h"
#include "graph/chunks.h"
#include "graph/columns/cell.h"
#include "graph/id_map.h"
#include "graph/string_table.h"

namespace hopwave {

inline constexpr size_t kMaxColumns = 64;  // Of a graph's edges.
inline constexpr size_t kMaxColumnNameBytes = 200;

[[noreturn]] void FailTooManyColumns();

// Raises kInvalidArgument unless it is 1 to kMaxColumnNameBytes of UTF-8.
void CheckColumnName(std::string_view name);

struct ColumnType : ColumnInfo {
  std::shared_ptr<const IdMap> texts;  // Ascending. Null unless that is its kind.

  Cell text_count() const { return texts != nullptr ? texts->size() : 0; }
  std::string_view TextOf(Cell cell) const;
  Cell TextsBefore(std::string_view text) const;

  bool IsValid(Cell cell) const;
  void AppendValue(Cell cell, ColumnValues& values) const;
};

struct TypedColumn {
  ColumnType type;
  Chunks<Cell> cells;
};

// Makes a column of values that come one after another. Integers among reals become reals, and any
// other mix of kinds raises kInvalidArgument.
class ColumnCollector {
 public:
  // The column has the kind of `info` if all its values are missing.
  ColumnCollector(ColumnInfo info, ChunkStore* store);

  const std::string& name() const { return column_.type.name; }
  uint64_t size() const { return column_.cells.entries(); }

  void AddMissing() { column_.cells.Append(kMissingCell); }
  void AddInteger(ColumnKind kind, int64_t value);  // Or a Boolean, or a timestamp.
  void AddReal(double value);
  void AddText(std::string_view text);
  void AddAll(const ColumnValues& values);

  TypedColumn Finish() &&;

 private:
  void Adopt(ColumnKind kind);

  TypedColumn column_;
  bool has_values_ = false;
  StringTable texts_;  // Numbered as they first appear.
};

// The type of a column that is given further values, and the cells that both then have. It keeps
// its kind. The two types must outlive this.
class ColumnUnion {
 public:
  ColumnUnion(const ColumnType& old, const ColumnType& added);

  const ColumnType& type() const { return type_; }

  Cell FromOld(Cell cell) const {
    return old_texts_.empty() || cell == kMissingCell ? cell : old_texts_[cell];
  }

  // Raises kInvalidArgument for a value that the column cannot hold exactly.
  Cell FromAdded(Cell cell) const;

 private:
  std::optional<Cell> Convert(Cell cell) const;

  const ColumnType* added_;
  ColumnType type_;
  Array<uint32_t> old_texts_;  // Where each has gone. Empty if none has moved.
};

}  // namespace hopwave
