// Finding a name's versions, and making, activating and removing them.

#include "engine/catalog/catalog.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/catalog/catalog_entry.h"
#include "engine/catalog/folding.h"
#include "engine/traversal/workspaces.h"
#include "graph/names.h"
#include "storage/state_directory.h"

namespace hopwave {
namespace {

[[noreturn]] void FailUnknown(std::string_view name, Stage stage) {
  if (stage == Stage::kStaged) {
    Fail(ErrorCode::kNotFound, "no version of graph {} is staged; load one as staged", Quote(name));
  }
  Fail(ErrorCode::kNotFound, "no graph named {} is loaded; load it, or list those that are",
       Quote(name));
}

void CheckStaged(std::string_view name, uint64_t staged, std::optional<uint64_t> wanted) {
  if (staged == 0) FailUnknown(name, Stage::kStaged);
  if (wanted.value_or(staged) == staged) return;
  Fail(ErrorCode::kFailedPrecondition,
       "the staged version of graph {} is {}, and not {}; name that one, or stage another",
       Quote(name), staged, *wanted);
}

std::shared_ptr<VertexColumn> Placed(const TypedColumn& values, std::span<const Position> positions,
                                     const Topology& topology) {
  auto column = std::make_shared<VertexColumn>(values.type);
  for (auto position = positions.begin(); const auto& cells : values.cells.views()) {
    for (const Cell cell : cells) column->Set(topology.VertexAt(*position++), cell);
  }
  return column;
}

}  // namespace

Graph Searchable(const std::string& name, std::shared_ptr<const Topology> topology) {
  topology->base().cache<Workspaces>();
  return {name, std::move(topology)};
}

Items Catalog::Entry::Bequeath(Stage stage, const Graph& heir, uint64_t after,
                               Checkpoint checkpoint) {
  if (at(stage).graph) return Heir(*at(stage).graph, heir, checkpoint).CarryAll(after);
  if (!store || !store->HasItems(stage, after)) return {};
  Fail(ErrorCode::kFailedPrecondition,
       "the stored version of graph {} is not in memory, so its features and vertex sets would be "
       "lost; restart with more memory, or load with --fresh to drop them",
       Quote(name));
}

void Catalog::Entry::RefuseToShadow(Stage stage, const std::string& features) const {
  if (!store) return;
  if (!store->HasFeatures(stage, features) && !store->HasFeatures(Stage::kActive, features)) return;
  Fail(ErrorCode::kFailedPrecondition,
       "graph {} has durable features named {}, which temporary ones would delete; use another "
       "name, or drop those first",
       Quote(name), Quote(features));
}

Catalog::Loading::Loading(Catalog& catalog, const std::string& name, const LoadOptions& options)
    : entry_((CheckName(name, "a graph"), catalog.Enter(name))),
      options_(options),
      keeps_after_(options.fresh ? entry_->last_serial.load() : 0) {
  const std::lock_guard lock(catalog.mutex_);
  entry_->loads.push_back(this);
}

Catalog::Loading::~Loading() {
  const std::lock_guard lock(entry_.get_deleter().catalog->mutex_);
  entry_->loads.remove(this);
}

Catalog::Catalog(std::shared_ptr<Scheduler> scheduler)
    : scheduler_(std::move(scheduler)), unloaded_(std::make_unique<UnloadedNames>()) {}

Catalog::~Catalog() = default;

std::shared_ptr<const Graph> Catalog::Find(std::string_view name, Stage stage) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) FailUnknown(name, stage);
  Entry& entry = *found->second;
  if (entry.at(stage).graph) return entry.at(stage).graph;
  if (!entry.at(stage).loss.empty()) {
    Fail(ErrorCode::kNotFound, "graph {} was stored, but could not be restored: {}", Quote(name),
         entry.at(stage).loss);
  }
  if (!entry.at(Stage::kStaged).graph) FailUnknown(name, stage);
  Fail(ErrorCode::kNotFound, "graph {} has only a staged version; activate it", Quote(name));
}

Catalog::ByName Catalog::List(Stage stage) const {
  ByName graphs;
  const std::lock_guard lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (entry->at(stage).graph) graphs.emplace(name, entry->at(stage).graph);
  }
  return graphs;
}

