#include "engine/catalog.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "engine/graph_store.h"
#include "engine/names.h"
#include "storage/state_directory.h"

namespace hopwave {
namespace {

constexpr std::array kStages = {Stage::kActive, Stage::kStaged};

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

// Unlike a cancellation, or a device that has failed.
bool ConcernsOneGraph(const Error& error) {
  return error.code() == ErrorCode::kFailedPrecondition ||
         error.code() == ErrorCode::kInvalidArgument ||
         error.code() == ErrorCode::kResourceExhausted;
}

// `features`, which are `from`'s, for a revision of it. Its new vertices get zeros.
std::shared_ptr<Features> Carried(const std::shared_ptr<Scheduler>& scheduler,
                                  const Features& features, const Graph& from, const Graph& to,
                                  Checkpoint checkpoint) {
  auto copy =
      std::make_shared<Features>(scheduler, features.matrix().dtype,
                                 features.ShapeOfRows(to.ids().size()), to.ownership().rows());
  std::span<const Vertex> rest = to.vertices();
  features.ForEachPiece(from.vertices(), [&](std::span<const Vertex> piece) {
    copy->Fill(rest.first(piece.size()), features.Read(piece).view(), checkpoint);
    rest = rest.subspan(piece.size());
  });
  copy->FillWithZeros(rest, checkpoint);
  return copy;
}

// `vertices`, which are `from`'s, as a revision of it numbers them. Their places stay the same.
Array<Vertex> Renumbered(std::span<const Vertex> vertices, const Graph& from, const Graph& to) {
  Array<Vertex> renumbered(vertices.size());
  std::ranges::transform(vertices, renumbered.begin(), [&](Vertex vertex) {
    return to.ownership().VertexAt(from.ownership().PlaceOf(vertex));
  });
  return renumbered;
}

std::shared_ptr<const VertexSet> Carried(const VertexSet& set, const Graph& from, const Graph& to) {
  return std::make_shared<VertexSet>(Renumbered(set.vertices(), from, to));
}

}  // namespace

// All is guarded by `writer`, but that `graphs` changes under the catalog's mutex too, and so can
// be read under either.
struct Catalog::Entry {
  std::shared_ptr<Graph>& at(Stage stage) { return graphs[static_cast<size_t>(stage)]; }

  // Also of one that is stored and could not be restored. 0 if there is none.
  uint64_t VersionAt(Stage stage) {
    if (store) return store->VersionAt(stage);
    return at(stage) ? at(stage)->version() : 0;
  }

  UpdateLock::Hold Lock(Checkpoint checkpoint) {
    if (!refusal.empty()) throw Error(ErrorCode::kFailedPrecondition, refusal);
    UpdateLock::Hold hold = writer.Acquire(UpdateLock::Role::kUpdater, checkpoint);
    checkpoint();
    return hold;
  }

