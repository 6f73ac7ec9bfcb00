#include "engine/catalog/graph_store.h"

#include <algorithm>
#include <utility>

#include "engine/resident/resident_rows.h"
#include "engine/traversal/workspaces.h"
#include "graph/names.h"
#include "storage/column_file.h"
#include "storage/graph_file.h"
#include "storage/matrix_file.h"
#include "storage/set_file.h"

namespace hopwave {
namespace {

// Replaying an update takes about as long as reading this many bytes more.
constexpr uint64_t kBytesPerUpdate = uint64_t{16} << 10;
constexpr uint64_t kShortLogBytes = uint64_t{1} << 20;

using Contents = GraphFolder::Contents;

size_t SlotOf(Stage stage) { return static_cast<size_t>(stage); }
auto& At(auto& contents, Stage stage) { return contents.manifest.stages[SlotOf(stage)]; }
auto& ItemsAt(auto& contents, Stage stage) { return contents.items[SlotOf(stage)]; }

}  // namespace

GraphStore::GraphStore(std::shared_ptr<Scheduler> scheduler, FileSystem& files, Path folder)
    : scheduler_(std::move(scheduler)), folder_(files, std::move(folder)) {}

uint64_t GraphStore::last_serial() const {
  uint64_t last = staging().keeps_after;
  for (const StoredItems& items : folder_.contents().items) {
    for (const auto& [key, item] : items) last = std::max(last, item.serial);
  }
  return last;
}

uint64_t GraphStore::VersionAt(Stage stage) const {
  const std::optional<StoredVersion>& stored = At(folder_.contents(), stage);
  return stored ? stored->version : 0;
}

Staging GraphStore::staging() const {
  const std::optional<StoredVersion>& stored = At(folder_.contents(), Stage::kStaged);
  return stored ? Staging{stored->keeps_after, stored->overtaken} : Staging();
}

bool GraphStore::HasItems(Stage stage, uint64_t after) const {
  return std::ranges::any_of(ItemsAt(folder_.contents(), stage),
                             [&](const auto& one) { return one.second.serial > after; });
}

bool GraphStore::HasFeatures(Stage stage, const std::string& name) const {
  return Find(stage, {FileKind::kMatrix, name}) != nullptr;
}

Graph GraphStore::Restore(const std::string& name, Stage stage, Checkpoint checkpoint) const {
  const StoredVersion& stored = *At(folder_.contents(), stage);
  std::shared_ptr<const Topology> topology;
  {
    RecordReader file = folder_.Read(FileKind::kGraph, stored.graph);
    GraphReader rows(file);
    topology = std::make_shared<Topology>(scheduler_, rows.ReadLayout(), rows, checkpoint);
  }
  topology->cache<Workspaces>();
  Items items;
  for (const auto& [key, item] : ItemsAt(folder_.contents(), stage)) {
    checkpoint();
    const auto& [kind, item_name] = key;
    if (kind == FileKind::kMatrix) {
      items.features.Put(item_name, RestoreFeatures(*topology, item_name, item, checkpoint));
    } else if (kind == FileKind::kColumn) {
      items.vertex_columns.Put(item_name, RestoreVertexColumn(*topology, item_name, item));
    } else {
      items.vertex_sets.Put(item_name, RestoreVertexSet(*topology, item_name, item));
    }
  }
  return {name, std::move(topology), std::move(items)};
}

std::shared_ptr<Features> GraphStore::RestoreFeatures(const Topology& topology,
                                                      const std::string& name,
                                                      const StoredItem& stored,
                                                      Checkpoint checkpoint) const {
  RecordReader file = folder_.Read(FileKind::kMatrix, stored.file);
  MatrixReader matrix(file, topology.ids().size());
  Shape shape = matrix.shape();
  const int64_t written = std::exchange(shape.front(), topology.ids().size());
  try {
    CheckFeatures(name, {matrix.dtype(), shape}, topology.ids().size());
  } catch (const Error& error) {
    file.Refuse(error.what());
  }

  auto features =
      std::make_shared<Features>(scheduler_, matrix.dtype(), shape, topology.ownership().rows());
  features->FillWithZeros(topology.vertices().subspan(written), checkpoint);
  features->serial = stored.serial;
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

std::shared_ptr<VertexSet> GraphStore::RestoreVertexSet(const Topology& topology,
                                                        const std::string& name,
                                                        const StoredItem& stored) const {
  RecordReader file = folder_.Read(FileKind::kSet, stored.file);
  try {
    CheckName(name, "a vertex set");
  } catch (const Error& error) {
    file.Refuse(error.what());
  }
  StoredSet members = ReadSet(file, topology.ids().size());
  for (uint32_t& entry : members.positions) entry = topology.VertexAt(Position{entry});
  SetBuilder builder(topology, std::move(members.positions));
  builder.AddAll(members.absent);
  auto set = std::make_shared<VertexSet>(std::move(builder).Finish());
  set->serial = stored.serial;
  return set;
}

std::shared_ptr<VertexColumn> GraphStore::RestoreVertexColumn(const Topology& topology,
                                                              const std::string& name,
                                                              const StoredItem& stored) const {
  RecordReader file = folder_.Read(FileKind::kColumn, stored.file);
  const auto [type, cells] = ReadColumn(file, topology.ids().size());
  file.Expect(type.name == name, "the column is listed under another name");
  auto column = std::make_shared<VertexColumn>();
  column->type = type;
  column->serial = stored.serial;
  column->cells.assign(topology.ownership().padded_vertices(), kMissingCell);
  for (size_t i = 0; i < cells.size(); ++i) column->cells[topology.vertices()[i]] = cells[i];
  return column;
}

void GraphStore::PutGraph(const Graph& graph, Stage stage, uint64_t version, Origin origin,
                          const Staging& staging, Checkpoint checkpoint) {
  folder_.Change([&](Contents& contents) {
    contents.manifest.last_version = version;
    const StoredFile rows_file = folder_.Create(FileKind::kGraph, [&](RecordWriter& file) {
      ResidentRows rows(graph.topology());
      WriteGraph(file, graph.traits(), graph.ids(), graph.topology().Places(), rows, checkpoint);
    });
    At(contents, stage) = {.version = version, .graph = rows_file};
    if (std::optional<StoredVersion>& staged = At(contents, Stage::kStaged)) {
      staged->keeps_after = staging.keeps_after;
      staged->overtaken = staging.overtaken;
    }
    if (origin == Origin::kLoad) {
      ItemsAt(contents, stage).clear();
      WriteAll(graph, {graph.features(), graph.vertex_sets(), graph.vertex_columns()},
               ItemsAt(contents, stage), checkpoint);
    }
    checkpoint();
  });
}

void GraphStore::Activate(const Graph& graph, uint64_t version, const Items& inherited,
                          Checkpoint checkpoint) {
  using enum Stage;
  folder_.Change([&](Contents& contents) {
    At(contents, kActive) = {.version = version, .graph = At(contents, kStaged)->graph};
    At(contents, kStaged).reset();
    ItemsAt(contents, kActive) = ItemsAt(contents, kStaged);
    WriteAll(graph, inherited, ItemsAt(contents, kActive), checkpoint);
    contents.manifest.last_version = std::max(contents.manifest.last_version, version);
  });
}

void GraphStore::Discard() {
  folder_.Change([](Contents& contents) { At(contents, Stage::kStaged).reset(); });
}

void GraphStore::Clear(uint64_t last_version) {
  folder_.Change([&](Contents& contents) { contents.manifest = {.last_version = last_version}; });
}

void GraphStore::PutFeatures(const Graph& graph, Stage stage, const std::string& name,
                             const Features& features, Checkpoint checkpoint) {
  folder_.ChangeItem(SlotOf(stage), {FileKind::kMatrix, name},
                     [&](StoredItem& item) { item = Write(graph, features, checkpoint); });
}

void GraphStore::DropFeatures(Stage stage, const std::string& name) {
  Drop(stage, {FileKind::kMatrix, name});
}

void GraphStore::LogUpdate(const Graph& graph, Stage stage, const std::string& name,
                           std::span<const Vertex> vertices, const TensorView& values) {
  if (!HasFeatures(stage, name)) return;
  const Array<uint32_t> positions = graph.topology().PositionsOf(vertices);
  Tensor storage;
  const std::span<const std::byte> rows = RowMajorBytes(values, storage);
  folder_.ChangeItem(SlotOf(stage), {FileKind::kMatrix, name}, [&](StoredItem& matrix) {
    folder_.Extend(FileKind::kMatrix, matrix.file,
                   [&](RecordWriter& file) { WriteMatrixUpdate(file, positions, rows); });
    ++matrix.updates;
  });
}

bool GraphStore::HasLongLog(Stage stage, const std::string& name) const {
  const StoredItem* const matrix = Find(stage, {FileKind::kMatrix, name});
  return matrix != nullptr &&
         matrix->file.bytes - matrix->log_begin + matrix->updates * kBytesPerUpdate >
             std::max(matrix->log_begin, kShortLogBytes);
}

void GraphStore::PutVertexSet(const Graph& graph, Stage stage, const std::string& name,
                              const VertexSet& set, Checkpoint checkpoint) {
  folder_.ChangeItem(SlotOf(stage), {FileKind::kSet, name},
                     [&](StoredItem& item) { item = Write(graph, set, checkpoint); });
}

void GraphStore::DropVertexSet(Stage stage, const std::string& name) {
  Drop(stage, {FileKind::kSet, name});
}

void GraphStore::PutVertexColumn(const Graph& graph, Stage stage, const VertexColumn& column,
                                 Checkpoint checkpoint) {
  folder_.ChangeItem(SlotOf(stage), {FileKind::kColumn, column.type.name},
                     [&](StoredItem& item) { item = Write(graph, column, checkpoint); });
}

void GraphStore::DropVertexColumn(Stage stage, const std::string& name) {
  Drop(stage, {FileKind::kColumn, name});
}

const StoredItem* GraphStore::Find(Stage stage, const ItemKey& key) const {
  const StoredItems& items = ItemsAt(folder_.contents(), stage);
  const auto found = items.find(key);
  return found == items.end() ? nullptr : &found->second;
}

void GraphStore::Drop(Stage stage, const ItemKey& key) {
  if (Find(stage, key) == nullptr) return;
  folder_.ChangeItem(SlotOf(stage), key, [](StoredItem& item) { item = {}; });
}

StoredItem GraphStore::Write(const Graph& graph, const Features& features, Checkpoint checkpoint) {
  Array<uint32_t> missing = features.Missing();
  if (!missing.empty()) missing = graph.topology().PositionsOf(missing);
  std::ranges::sort(missing);
  const StoredFile stored = folder_.Create(FileKind::kMatrix, [&](RecordWriter& file) {
    WriteMatrixHeader(file, features.matrix().dtype, features.shape(), missing);
    features.ForEachPiece(graph.topology().vertices(), [&](std::span<const Vertex> piece) {
      WriteMatrixRows(file, features.Read(piece, checkpoint).bytes);
    });
  });
  checkpoint();
  return {.file = stored, .serial = features.serial, .log_begin = stored.bytes};
}

StoredItem GraphStore::Write(const Graph& graph, const VertexSet& set, Checkpoint checkpoint) {
  const StoredFile stored = folder_.Create(FileKind::kSet, [&](RecordWriter& file) {
    WriteSet(file, graph.topology().PositionsOf(set.vertices()), set.absent());
  });
  checkpoint();
  return {.file = stored, .serial = set.serial};
}

StoredItem GraphStore::Write(const Graph& graph, const VertexColumn& column,
                             Checkpoint checkpoint) {
  Array<Cell> cells(graph.ids().size());
  std::ranges::transform(graph.topology().vertices(), cells.begin(),
                         [&](Vertex vertex) { return column.cells[vertex]; });
  const StoredFile stored = folder_.Create(
      FileKind::kColumn, [&](RecordWriter& file) { WriteColumn(file, column.type, cells); });
  checkpoint();
  return {.file = stored, .serial = column.serial};
}

void GraphStore::WriteAll(const Graph& graph, const Items& items, StoredItems& stored,
                          Checkpoint checkpoint) {
  for (const auto& [name, features] : items.features.List()) {
    if (features->lifetime == Lifetime::kTemporary) continue;
    stored[{FileKind::kMatrix, name}] = Write(graph, *features, checkpoint);
  }
  for (const auto& [name, set] : items.vertex_sets.List()) {
    stored[{FileKind::kSet, name}] = Write(graph, *set, checkpoint);
  }
  for (const auto& [name, column] : items.vertex_columns.List()) {
    stored[{FileKind::kColumn, name}] = Write(graph, *column, checkpoint);
  }
}

}  // namespace hopwave
