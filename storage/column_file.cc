#include "storage/column_file.h"

#include <algorithm>

#include "graph/names.h"
#include "storage/id_records.h"

namespace hopwave {

void WriteColumnType(RecordWriter& file, const ColumnType& type) {
  file.Write("name", type.name);
  file.WriteNumbers("kind", {static_cast<uint64_t>(type.kind)});
  if (HasDictionary(type.kind)) WriteIds(file, *type.texts);
}

ColumnType ReadColumnType(RecordReader& file) {
  ColumnType type{{.name = file.ReadText("name")}};
  file.Expect(!type.name.empty() && type.name.size() <= kMaxColumnNameBytes && IsUtf8(type.name),
              "a column's name is not valid");
  const auto [kind] = file.ReadNumbers<1>("kind");
  file.Expect(kind <= static_cast<uint64_t>(ColumnKind::kRows), "no column has that kind");
  type.kind = static_cast<ColumnKind>(kind);
  if (!HasDictionary(type.kind)) return type;
  type.texts = std::make_shared<IdMap>(ReadIds(file, /*binary=*/type.kind == ColumnKind::kRows));
  file.Expect(type.texts->has_string_ids() && type.texts->arrays().ascending.empty(),
              "a column's texts are not in order");
  return type;
}

StoredColumn Gathered(const TypedColumn& column) {
  StoredColumn whole{column.type};
  whole.cells.reserve(column.cells.entries());
  for (const ChunkView<Cell>& chunk : column.cells.views()) {
    whole.cells.insert(whole.cells.end(), chunk.begin(), chunk.end());
  }
  return whole;
}

void WriteColumn(RecordWriter& file, const ColumnType& type, std::span<const Cell> cells) {
  WriteColumnType(file, type);
  file.Write("cells", cells);
}

StoredColumn ReadColumn(RecordReader& file, uint64_t most) {
  StoredColumn column{.type = ReadColumnType(file)};
  file.Read("cells", column.cells);
  const auto is_valid = [&](Cell cell) { return column.type.IsValid(cell); };
  file.Expect(column.cells.size() <= most && std::ranges::all_of(column.cells, is_valid),
              "a cell stands for no value, or for no vertex");

  return column;
}

void WriteColumnUpdate(RecordWriter& file, std::span<const uint32_t> positions,
                       const StoredColumn& values) {
  file.Write("update", positions);
  WriteColumn(file, values.type, values.cells);
}

ColumnUpdate ReadColumnUpdate(RecordReader& file, uint32_t vertices) {
  ColumnUpdate update;
  file.Read("update", update.positions);
  update.values = ReadColumn(file, update.positions.size());
  file.Expect(
      update.values.cells.size() == update.positions.size() &&
          std::ranges::all_of(update.positions, [=](uint32_t one) { return one < vertices; }),
      "an update names no vertex");
  return update;
}

}  // namespace hopwave