  UpdateLock writer;
  std::array<std::shared_ptr<Graph>, 2> graphs;
  uint64_t last_version = 0;
  std::optional<GraphStore> store;
  std::string refusal;  // Why its folder must not be touched. Set only while opening.
  std::string loss;     // Why what was stored is not served. It changes as `graphs` does.
};

// The right to change a graph's features and vertex sets.
struct Catalog::Turn {
  UpdateLock::Hold hold;
  const Graph* graph;  // The caller's, or its latest revision.
  Stage stage = Stage::kActive;
  GraphStore* store = nullptr;  // Null also for a graph that has been replaced.
};

Catalog::Catalog(std::shared_ptr<Scheduler> scheduler) : scheduler_(std::move(scheduler)) {}

Catalog::~Catalog() = default;

std::vector<Restored> Catalog::Open(const Path& directory, FileSystem& files,
                                    Checkpoint checkpoint) {
  directory_ = std::make_unique<StateDirectory>(files, directory);
  std::vector<Restored> report;
  for (const auto& [name, path] : directory_->ListAside()) {
    report.push_back({.name = name,
                      .outcome = Restored::Outcome::kDamaged,
                      .path = path,
                      .cause = "an earlier start found it damaged"});
  }
  for (const std::string& name : directory_->Names()) {
    try {
      std::ranges::move(Restore(name, checkpoint), std::back_inserter(report));
    } catch (const Damage& damage) {
      report.push_back(SetAside(name, damage.what()));
    } catch (const Error& error) {
      if (!ConcernsOneGraph(error)) throw;
      report.push_back(LeaveInPlace(name, error.what()));
    }
  }
  return report;
}

std::vector<Restored> Catalog::Restore(const std::string& name, Checkpoint checkpoint) {
  CheckName(name, "a graph");
  Entry& entry = EntryFor(name);
  std::vector<Restored> found;
  for (const Stage stage : kStages) {
    if (entry.VersionAt(stage) == 0) continue;
    found.push_back({.name = name, .stage = stage, .path = directory_->FolderOf(name)});
    try {
      found.back().graph = entry.at(stage) = entry.store->Restore(name, stage, checkpoint);
      entry.at(stage)->version_ = entry.VersionAt(stage);
    } catch (const Error& error) {
      // A version that does not fit can still be replaced or unloaded.
      if (error.code() != ErrorCode::kResourceExhausted) throw;
      found.back().outcome = Restored::Outcome::kLeftInPlace;
      found.back().cause = entry.loss = error.what();
    }
  }
  entry.store->Tidy();
  return found;
}

Restored Catalog::SetAside(const std::string& name, const std::string& cause) {
  const uint64_t last_version =
      GraphFolder::LastVersionIn(directory_->files(), directory_->FolderOf(name));
  Restored aside{.name = name, .outcome = Restored::Outcome::kDamaged, .cause = cause};
  entries_.erase(name);
  try {
    aside.path = directory_->SetAside(name);
    Entry& entry = EntryFor(name);
    entry.last_version = last_version;
    entry.loss = cause;
    entry.store->Clear(last_version);
  } catch (const Error& error) {
    aside.cause += fmt::format("; then: {}", error.what());
    if (aside.path.empty()) return LeaveInPlace(name, aside.cause);
  }
  return aside;
}

Restored Catalog::LeaveInPlace(const std::string& name, const std::string& cause) {
  entries_[name] = std::make_unique<Entry>();
  entries_[name]->loss = cause;
  entries_[name]->refusal = fmt::format(
      "the state directory has a graph named {} that this server could not open, and so will not "
      "change: {}",
      Quote(name), cause);
  return {.name = name,
          .outcome = Restored::Outcome::kLeftInPlace,
          .path = directory_->FolderOf(name),
          .cause = cause};
}

std::shared_ptr<const Graph> Catalog::Find(std::string_view name, Stage stage) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) FailUnknown(name, stage);
  Entry& entry = *found->second;
  if (entry.at(stage)) return entry.at(stage);
  if (!entry.loss.empty()) {
    Fail(ErrorCode::kNotFound, "graph {} was stored, but could not be restored: {}", Quote(name),
         entry.loss);
  }
  if (!entry.at(Stage::kStaged)) FailUnknown(name, stage);
  Fail(ErrorCode::kNotFound, "graph {} has only a staged version; activate it", Quote(name));
}

Catalog::ByName Catalog::List(Stage stage) const {
  ByName graphs;
  const std::lock_guard lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (entry->at(stage)) graphs.emplace(name, entry->at(stage));
  }
  return graphs;
}

void Catalog::Publish(const std::shared_ptr<Graph>& graph, Stage stage, Checkpoint checkpoint) {
  Entry& entry = EntryFor(graph->name());
  const UpdateLock::Hold hold = entry.Lock(checkpoint);
  Install(entry, stage, graph, checkpoint);
}

