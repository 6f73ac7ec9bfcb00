#include "engine/catalog/graph_store.h"

#include <absl/cleanup/cleanup.h>
#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "engine/catalog/folding.h"
#include "engine/catalog/revision.h"
#include "engine/traversal/workspaces.h"
#include "storage/column_file.h"
#include "storage/graph_file.h"
#include "storage/matrix_file.h"

namespace hopwave {
namespace {

// Replaying an update takes about as long as reading this many bytes more.
constexpr uint64_t kBytesPerUpdate = uint64_t{16} << 10;
constexpr uint64_t kShortLogBytes = uint64_t{1} << 20;

using Contents = GraphFolder::Contents;

auto& At(auto& contents, Stage stage) { return contents.manifest.stages[SlotOf(stage)]; }
auto& ItemsAt(auto& contents, Stage stage) { return contents.items[SlotOf(stage)]; }

void WriteTopology(RecordWriter& file, const Topology& topology, Checkpoint checkpoint) {
  FoldedRows rows(topology, checkpoint);
  const Layout& layout = rows.layout();
  WriteGraph(file, layout.traits, layout.ids, layout.place_of, rows, checkpoint);
}

}  // namespace

GraphStore::GraphStore(std::shared_ptr<Scheduler> scheduler, FileSystem& files, Path folder)
    : scheduler_(std::move(scheduler)), files_(files), folder_(files, std::move(folder)) {
  for (const std::optional<StoredVersion>& stored : folder_.contents().manifest.stages) {
    if (stored && stored->log > 0)
      logs_.try_emplace(stored->log, files, folder_.PathOf(FileKind::kLog, stored->log));
  }
}

const ChangeLog* GraphStore::LogAt(Stage stage) const {
  const std::optional<StoredVersion>& stored = At(folder_.contents(), stage);
  return stored && stored->log > 0 ? &logs_.at(stored->log) : nullptr;
}

uint64_t GraphStore::last_version() const {
  return std::max({folder_.contents().manifest.last_version, VersionAt(Stage::kActive),
                   VersionAt(Stage::kStaged)});
}

uint64_t GraphStore::last_serial() const {
  uint64_t last = staging().keeps_after;
  for (const StoredItems& items : folder_.contents().items) {
    for (const auto& [key, item] : items) last = std::max(last, item.serial);
  }
  return last;
}

uint64_t GraphStore::VersionAt(Stage stage) const {
  const std::optional<StoredVersion>& stored = At(folder_.contents(), stage);
  if (!stored) return 0;
  return std::max(stored->version, stored->log > 0 ? LogAt(stage)->last_version() : 0);
}

Staging GraphStore::staging() const {
  const std::optional<StoredVersion>& stored = At(folder_.contents(), Stage::kStaged);
  if (!stored) return {};
  // A batch that is later than the manifest is later than the staging, too.
  const ChangeLog* const log = LogAt(Stage::kActive);
  const bool overtaken =
      log != nullptr && log->last_version() > folder_.contents().manifest.last_version;
  return {stored->keeps_after, stored->overtaken || overtaken};
}

bool GraphStore::HasItems(Stage stage, uint64_t after) const {
  return std::ranges::any_of(ItemsAt(folder_.contents(), stage),
                             [&](const auto& one) { return one.second.serial > after; });
}

bool GraphStore::HasFeatures(Stage stage, const std::string& name) const {
  return Find(stage, {FileKind::kMatrix, name}) != nullptr;
}

Graph GraphStore::Restore(const std::string& name, Stage stage, Checkpoint checkpoint) const {
  std::shared_ptr<const Topology> topology = RestoreTopology(stage, checkpoint);
  topology->base().cache<Workspaces>();
  Items items = RestoreItems(folder_, *topology, ItemsAt(folder_.contents(), stage), checkpoint);
  return {name, std::move(topology), std::move(items)};
}

std::shared_ptr<const Topology> GraphStore::RestoreTopology(Stage stage,
                                                            Checkpoint checkpoint) const {
  const StoredVersion& stored = *At(folder_.contents(), stage);
  const std::vector<Change> changes = stored.log > 0 ? LogAt(stage)->Read() : std::vector<Change>();
  RecordReader file = folder_.Read(FileKind::kGraph, stored.graph);
  GraphReader rows(file);
  Layout layout = rows.ReadLayout();
  uint64_t vertices = layout.ids.size();
  for (const Change& change : changes) vertices += change.arrivals.size();
  const auto base = std::make_shared<const Topology>(scheduler_, std::move(layout),
                                                     CapacityFor(vertices), rows, checkpoint);
  try {
    return Revised(base, changes, checkpoint);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    throw Damage(fmt::format("the file \"{}.log\" is damaged: {}", stored.log, error.what()));
  }
}

void GraphStore::Recover() {
  for (auto& [number, log] : logs_) log.MakeDurable();
  folder_.Tidy();
  // A version that is left with none is served as it is, and its first batch tries again.
  Attempt([&] {
    for (const Stage stage : {Stage::kActive, Stage::kStaged}) EnsureLog(stage);
  });
}

// The manifest takes over what only the logs have told so far.
void GraphStore::ChangeFolder(absl::FunctionRef<void(Contents&)> edit) {
  for (auto& [number, log] : logs_) log.MakeDurable();
  const absl::Cleanup forget_others = [&] {
    std::erase_if(logs_, [&](const auto& one) {
      return &one.second != LogAt(Stage::kActive) && &one.second != LogAt(Stage::kStaged);
    });
  };
  folder_.Change([&](Contents& contents) {
    contents.manifest.last_version = last_version();
    if (auto& staged = At(contents, Stage::kStaged)) staged->overtaken = staging().overtaken;
    edit(contents);
  });
}

uint64_t GraphStore::CreateLog(std::span<const Change> changes) {
  const uint64_t number =
      folder_.Create(FileKind::kLog, [&](RecordWriter& file) { ChangeLog::Start(file, changes); })
          .number;
  logs_.try_emplace(number, files_, folder_.PathOf(FileKind::kLog, number));
  return number;
}

void GraphStore::EnsureLog(Stage stage) {
  if (!At(folder_.contents(), stage) || LogAt(stage) != nullptr) return;
  ChangeFolder([&](Contents& contents) { At(contents, stage)->log = CreateLog({}); });
}

void GraphStore::Log(Stage stage, std::span<const Change> changes) {
  EnsureLog(stage);
  folder_.MakeDurable();
  logs_.at(At(folder_.contents(), stage)->log).Append(changes);
}

void GraphStore::PutGraph(const Graph& graph, Stage stage, const Staging& staging,
                          Checkpoint checkpoint) {
  ChangeFolder([&](Contents& contents) {
    contents.manifest.last_version = graph.version();
    const StoredFile rows = folder_.Create(FileKind::kGraph, [&](RecordWriter& file) {
      WriteTopology(file, graph.topology(), checkpoint);
    });
    const uint64_t log = CreateLog({});
    At(contents, stage) = {.version = graph.version(), .graph = rows, .log = log};
    if (std::optional<StoredVersion>& staged = At(contents, Stage::kStaged)) {
      staged->keeps_after = staging.keeps_after;
      staged->overtaken = staging.overtaken;
    }
    ItemsAt(contents, stage).clear();
    WriteItems(folder_, graph.topology(), graph.items(), ItemsAt(contents, stage), checkpoint);
    checkpoint();
  });
}

GraphStore::Draft GraphStore::Draft::Write(FileSystem& files, Path path, const Topology& topology,
                                           Checkpoint checkpoint) {
  // A sync of the log may have to wait for all that this file has yet to write.
  constexpr uint64_t kMostUnsynced = uint64_t{8} << 20;
  RecordWriter file(files, path);
  uint64_t synced = 0;
  WriteTopology(file, topology, [&] {
    checkpoint();
    if (file.bytes() - synced <= kMostUnsynced) return;
    synced = file.Sync();
    file.Uncache();  // So the same few pages serve the whole file.
  });
  return {std::move(path), file.Sync()};
}

void GraphStore::Rebase(const Graph& graph, Stage stage, const Draft& draft,
                        std::span<const Change> since, bool moved) {
  ChangeFolder([&](Contents& contents) {
    StoredVersion& stored = *At(contents, stage);
    stored.version = graph.version();
    stored.graph = folder_.Adopt(FileKind::kGraph, draft.path, draft.bytes);
    stored.log = CreateLog(since);
    if (moved)
      WriteItems(folder_, graph.topology(), graph.items(), ItemsAt(contents, stage), NeverStop);
  });
}

void GraphStore::Activate(const Graph& graph, uint64_t version, const Items& inherited,
                          Checkpoint checkpoint) {
  using enum Stage;
  ChangeFolder([&](Contents& contents) {
    const StoredVersion& staged = *At(contents, kStaged);
    At(contents, kActive) = {.version = version, .graph = staged.graph, .log = staged.log};
    At(contents, kStaged).reset();
    ItemsAt(contents, kActive) = ItemsAt(contents, kStaged);
    WriteItems(folder_, graph.topology(), inherited, ItemsAt(contents, kActive), checkpoint);
    contents.manifest.last_version = std::max(contents.manifest.last_version, version);
  });
}

void GraphStore::Discard() {
  ChangeFolder([](Contents& contents) { At(contents, Stage::kStaged).reset(); });
}

void GraphStore::Clear(uint64_t last_version) {
  ChangeFolder([&](Contents& contents) { contents.manifest = {.last_version = last_version}; });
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

bool GraphStore::HasLongLog(Stage stage, const ItemKey& key) const {
  const StoredItem* const item = Find(stage, key);
  return item != nullptr && item->file.bytes - item->log_begin + item->updates * kBytesPerUpdate >
                                std::max(item->log_begin, kShortLogBytes);
}

void GraphStore::LogUpdate(const Graph& graph, Stage stage, const VertexColumn& column,
                           std::span<const Vertex> vertices, const StoredColumn& values) {
  const Array<uint32_t> positions = graph.topology().PositionsOf(vertices);
  folder_.ChangeItem(SlotOf(stage), {FileKind::kColumn, column.type.name}, [&](StoredItem& item) {
    folder_.Extend(FileKind::kColumn, item.file,
                   [&](RecordWriter& file) { WriteColumnUpdate(file, positions, values); });
    item.serial = column.serial;
    ++item.updates;
  });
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

}  // namespace hopwave
