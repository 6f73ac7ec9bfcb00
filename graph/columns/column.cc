#include "graph/columns/column.h"

#include <algorithm>
#include <ranges>

#include "base/fail.h"
#include "base/text.h"
#include "graph/columns/value_text.h"
#include "graph/names.h"

namespace hopwave {
namespace {

void CheckRow(const std::string& column, std::string_view row, std::string_view other) {
  if (row.size() > kMaxIdBytes) {
    Fail(ErrorCode::kInvalidArgument, "the column {} has a row of {} bytes, and the limit is {}",
         Quote(column), row.size() - 1, kMaxIdBytes - 1);
  }
  if (row.size() == other.size() && row.front() == other.front()) return;
  Fail(ErrorCode::kInvalidArgument,
       "the rows of the column {} differ in length or dtype; convert them", Quote(column));
}

}  // namespace

void FailTooManyColumns() {
  Fail(ErrorCode::kInvalidArgument, "a graph's edges have at most {} columns; keep fewer",
       kMaxColumns);
}

void CheckColumnName(std::string_view name) {
  if (name.empty()) Fail(ErrorCode::kInvalidArgument, "a column's name is empty; give it one");
  CheckText("column's name", name, kMaxColumnNameBytes);
}

double WidenExactly(int64_t integer, std::string_view column) {
  const auto real = static_cast<double>(integer);
  if (real < 0x1p63 && static_cast<int64_t>(real) == integer) return real;
  Fail(ErrorCode::kInvalidArgument,
       "the column {} has fractions, and a float64 would round its {}; split the column, or write "
       "that with a decimal mark",
       Quote(column), integer);
}

std::string_view ColumnType::TextOf(Cell cell) const {
  if (cell == kMissingCell) return {};
  return std::get<std::string_view>(texts->IdAt(static_cast<Position>(cell)));
}

Cell ColumnType::TextsBefore(std::string_view text) const {
  const auto cells = std::views::iota(uint32_t{0}, static_cast<uint32_t>(sorted_texts()));
  const auto is_before = [&](uint32_t cell) { return TextOf(cell) < text; };
  return std::ranges::partition_point(cells, is_before) - cells.begin();
}

bool ColumnType::IsValid(Cell cell) const {
  if (cell == kMissingCell) return true;
  if (kind == ColumnKind::kFloat64) return CellOf(RealOf(cell)) == cell;
  if (kind == ColumnKind::kBoolean) return cell == 0 || cell == 1;
  return !HasDictionary(kind) || (cell >= 0 && cell < text_count());
}

void ColumnType::AppendValue(Cell cell, ColumnValues& values) const {
  static_assert(kMissingCell == kMissingInteger);
  if (HasDictionary(kind)) {
    values.texts.emplace_back(TextOf(cell));
  } else if (kind == ColumnKind::kFloat64) {
    values.reals.push_back(RealOf(cell));
  } else {
    values.integers.push_back(cell);
  }
}

ColumnCollector::ColumnCollector(ColumnInfo info, ChunkStore* store)
    : column_{{std::move(info)}, Chunks<Cell>(store)} {
  CheckColumnName(name());
}

void ColumnCollector::Adopt(ColumnKind kind) {
  using enum ColumnKind;
  ColumnKind& own = column_.type.kind;
  if (!std::exchange(has_values_, true)) own = kind;
  if (own == kind || (own == kFloat64 && kind == kInt64)) return;
  if (own != kInt64 || kind != kFloat64) {
    Fail(ErrorCode::kInvalidArgument, "the column {} has both {} and {} values; give it one kind",
         Quote(name()), NameOf(own), NameOf(kind));
  }
  own = kFloat64;
  column_.cells.ChangeEach([&](std::span<Cell> cells) {
    for (Cell& cell : cells)
      cell = cell == kMissingCell ? cell : CellOf(WidenExactly(cell, name()));
  });
}

void ColumnCollector::AddInteger(ColumnKind kind, int64_t value) {
  if (value == kMissingInteger) return AddMissing();
  Adopt(kind);
  if (column_.type.kind == ColumnKind::kFloat64) return AddReal(WidenExactly(value, name()));
  if (!column_.type.IsValid(value)) {
    Fail(ErrorCode::kInvalidArgument, "the Boolean column {} has the value {}; give 0 or 1",
         Quote(name()), value);
  }
  column_.cells.Append(value);
}

void ColumnCollector::AddReal(double value) {
  if (!std::isnan(value)) Adopt(ColumnKind::kFloat64);
  column_.cells.Append(CellOf(value));
}

void ColumnCollector::AddText(std::string_view text, ColumnKind kind) {
  if (text.empty()) return AddMissing();
  Adopt(kind);
  const uint32_t hash = StringTable::Hash(text);
  std::optional<uint32_t> number = texts_.Find(text, hash);
  if (!number) {
    if (kind == ColumnKind::kRows) {
      CheckRow(name(), text, row_.empty() ? row_ = text : row_);
    } else {
      CheckText("column's value", text, kMaxIdBytes);
    }
    if (texts_.size() == kMaxVertices) {
      Fail(ErrorCode::kResourceExhausted, "a column holds at most {} distinct texts", kMaxVertices);
    }
    number = static_cast<uint32_t>(texts_.size());
    texts_.Insert(text, hash, *number);
  }
  column_.cells.Append(*number);
}

void ColumnCollector::AddAll(const ColumnValues& values) {
  for (const int64_t integer : values.integers) AddInteger(values.kind, integer);
  for (const double real : values.reals) AddReal(real);
  const std::string dtype(values.kind == ColumnKind::kRows ? 1 : 0,
                          static_cast<char>(values.row_dtype));
  for (const std::string& text : values.texts) {
    text.empty() || dtype.empty() ? AddText(text) : AddText(dtype + text, ColumnKind::kRows);
  }
}

TypedColumn ColumnCollector::Finish() && {
  if (!HasDictionary(column_.type.kind)) return std::move(column_);
  const auto sorted = texts_.TakeSorted();
  Array<std::string_view> texts(sorted.size());
  Array<uint32_t> index_of(sorted.size());
  for (uint32_t i = 0; i < sorted.size(); ++i) {
    texts[i] = sorted[i].first;
    index_of[sorted[i].second] = i;
  }
  column_.type.texts = std::make_shared<IdMap>(IdMap::Strings(texts));
  column_.cells.ChangeEach([&](std::span<Cell> cells) {
    for (Cell& cell : cells) cell = cell == kMissingCell ? cell : Cell{index_of[cell]};
  });
  return std::move(column_);
}

ColumnUnion::ColumnUnion(const ColumnType& old, const ColumnType& added)
    : added_(&added), type_(old) {
  if (!HasDictionary(old.kind) || added.kind != old.kind) return;
  if (old.kind == ColumnKind::kRows && old.text_count() > 0 && added.text_count() > 0) {
    CheckRow(old.name, added.TextOf(0), old.TextOf(0));
  }
  Array<std::string_view> unknown;
  for (Cell cell = 0; cell < added.text_count(); ++cell) {
    if (!old.texts->Find(added.TextOf(cell))) unknown.push_back(added.TextOf(cell));
  }
  if (unknown.empty()) return;
  type_.texts = std::make_shared<IdMap>(old.texts->Appended(IdMap::Strings(unknown)));
}

std::optional<Cell> ColumnUnion::Convert(Cell cell) const {
  using enum ColumnKind;
  const ColumnKind from = added_->kind;
  const ColumnKind to = type_.kind;
  if (from == to && HasDictionary(to)) return IndexOf(*type_.texts->Find(added_->TextOf(cell)));
  if (from == to) return cell;
  if (from == kText && to == kTimestamp) return ParseTimestamp(added_->TextOf(cell));
  const double real = from == kFloat64 ? RealOf(cell) : static_cast<double>(cell);
  if (!(std::abs(real) < kExactReals)) return std::nullopt;
  if (from == kInt64 && to == kFloat64) return CellOf(real);
  if (from == kFloat64 && to == kInt64 && real == std::floor(real)) return static_cast<Cell>(real);
  return std::nullopt;
}

Cell ColumnUnion::FromAdded(Cell cell) const {
  if (cell == kMissingCell) return cell;
  if (const std::optional<Cell> converted = Convert(cell)) return *converted;
  ColumnValues value{.kind = added_->kind};
  added_->AppendValue(cell, value);
  Fail(ErrorCode::kInvalidArgument,
       "the column {} is {}, and cannot hold the {} value {}; convert that, or load the column "
       "again as another kind",
       Quote(type_.name), NameOf(type_.kind), NameOf(value.kind), Quote(FormatValue(value, 0)));
}

ColumnType TextSorter::Sort() {
  if (!HasDictionary(type_.kind)) return type_;
  Array<uint32_t> kept;
  for (uint32_t cell = 0; cell < moved_to_.size(); ++cell) {
    if (moved_to_[cell] != 0) kept.push_back(cell);
  }
  const auto text_of = [&](uint32_t cell) { return type_.TextOf(cell); };
  const auto appended = std::ranges::lower_bound(kept, type_.sorted_texts());
  std::ranges::sort(appended, kept.end(), {}, text_of);
  std::ranges::inplace_merge(kept, appended, {}, text_of);
  Array<std::string_view> texts(kept.size());
  for (uint32_t i = 0; i < kept.size(); ++i) {
    texts[i] = text_of(kept[i]);
    moved_to_[kept[i]] = i;
  }
  ColumnType sorted = type_;
  sorted.texts = std::make_shared<IdMap>(IdMap::Strings(texts));
  return sorted;
}

}  // namespace hopwave