void Catalog::Revise(std::string_view name, Stage stage,
                     absl::FunctionRef<std::shared_ptr<Graph>(const Graph&)> revise,
                     Checkpoint checkpoint) {
  Entry& entry = KnownEntry(name, stage);
  const UpdateLock::Hold hold = entry.Lock(checkpoint);
  const std::shared_ptr<const Graph> old = Find(name, stage);
  const std::shared_ptr<Graph> graph = revise(*old);
  graph->origin_ = old->origin_;
  for (const auto& [key, features] : old->features().List()) {
    graph->features().Publish(key, Carried(scheduler_, *features, *old, *graph, checkpoint));
  }
  for (const auto& [key, set] : old->vertex_sets().List()) {
    checkpoint();
    graph->vertex_sets().Publish(key, Carried(*set, *old, *graph));
  }
  checkpoint();
  Install(entry, stage, graph, checkpoint);
}

std::shared_ptr<const Graph> Catalog::Activate(std::string_view name,
                                               std::optional<uint64_t> version,
                                               Checkpoint checkpoint) {
  Entry& entry = KnownEntry(name, Stage::kStaged);
  const UpdateLock::Hold hold = entry.Lock(checkpoint);
  const std::shared_ptr<Graph> graph = entry.at(Stage::kStaged);
  CheckStaged(name, graph ? graph->version() : 0, version);
  const bool overtaken = entry.VersionAt(Stage::kActive) > graph->version();
  const uint64_t number = overtaken ? entry.last_version + 1 : graph->version();
  if (entry.store) entry.store->Activate(number);
  entry.last_version = std::max(entry.last_version, number);
  graph->version_ = number;
  Replace(entry, {graph, nullptr});
  return graph;
}

void Catalog::Discard(std::string_view name, std::optional<uint64_t> version,
                      Checkpoint checkpoint) {
  Entry& entry = KnownEntry(name, Stage::kStaged);
  const UpdateLock::Hold hold = entry.Lock(checkpoint);
  CheckStaged(name, entry.VersionAt(Stage::kStaged), version);
  if (entry.store) entry.store->Discard();
  Replace(entry, Stage::kStaged, nullptr);
}

uint64_t Catalog::Remove(std::string_view name, Checkpoint checkpoint) {
  Entry& entry = KnownEntry(name, Stage::kActive);
  const UpdateLock::Hold hold = entry.Lock(checkpoint);
  const uint64_t active = entry.VersionAt(Stage::kActive);
  const uint64_t version = active > 0 ? active : entry.VersionAt(Stage::kStaged);
  if (version == 0) FailUnknown(name, Stage::kActive);
  if (entry.store) entry.store->Clear(entry.last_version);
  Replace(entry, {});
  return version;
}

std::shared_ptr<const Features> Catalog::PutFeatures(const Graph& graph, const std::string& name,
                                                     std::shared_ptr<Features> features,
                                                     Checkpoint checkpoint, Lifetime lifetime) {
  const Turn turn = TakeTurn(graph, checkpoint);
  if (turn.graph != &graph)
    features = Carried(scheduler_, *features, graph, *turn.graph, checkpoint);
  if (turn.store != nullptr && lifetime == Lifetime::kDurable) {
    turn.store->PutFeatures(*turn.graph, turn.stage, name, *features, checkpoint);
  } else if (turn.store != nullptr) {
    turn.store->DropFeatures(turn.stage, name);
  }
  turn.graph->features().Publish(name, features);
  return features;
}

std::shared_ptr<const Features> Catalog::UpdateFeatures(const Graph& graph, const std::string& name,
                                                        std::span<const Vertex> vertices,
                                                        const TensorView& values,
                                                        Checkpoint checkpoint) {
  const Turn turn = TakeTurn(graph, checkpoint);
  const Graph& latest = *turn.graph;
  const Array<Vertex> rows = Renumbered(vertices, graph, latest);

  const std::shared_ptr<Features> features = latest.features().Find(name);
  features->Update(rows, values, checkpoint, [&] {
    if (turn.store != nullptr) turn.store->LogUpdate(latest, turn.stage, name, rows, values);
  });
  if (turn.store != nullptr && turn.store->HasLongLog(turn.stage, name)) {
    try {
      turn.store->PutFeatures(latest, turn.stage, name, *features, NeverStop);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // The update is in the log, and the next one tries again.
    }
  }
  return features;
}

