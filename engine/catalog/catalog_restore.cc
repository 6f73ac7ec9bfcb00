// Opening the state directory, and what becomes of that which cannot be served.

#include <algorithm>
#include <iterator>

#include "base/fail.h"
#include "base/text.h"
#include "engine/catalog/catalog_entry.h"
#include "graph/names.h"
#include "storage/state_directory.h"

namespace hopwave {
namespace {

using Outcome = Restored::Outcome;

// Unlike a cancellation, or a device that has failed.
bool ConcernsOneGraph(const Error& error) {
  return error.code() == ErrorCode::kFailedPrecondition ||
         error.code() == ErrorCode::kInvalidArgument ||
         error.code() == ErrorCode::kResourceExhausted;
}

}  // namespace

std::vector<Restored> Catalog::Open(const Path& directory, FileSystem& files,
                                    Checkpoint checkpoint) {
  directory_ = std::make_unique<StateDirectory>(files, directory);
  std::vector<Restored> report;
  const std::vector<StateDirectory::Aside> earlier = directory_->ListAside();
  report.reserve(earlier.size());
  const std::string damaged = "an earlier start found it damaged";
  for (const auto& [name, path] : earlier) {
    report.push_back({.name = name, .outcome = Outcome::kDamaged, .path = path, .cause = damaged});
  }
  RestoreUnloaded(report);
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
  for (const auto& [name, path] : earlier) {
    const Visit entry = Enter(name);
    Entry::Slot& active = entry->at(Stage::kActive);
    if (!active.graph && active.loss.empty()) active.loss = damaged;
  }
  for (const Restored& found : report) {
    if (found.graph) NoteBacklog(*found.graph, found.stage);
  }
  return report;
}

bool Catalog::IsWhole() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(entries_, [](const auto& named) {
    return std::ranges::all_of(named.second->slots, &std::string::empty, &Entry::Slot::loss);
  });
}

bool Catalog::IsLost(std::string_view name, Stage stage) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  return found != entries_.end() && !found->second->at(stage).loss.empty();
}

// It holds no graph, so its loss stops nothing.
void Catalog::RestoreUnloaded(std::vector<Restored>& report) {
  try {
    *unloaded_ = directory_->ReadUnloaded();
  } catch (const Damage& damage) {
    report.push_back({.outcome = Outcome::kDamaged,
                      .path = directory_->unloaded_path(),
                      .cause = fmt::format("{}; the versions of unloaded names start again from 1",
                                           damage.what())});
  }
}

std::vector<Restored> Catalog::Restore(const std::string& name, Checkpoint checkpoint) {
  CheckName(name, "a graph");
  const Visit entry = Enter(name);
  std::vector<Restored> found;
  for (const Stage stage : kStages) {
    if (entry->VersionAt(stage) == 0) continue;
    Entry::Slot& slot = entry->at(stage);
    found.push_back({.name = name, .stage = stage, .path = directory_->FolderOf(name)});
    try {
      Graph graph = entry->store->Restore(name, stage, checkpoint);
      graph.version_ = entry->VersionAt(stage);
      if (const ChangeLog* const log = entry->store->LogAt(stage)) {
        graph.upkeep_.log_bytes = log->bytes();
        found.back().torn_bytes = log->torn_bytes();
      }
      graph.succession_ = std::make_shared<Succession>(Succession{stage});
      found.back().graph = slot.graph = std::make_shared<const Graph>(std::move(graph));
    } catch (const Error& error) {
      // A version that does not fit can still be replaced or unloaded.
      if (error.code() != ErrorCode::kResourceExhausted) throw;
      found.back().outcome = Outcome::kLeftInPlace;
      found.back().cause = slot.loss = error.what();
    }
  }
  entry->store->Recover();
  Retire(*entry);
  return found;
}

Restored Catalog::SetAside(const std::string& name, const std::string& cause) {
  const uint64_t last_version =
      GraphFolder::LastVersionIn(directory_->files(), directory_->FolderOf(name));
  Restored aside{.name = name, .outcome = Outcome::kDamaged, .cause = cause};
  entries_.erase(name);
  try {
    aside.path = directory_->SetAside(name);
    const Visit entry = Enter(name);
    entry->last_version = std::max(entry->last_version, last_version);
    entry->at(Stage::kActive).loss = cause;
    entry->store->Clear(entry->last_version);
  } catch (const Error& error) {
    aside.cause += fmt::format("; then: {}", error.what());
    if (aside.path.empty()) return LeaveInPlace(name, aside.cause);
  }
  return aside;
}

Restored Catalog::LeaveInPlace(const std::string& name, const std::string& cause) {
  Entry& entry = *(entries_[name] = std::make_unique<Entry>());
  entry.name = name;
  entry.at(Stage::kActive).loss = cause;
  entry.refusal = fmt::format(
      "the state directory has a graph named {} that this server could not open, and so will not "
      "change: {}",
      Quote(name), cause);
  return {.name = name,
          .outcome = Outcome::kLeftInPlace,
          .path = directory_->FolderOf(name),
          .cause = cause};
}

}  // namespace hopwave
