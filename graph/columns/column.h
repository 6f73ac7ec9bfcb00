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
// Of all those together, the most texts that are not in order.
inline constexpr size_t kMaxAppendedTexts = size_t{1} << 20;
inline constexpr size_t kMaxColumnNameBytes = 200;

[[noreturn]] void FailTooManyColumns();

// Raises kInvalidArgument unless it is 1 to kMaxColumnNameBytes of UTF-8.
void CheckColumnName(std::string_view name);

// Past this, a real may be the rounding of several integers.
inline constexpr double kExactReals = 0x1p53;

// An integer among a column's fractions. Raises kInvalidArgument rather than round it.
double WidenExactly(int64_t integer, std::string_view column);

struct ColumnType : ColumnInfo {
  // Null unless it has a dictionary. They ascend, but for those that were appended. A row is kept
  // as a text: a byte for its dtype, and then its elements.
  std::shared_ptr<const IdMap> texts;

  Cell text_count() const { return texts != nullptr ? texts->size() : 0; }
  Cell sorted_texts() const { return texts != nullptr ? texts->arrays().size : 0; }
  std::string_view TextOf(Cell cell) const;
  Cell TextsBefore(std::string_view text) const;  // Among the sorted ones.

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
  void AddText(std::string_view text, ColumnKind kind = ColumnKind::kText);
  void AddAll(const ColumnValues& values);

  TypedColumn Finish() &&;

 private:
  void Adopt(ColumnKind kind);

  TypedColumn column_;
  bool has_values_ = false;
  StringTable texts_;  // Numbered as they first appear.
  std::string row_;    // The first, if they are rows.
};

// The type of a column that is given further values, and the cells that those then have. It keeps
// its kind, and its own cells. `added` must outlive this.
class ColumnUnion {
 public:
  ColumnUnion(const ColumnType& old, const ColumnType& added);

  const ColumnType& type() const { return type_; }

  // Raises kInvalidArgument for a value that the column cannot hold exactly.
  Cell FromAdded(Cell cell) const;

 private:
  std::optional<Cell> Convert(Cell cell) const;

  const ColumnType* added_;
  ColumnType type_;
};

// Puts a column's texts in order again, and leaves out those that no cell has.
class TextSorter {
 public:
  explicit TextSorter(const ColumnType& type) : type_(type), moved_to_(type.text_count(), 0) {}

  // First for each cell, or once for all.
  void Keep(Cell cell) {
    if (!moved_to_.empty() && cell != kMissingCell) moved_to_[cell] = 1;
  }
  void KeepAll() { std::ranges::fill(moved_to_, 1); }

  ColumnType Sort();

  // Afterwards.
  Cell NewCell(Cell cell) const {
    return moved_to_.empty() || cell == kMissingCell ? cell : Cell{moved_to_[cell]};
  }

 private:
  ColumnType type_;
  Array<uint32_t> moved_to_;
};

}  // namespace hopwave
