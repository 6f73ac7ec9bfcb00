#include "engine/graph_store.h"

#include <algorithm>
#include <utility>

#include "engine/names.h"
#include "engine/resident_rows.h"
#include "storage/graph_file.h"
#include "storage/matrix_file.h"
#include "storage/set_file.h"

namespace hopwave {
namespace {

// Replaying an update takes about as long as reading this many bytes more.
constexpr uint64_t kBytesPerUpdate = uint64_t{16} << 10;
constexpr uint64_t kShortLogBytes = uint64_t{1} << 20;

auto& At(auto& manifest, Stage stage) { return manifest.stages[static_cast<size_t>(stage)]; }

}  // namespace

GraphStore::GraphStore(std::shared_ptr<Scheduler> scheduler, FileSystem& files, Path folder)
    : scheduler_(std::move(scheduler)), folder_(files, std::move(folder)) {}

uint64_t GraphStore::VersionAt(Stage stage) const {
  const std::optional<StoredVersion>& stored = At(folder_.manifest(), stage);
  return stored ? stored->version : 0;
}

std::shared_ptr<Graph> GraphStore::Restore(const std::string& name, Stage stage,
                                           Checkpoint checkpoint) const {
  const StoredVersion& stored = *At(folder_.manifest(), stage);
  std::shared_ptr<Graph> graph;
  {
    RecordReader file = folder_.Read(FileKind::kGraph, stored.graph);
    GraphReader rows(file);
    graph = std::make_shared<Graph>(scheduler_, name, rows.ReadLayout(), rows, checkpoint);
  }
  for (const auto& [features, matrix] : stored.features) {
    RestoreFeatures(*graph, features, matrix.file, checkpoint);
  }
  for (const auto& [set, file] : stored.vertex_sets) {
    checkpoint();
    RestoreVertexSet(*graph, set, file);
  }
  return graph;
}

void GraphStore::RestoreFeatures(const Graph& graph, const std::string& name,
                                 const StoredFile& stored, Checkpoint checkpoint) const {
  RecordReader file = folder_.Read(FileKind::kMatrix, stored);
  MatrixReader matrix(file, graph.ids().size());
  Shape shape = matrix.shape();
  const int64_t written = std::exchange(shape.front(), graph.ids().size());
  try {
    CheckFeatures(name, {matrix.dtype(), shape}, graph.ids().size());
  } catch (const Error& error) {
    file.Refuse(error.what());
  }

  auto features =
      std::make_shared<Features>(scheduler_, matrix.dtype(), shape, graph.ownership().rows());
  features->FillWithZeros(graph.vertices().subspan(written), checkpoint);
  for (MatrixPatch patch; matrix.Next(patch);) {
    for (uint32_t& entry : patch.positions) entry = graph.VertexAt(Position{entry});
    if (patch.is_update) {
      features->Update(patch.positions, patch.rows.view(), checkpoint);
    } else {
      features->Fill(patch.positions, patch.rows.view(), checkpoint);
    }
  }
  graph.features().Publish(name, std::move(features));
}

void GraphStore::RestoreVertexSet(const Graph& graph, const std::string& name,
                                  const StoredFile& stored) const {
  RecordReader file = folder_.Read(FileKind::kSet, stored);
  try {
    CheckName(name, "a vertex set");
  } catch (const Error& error) {
    file.Refuse(error.what());
  }
  Array<uint32_t> members = ReadSet(file, graph.ids().size());
  for (uint32_t& entry : members) entry = graph.VertexAt(Position{entry});
  graph.vertex_sets().Publish(name, std::make_shared<VertexSet>(std::move(members)));
}

void GraphStore::PutGraph(const Graph& graph, Stage stage, uint64_t version, Origin origin,
                          Checkpoint checkpoint) {
  folder_.Change([&](Manifest& manifest) {
    std::optional<StoredVersion>& stored = At(manifest, stage);
    if (origin == Origin::kLoad) stored = StoredVersion();
    stored->version = manifest.last_version = version;
    stored->graph = folder_.Create(FileKind::kGraph, [&](RecordWriter& file) {
      ResidentRows rows(graph);
      WriteGraph(file, graph.traits(), graph.ids(), graph.Places(), rows, checkpoint);
    });
    checkpoint();
  });
}

void GraphStore::Activate(uint64_t version) {
  folder_.Change([&](Manifest& manifest) {
    At(manifest, Stage::kActive) = std::exchange(At(manifest, Stage::kStaged), std::nullopt);
    At(manifest, Stage::kActive)->version = version;
    manifest.last_version = std::max(manifest.last_version, version);
  });
}

void GraphStore::Discard() {
  folder_.Change([](Manifest& manifest) { At(manifest, Stage::kStaged).reset(); });
}

void GraphStore::Clear(uint64_t last_version) {
  folder_.Change([&](Manifest& manifest) { manifest = {.last_version = last_version}; });
}

void GraphStore::PutFeatures(const Graph& graph, Stage stage, const std::string& name,
                             const Features& features, Checkpoint checkpoint) {
  folder_.Change([&](Manifest& manifest) {
    const StoredFile stored = folder_.Create(FileKind::kMatrix, [&](RecordWriter& file) {
      WriteMatrixHeader(file, features.matrix().dtype, features.shape());
      features.ForEachPiece(graph.vertices(), [&](std::span<const Vertex> piece) {
        WriteMatrixRows(file, features.Read(piece, checkpoint).bytes);
      });
    });
    At(manifest, stage)->features[name] = {.file = stored, .log_begin = stored.bytes};
    checkpoint();
  });
}

void GraphStore::DropFeatures(Stage stage, const std::string& name) {
  if (FindMatrix(stage, name) == nullptr) return;
  folder_.Change([&](Manifest& manifest) { At(manifest, stage)->features.erase(name); });
}

void GraphStore::LogUpdate(const Graph& graph, Stage stage, const std::string& name,
                           std::span<const Vertex> vertices, const TensorView& values) {
  if (FindMatrix(stage, name) == nullptr) return;
  const Array<uint32_t> positions = graph.PositionsOf(vertices);
  Tensor storage;
  const std::span<const std::byte> rows = RowMajorBytes(values, storage);
  folder_.Change([&](Manifest& manifest) {
    StoredMatrix& matrix = At(manifest, stage)->features.at(name);
    folder_.Extend(FileKind::kMatrix, matrix.file,
                   [&](RecordWriter& file) { WriteMatrixUpdate(file, positions, rows); });
    ++matrix.updates;
  });
}

bool GraphStore::HasLongLog(Stage stage, const std::string& name) const {
  const StoredMatrix* const matrix = FindMatrix(stage, name);
  return matrix != nullptr &&
         matrix->file.bytes - matrix->log_begin + matrix->updates * kBytesPerUpdate >
             std::max(matrix->log_begin, kShortLogBytes);
}

void GraphStore::PutVertexSet(const Graph& graph, Stage stage, const std::string& name,
                              const VertexSet& set, Checkpoint checkpoint) {
  folder_.Change([&](Manifest& manifest) {
    At(manifest, stage)->vertex_sets[name] = folder_.Create(
        FileKind::kSet,
        [&](RecordWriter& file) { WriteSet(file, graph.PositionsOf(set.vertices())); });
    checkpoint();
  });
}

void GraphStore::DropVertexSet(Stage stage, const std::string& name) {
  if (!At(folder_.manifest(), stage)->vertex_sets.contains(name)) return;
  folder_.Change([&](Manifest& manifest) { At(manifest, stage)->vertex_sets.erase(name); });
}

const StoredMatrix* GraphStore::FindMatrix(Stage stage, const std::string& name) const {
  const std::map<std::string, StoredMatrix>& features = At(folder_.manifest(), stage)->features;
  const auto found = features.find(name);
  return found == features.end() ? nullptr : &found->second;
}

}  // namespace hopwave
