#include "engine/catalog/item_files.h"

#include <algorithm>
#include <utility>

#include "graph/names.h"
#include "storage/column_file.h"
#include "storage/matrix_file.h"
#include "storage/set_file.h"

namespace hopwave {

namespace {

std::shared_ptr<Features> RestoreFeatures(RecordReader& file, const Topology& topology,
                                          const std::string& name, Checkpoint checkpoint) {
  MatrixReader matrix(file, topology.ids().size());
  Shape shape = matrix.shape();
  const int64_t written = std::exchange(shape.front(), topology.ids().size());
  file.Checked([&] { CheckFeatures(name, {matrix.dtype(), shape}, topology.ids().size()); });

  auto features = std::make_shared<Features>(topology, matrix.dtype(), shape, checkpoint);
  features->FillWithZeros(topology.by_position().subspan(written), checkpoint);
  Array<Vertex> missing;
  for (const uint32_t position : matrix.missing())
    missing.push_back(topology.VertexAt(Position{position}));
  SortDistinct(missing);
  features->MarkMissing(missing);
  for (MatrixPatch patch; matrix.Next(patch);) {
    for (uint32_t& entry : patch.positions) entry = topology.VertexAt(Position{entry});
    if (patch.is_update) {
      features->Update(patch.positions, patch.rows.view(), checkpoint);
    } else {
      features->Fill(patch.positions, patch.rows.view(), checkpoint);
    }
  }
  return features;
}

std::shared_ptr<VertexSet> RestoreVertexSet(RecordReader& file, const Topology& topology,
                                            const std::string& name) {
  file.Checked([&] { CheckName(name, "a vertex set"); });
  StoredSet members = ReadSet(file, topology.ids().size());
  const IdMap& ids = topology.ids();
  std::erase_if(members.positions,
                [&](uint32_t position) { return ids.IsRemoved(Position{position}); });
  for (uint32_t& entry : members.positions) entry = topology.VertexAt(Position{entry});

  // A member that came after the set was written, and was then removed, has left it.
  Array<uint32_t> left;
  for (size_t i = 0; members.absent.size() > 0 && i < ids.removed().size(); ++i) {
    const std::optional<Position> member =
        members.absent.Find(ids.IdAt(Position{ids.removed()[i]}));
    if (member && ids.removed()[i] >= members.positions_then) left.push_back(IndexOf(*member));
  }
  SortDistinct(left);
  SetBuilder builder(topology, std::move(members.positions));
  builder.AddAll(members.absent.Without(left).Flat());
  return std::make_shared<VertexSet>(std::move(builder).Finish());
}

std::shared_ptr<VertexColumn> RestoreVertexColumn(RecordReader& file, const Topology& topology,
                                                  const std::string& name) {
  const auto [type, cells] = ReadColumn(file, topology.ids().size());
  file.Expect(type.name == name, "the column is listed under another name");
  auto column = std::make_shared<VertexColumn>(type);
  for (size_t i = 0; i < cells.size(); ++i) column->Set(topology.by_position()[i], cells[i]);
  while (!file.at_end()) {
    ColumnUpdate update = ReadColumnUpdate(file, topology.ids().size());
    for (uint32_t& entry : update.positions) entry = topology.VertexAt(Position{entry});
    file.Checked(
        [&] { column->SetEach(update.positions, update.values.type, update.values.cells); });
  }
  return column;
}

}  // namespace

Items RestoreItems(const GraphFolder& folder, const Topology& topology, const StoredItems& stored,
                   Checkpoint checkpoint) {
  Items items;
  for (const auto& [key, item] : stored) {
    checkpoint();
    const auto& [kind, name] = key;
    RecordReader file = folder.Read(kind, item.file);
    const auto numbered = [serial = item.serial](auto restored) {
      restored->serial = serial;
      return restored;
    };
    if (kind == FileKind::kMatrix) {
      items.features.Put(name, numbered(RestoreFeatures(file, topology, name, checkpoint)));
    } else if (kind == FileKind::kColumn) {
      items.vertex_columns.Put(name, numbered(RestoreVertexColumn(file, topology, name)));
    } else {
      items.vertex_sets.Put(name, numbered(RestoreVertexSet(file, topology, name)));
    }
  }
  return items;
}

StoredItem WriteItem(GraphFolder& folder, const Topology& topology, const Features& features,
                     Checkpoint checkpoint) {
  Array<uint32_t> missing = features.Missing(topology);
  if (!missing.empty()) missing = topology.PositionsOf(missing);
  std::ranges::sort(missing);
  const StoredFile stored = folder.Create(FileKind::kMatrix, [&](RecordWriter& file) {
    WriteMatrixHeader(file, features.matrix().dtype, features.ShapeOfRows(topology.ids().size()),
                      missing);
    features.ForEachPiece(topology.by_position(), [&](std::span<const Vertex> piece) {
      WriteMatrixRows(file, features.Read(piece, checkpoint).bytes);
    });
  });
  checkpoint();
  return {.file = stored, .serial = features.serial, .log_begin = stored.bytes};
}

StoredItem WriteItem(GraphFolder& folder, const Topology& topology, const VertexSet& set,
                     Checkpoint checkpoint) {
  const StoredFile stored = folder.Create(FileKind::kSet, [&](RecordWriter& file) {
    WriteSet(file, topology.PositionsOf(set.vertices()), set.absent(), topology.ids().size());
  });
  checkpoint();
  return {.file = stored, .serial = set.serial};
}

StoredItem WriteItem(GraphFolder& folder, const Topology& topology, const VertexColumn& column,
                     Checkpoint checkpoint) {
  TextSorter texts(column.type);
  for (const Vertex vertex : topology.by_position()) texts.Keep(column[vertex]);
  const ColumnType type = texts.Sort();
  Array<Cell> cells(topology.ids().size());
  std::ranges::transform(topology.by_position(), cells.begin(),
                         [&](Vertex vertex) { return texts.NewCell(column[vertex]); });
  const StoredFile stored =
      folder.Create(FileKind::kColumn, [&](RecordWriter& file) { WriteColumn(file, type, cells); });
  checkpoint();
  return {.file = stored, .serial = column.serial, .log_begin = stored.bytes};
}

void WriteItems(GraphFolder& folder, const Topology& topology, const Items& items,
                StoredItems& stored, Checkpoint checkpoint) {
  for (const auto& [name, features] : items.features.List()) {
    if (features->lifetime == Lifetime::kTemporary) continue;
    stored[{FileKind::kMatrix, name}] = WriteItem(folder, topology, *features, checkpoint);
  }
  for (const auto& [name, set] : items.vertex_sets.List()) {
    stored[{FileKind::kSet, name}] = WriteItem(folder, topology, *set, checkpoint);
  }
  for (const auto& [name, column] : items.vertex_columns.List()) {
    stored[{FileKind::kColumn, name}] = WriteItem(folder, topology, *column, checkpoint);
  }
}

}  // namespace hopwave