std::shared_ptr<const Graph> Catalog::Publish(Loading& load,
                                              std::shared_ptr<const Topology> topology,
                                              const VertexValues& values, Checkpoint checkpoint) {
  Entry& entry = *load.entry_;
  Graph graph = Searchable(entry.name, std::move(topology));
  const UpdateLock::Hold hold = entry.Lock(checkpoint);
  for (const TypedColumn& given : values.columns) {
    const auto column = Placed(given, values.positions, graph.topology());
    column->serial = ++entry.last_serial;
    graph.items_.vertex_columns.Put(given.type.name, column);
  }
  try {
    for (const auto& batch : load.batches_) {
      std::optional<Change> change;
      BatchResult counts;
      graph = Apply(graph, *batch, change, counts, checkpoint);
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument && error.code() != ErrorCode::kNotFound) throw;
    Fail(ErrorCode::kFailedPrecondition,
         "nothing was loaded, since a batch of edges that came during the load would have been "
         "lost; load again to replace it too. It does not suit what was read: {}",
         error.what());
  }
  if (!graph.ids().removed().empty()) {  // A file has no gaps.
    FoldedRows rows(graph.topology(), checkpoint);
    graph = Successor(graph, Fold(rows, checkpoint), checkpoint);
  }
  Items items = entry.Bequeath(load.stage(), graph, load.keeps_after_, checkpoint);
  for (const auto& [name, own] : graph.vertex_columns().List()) items.vertex_columns.Put(name, own);
  graph.items_ = std::move(items);

  const Staging staging = load.options_.staged ? Staging{load.keeps_after_} : entry.staging;
  return Install(entry, load.stage(), std::move(graph), staging, checkpoint);
}

std::shared_ptr<const Graph> Catalog::Activate(std::string_view name,
                                               std::optional<uint64_t> version, bool force,
                                               Checkpoint checkpoint) {
  const Visit entry = EnterKnown(name, Stage::kStaged);
  const UpdateLock::Hold hold = entry->Lock(checkpoint);
  CheckStaged(name, Find(name, Stage::kStaged)->version(), version);
  const auto graph = std::make_shared<Graph>(*entry->at(Stage::kStaged).graph);
  if (entry->staging.overtaken && !force) {
    Fail(ErrorCode::kFailedPrecondition,
         "graph {} has taken a batch of edges since version {} was staged, and activating that "
         "would undo it; stage the graph again, or activate it with --force",
         Quote(name), graph->version());
  }
  const std::shared_ptr<const Graph>& active = entry->at(Stage::kActive).graph;
  for (const auto& [key, features] : graph->features().List()) {
    const auto other = active ? active->features().TryFind(key) : nullptr;
    if (features->lifetime == Lifetime::kTemporary && other &&
        other->serial > entry->staging.keeps_after) {
      entry->RefuseToShadow(Stage::kStaged, key);
    }
  }
  const Items inherited =
      entry->Bequeath(Stage::kActive, *graph, entry->staging.keeps_after, checkpoint);

  const bool later = entry->VersionAt(Stage::kActive) > graph->version();
  const uint64_t number = later ? entry->last_version + 1 : graph->version();
  if (entry->store) entry->store->Activate(*graph, number, inherited, checkpoint);
  entry->last_version = std::max(entry->last_version, number);
  for (const auto& [key, item] : inherited.features.List()) graph->items_.features.Put(key, item);
  for (const auto& [key, item] : inherited.vertex_sets.List())
    graph->items_.vertex_sets.Put(key, item);
  for (const auto& [key, item] : inherited.vertex_columns.List()) {
    graph->items_.vertex_columns.Put(key, item);
  }
  graph->version_ = number;
  graph->succession_->stage = Stage::kActive;

  std::array<Entry::Slot, 2> replaced;  // They are freed after the lock is, as in Replace().
  const std::lock_guard lock(mutex_);
  replaced.swap(entry->slots);
  entry->at(Stage::kActive).graph = graph;
  return graph;
}

uint64_t Catalog::Discard(std::string_view name, std::optional<uint64_t> version,
                          Checkpoint checkpoint) {
  const Visit entry = EnterKnown(name, Stage::kStaged);
  const UpdateLock::Hold hold = entry->Lock(checkpoint);
  const uint64_t staged = entry->VersionAt(Stage::kStaged);
  CheckStaged(name, staged, version);
  if (entry->store) entry->store->Discard();
  Withdraw(*entry, Stage::kStaged);
  Retire(*entry);
  return staged;
}