void Catalog::DropFeatures(const Graph& graph, const std::string& name, Checkpoint checkpoint) {
  const Turn turn = TakeTurn(graph, checkpoint);
  if (turn.store != nullptr) turn.store->DropFeatures(turn.stage, name);
  turn.graph->features().Remove(name);
}

std::shared_ptr<const VertexSet> Catalog::PutVertexSet(const Graph& graph, const std::string& name,
                                                       Array<Vertex> vertices,
                                                       Checkpoint checkpoint) {
  CheckName(name, "a vertex set");
  auto set = std::make_shared<const VertexSet>(std::move(vertices));
  const Turn turn = TakeTurn(graph, checkpoint);
  if (turn.graph != &graph) set = Carried(*set, graph, *turn.graph);
  if (turn.store != nullptr)
    turn.store->PutVertexSet(*turn.graph, turn.stage, name, *set, checkpoint);
  turn.graph->vertex_sets().Publish(name, set);
  return set;
}

void Catalog::DropVertexSet(const Graph& graph, const std::string& name, Checkpoint checkpoint) {
  const Turn turn = TakeTurn(graph, checkpoint);
  if (turn.store != nullptr) turn.store->DropVertexSet(turn.stage, name);
  turn.graph->vertex_sets().Remove(name);
}

Catalog::Entry& Catalog::EntryFor(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!entries_.contains(name)) {
    auto entry = std::make_unique<Entry>();
    if (directory_) {
      entry->store.emplace(scheduler_, directory_->files(), directory_->FolderOf(name));
      entry->last_version = entry->store->last_version();
    }
    entries_[name] = std::move(entry);
  }
  return *entries_[name];
}

Catalog::Entry& Catalog::KnownEntry(std::string_view name, Stage stage) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) FailUnknown(name, stage);
  return *found->second;
}

Catalog::Turn Catalog::TakeTurn(const Graph& graph, Checkpoint checkpoint) {
  Entry& entry = KnownEntry(graph.name(), Stage::kActive);
  Turn turn{entry.Lock(checkpoint), &graph};
  for (const Stage stage : kStages) {
    if (!entry.at(stage) || entry.at(stage)->origin_ != graph.origin_) continue;
    turn.graph = entry.at(stage).get();
    turn.stage = stage;
    if (entry.store) turn.store = &*entry.store;
  }
  return turn;
}

// Numbers `graph`, stores it, and only then lets it be seen.
void Catalog::Install(Entry& entry, Stage stage, const std::shared_ptr<Graph>& graph,
                      Checkpoint checkpoint) {
  using enum GraphStore::Origin;
  const uint64_t version = entry.last_version + 1;
  if (entry.store) {
    entry.store->PutGraph(*graph, stage, version, graph->origin_ == graph->id() ? kLoad : kRevision,
                          checkpoint);
  }
  graph->version_ = entry.last_version = version;
  Replace(entry, stage, graph);
}

// The old graphs are freed after the lock is, since that waits for the ranks.
void Catalog::Replace(Entry& entry, std::array<std::shared_ptr<Graph>, 2> graphs) {
  const std::lock_guard lock(mutex_);
  entry.graphs.swap(graphs);
  entry.loss.clear();
}

void Catalog::Replace(Entry& entry, Stage stage, std::shared_ptr<Graph> graph) {
  const std::lock_guard lock(mutex_);
  entry.at(stage).swap(graph);
  entry.loss.clear();
}

}  // namespace hopwave