uint64_t Catalog::Remove(std::string_view name, Checkpoint checkpoint) {
  const Visit entry = EnterKnown(name, Stage::kActive);
  const UpdateLock::Hold hold = entry->Lock(checkpoint);
  const uint64_t active = entry->VersionAt(Stage::kActive);
  const uint64_t version = active > 0 ? active : entry->VersionAt(Stage::kStaged);
  if (version == 0 && !IsLost(name, Stage::kActive)) FailUnknown(name, Stage::kActive);
  if (entry->store) entry->store->Clear(entry->last_version);
  for (const Stage stage : kStages) Withdraw(*entry, stage);
  Retire(*entry);
  return version;
}

Catalog::Visit Catalog::Enter(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!entries_.contains(name)) {
    auto entry = std::make_unique<Entry>();
    entry->name = name;
    entry->last_version = unloaded_->LastVersionOf(name);
    if (directory_) {
      const GraphStore& store =
          entry->store.emplace(scheduler_, directory_->files(), directory_->FolderOf(name));
      entry->last_version = std::max(entry->last_version, store.last_version());
      entry->last_serial = store.last_serial();
      entry->staging = store.staging();
    }
    entries_[name] = std::move(entry);
  }
  ++entries_[name]->visitors;
  return {entries_[name].get(), {this}};
}

Catalog::Visit Catalog::EnterKnown(std::string_view name, Stage stage) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) FailUnknown(name, stage);
  ++found->second->visitors;
  return {found->second.get(), {this}};
}

void Catalog::Leave::operator()(Entry* entry) const {
  const std::lock_guard lock(catalog->mutex_);
  if (--entry->visitors > 0 || (entry->store && entry->store->exists())) return;
  const auto is_empty = [](const Entry::Slot& slot) { return !slot.graph && slot.loss.empty(); };
  if (!std::ranges::all_of(entry->slots, is_empty)) return;
  catalog->entries_.erase(catalog->entries_.find(entry->name));
}

// Numbers `graph`, stores it, and only then lets it be seen.
std::shared_ptr<const Graph> Catalog::Install(Entry& entry, Stage stage, Graph graph,
                                              const Staging& staging, Checkpoint checkpoint) {
  const std::shared_ptr<const Graph>& old = entry.at(stage).graph;
  graph.succession_ = old ? old->succession_ : std::make_shared<Succession>(Succession{stage});
  graph.version_ = entry.last_version + 1;
  const auto installed = std::make_shared<Graph>(std::move(graph));
  if (entry.store) {
    entry.store->PutGraph(*installed, stage, staging, checkpoint);
    installed->upkeep_.log_bytes = entry.store->LogAt(stage)->bytes();
  }
  entry.last_version = installed->version_;
  entry.staging = staging;
  Replace(entry, stage, installed);
  NoteBacklog(*installed, stage);
  return installed;
}

// The old graph is freed after the lock is, since that waits for the ranks.
void Catalog::Replace(Entry& entry, Stage stage, std::shared_ptr<const Graph> graph) {
  const std::lock_guard lock(mutex_);
  entry.at(stage).graph.swap(graph);
  entry.at(stage).loss.clear();
}

void Catalog::Withdraw(Entry& entry, Stage stage) {
  if (entry.at(stage).graph) entry.at(stage).graph->succession_->stage.reset();
  Replace(entry, stage, nullptr);
}

// Keeps no more of a name that has no version than the last number that it had.
void Catalog::Retire(Entry& entry) {
  if (entry.VersionAt(Stage::kActive) + entry.VersionAt(Stage::kStaged) > 0) return;
  try {
    {
      const std::lock_guard alone(retiring_);
      std::unique_lock lock(mutex_);
      unloaded_->Add(entry.name, entry.last_version);
      lock.unlock();
      if (entry.store) directory_->WriteUnloaded(*unloaded_);
    }
    if (entry.store) entry.store->Erase();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The folder keeps the number, and the next start tries again.
  }
}

}  // namespace hopwave
