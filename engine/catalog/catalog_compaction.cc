// Compaction: when it is due, and how a new base takes an old one's place while batches go on.

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/mappings.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/catalog_entry.h"
#include "engine/catalog/folding.h"
#include "engine/catalog/revision.h"
#include "storage/state_directory.h"

namespace hopwave {
namespace {

// A compaction starts at a load of 1, and writers wait for it from this one.
constexpr double kMostLoad = 2;

constexpr std::chrono::seconds kPauseAfterFailure{10};

// How much is pending, over how much may be.
double LoadOf(const Topology& topology) {
  // Reading a batch back costs as much as so many of its edges.
  constexpr uint64_t kChangesPerBatch = 4;
  // A graph with less room is so small that the batch which fills it may as well make more.
  constexpr uint64_t kLeastRoomWatched = 1024;
  const auto share = [](uint64_t part, uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };

  const Tuning& tuning = topology.scheduler().tuning();
  const Topology& base = topology.base();
  const Backlog& backlog = topology.backlog();
  const uint64_t room = topology.ownership().vertices() - base.ids().size();
  return std::max(
      {share(backlog.changes + kChangesPerBatch * backlog.batches,
             std::max(tuning.least_to_compact, base.info().edges / tuning.edges_per_pending)),
       room < kLeastRoomWatched ? 0 : share(topology.ids().size() - base.ids().size(), room / 2),
       share(topology.traits().appended_texts(), kMaxAppendedTexts / 2)});
}

// The version was loaded again, activated or removed meanwhile, or has outgrown the new base.
struct Overtaken {};

}  // namespace

class Catalog::Compaction {
 public:
  Compaction(Catalog& catalog, Entry& entry, Stage stage, Checkpoint checkpoint)
      : catalog_(catalog), entry_(entry), stage_(stage), caller_(checkpoint) {
    const UpdateLock::Hold hold = entry.Lock(checkpoint);
    old_ = catalog.Find(entry.name, stage)->shared_topology();
    entry.compacted = &old_->base();
  }
  Compaction(const Compaction&) = delete;

  ~Compaction() {
    const UpdateLock::Hold hold = entry_.writer.Acquire(UpdateLock::Role::kUpdater, NeverStop);
    entry_.compacted = nullptr;
    entry_.since = {};
    if (catalog_.directory_) catalog_.directory_->RemoveDraft();
  }

  // Returns the version with the outcome in its upkeep, and any error in `error`.
  std::shared_ptr<const Graph> Run(std::exception_ptr& error) {
    try {
      Build();
      return Switch();
    } catch (const Error& failure) {
      caller_();
      error = std::current_exception();
      fresh_ = nullptr;
      const UpdateLock::Hold hold = entry_.Lock(NeverStop);
      const auto noted = std::make_shared<Graph>(*Current());
      noted->upkeep_.failure = failure.what();
      catalog_.Replace(entry_, stage_, noted);
      return noted;
    }
  }

 private:
  std::shared_ptr<const Graph> Current() const {
    const std::lock_guard lock(catalog_.mutex_);
    const std::shared_ptr<const Graph>& graph = entry_.at(stage_).graph;
    if (!graph || &graph->topology().base() != &old_->base()) throw Overtaken();
    return graph;
  }

  void Build() {
    const auto check = [&] {
      caller_();
      Current();
    };
    ReleaseSpareBlocks();
    FoldedRows rows(*old_, check);
    fresh_ = Fold(rows, check);
    Searchable(entry_.name, fresh_);
    if (const StateDirectory* const directory = catalog_.directory_.get()) {
      directory->RemoveDraft();
      draft_ =
          GraphStore::Draft::Write(directory->files(), directory->draft_path(), *fresh_, check);
    }
    // Each round has less to catch up with, and writers wait only for the last.
    constexpr int kMostRounds = 4;
    for (int round = 0; round < kMostRounds; ++round) {
      UpdateLock::Hold hold = entry_.Lock(check);
      std::vector<Change> changes = std::exchange(entry_.since, {});
      hold.reset();
      if (changes.empty()) break;
      CatchUp(std::move(changes), check);
    }
  }

  void CatchUp(std::vector<Change> changes, Checkpoint checkpoint) {
    // The last id outside 32 bits may have gone from the new base, and another have come since.
    const auto needs_other_labels = [&](const Change& change) {
      return change.arrivals.size() > 0 && fresh_->ids().labels_are_ids() &&
             !change.arrivals.labels_are_ids() && !old_->ids().labels_are_ids();
    };
    if (std::ranges::any_of(changes, needs_other_labels)) throw Overtaken();
    const std::span<const uint32_t> gaps = old_->ids().removed();
    const auto close_up = [&](uint32_t& position) {
      position -= std::ranges::lower_bound(gaps, position) - gaps.begin();
    };
    for (Change& change : changes) {
      change.ForEachEnd(close_up);
      std::ranges::for_each(change.departures, close_up);
    }
    fresh_ = Revised(fresh_, changes, checkpoint);
    std::ranges::move(changes, std::back_inserter(since_));
  }

  std::shared_ptr<const Graph> Switch() {
    const UpdateLock::Hold hold = entry_.Lock(caller_);
    const std::shared_ptr<const Graph> current = Current();
    CatchUp(std::exchange(entry_.since, {}), NeverStop);
    const auto graph = std::make_shared<Graph>(Successor(*current, fresh_, NeverStop));
    Upkeep& upkeep = graph->upkeep_;
    if (draft_) {
      entry_.store->Rebase(*graph, stage_, *draft_, since_, !old_->ids().removed().empty());
      upkeep.log_bytes = entry_.store->LogAt(stage_)->bytes();
    }
    upkeep = {upkeep.log_bytes, upkeep.compactions + 1,
              std::chrono::system_clock::now().time_since_epoch(), watch_.elapsed()};
    catalog_.Replace(entry_, stage_, graph);
    return graph;
  }

  Catalog& catalog_;
  Entry& entry_;
  Stage stage_;
  Checkpoint caller_;
  Stopwatch watch_;
  std::shared_ptr<const Topology> old_;
  std::shared_ptr<const Topology> fresh_;
  std::optional<GraphStore::Draft> draft_;
  std::vector<Change> since_;  // What `fresh_` has that the draft lacks.
};

std::shared_ptr<const Graph> Catalog::Compact(std::string_view name, Stage stage,
                                              Checkpoint checkpoint) {
  return CompactIfOver(0, name, stage, checkpoint);
}

std::shared_ptr<const Graph> Catalog::CompactIfOver(double load, std::string_view name, Stage stage,
                                                    Checkpoint checkpoint) {
  const Visit entry = EnterKnown(name, stage);
  const UpdateLock::Hold alone = compacting_.Acquire(UpdateLock::Role::kUpdater, checkpoint);
  while (true) {
    if (auto graph = Find(name, stage); LoadOf(graph->topology()) <= load) return graph;
    try {
      std::exception_ptr error;
      const std::shared_ptr<const Graph> graph =
          Compaction(*this, *entry, stage, checkpoint).Run(error);
      on_compaction_(*graph);
      if (error) std::rethrow_exception(error);
      NoteBacklog(*graph, stage);
      return graph;
    } catch (const Overtaken&) {
      continue;
    }
  }
}

// A batch that only removes is let through in any case, since it may be what makes room.
void Catalog::AwaitUpkeep(const std::string& name, Stage stage, const EdgeBatch& batch,
                          Checkpoint checkpoint) {
  if (LoadOf(Find(name, stage)->topology()) <= kMostLoad) return;
  try {
    CompactIfOver(kMostLoad, name, stage, checkpoint);
  } catch (const Error& error) {
    checkpoint();
    if (batch.add.chunks.empty()) return;
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    Fail(error.code(),
         "graph {} takes no more edges until it is compacted, and there is no room for that: {}",
         Quote(name), error.what());
  }
}

void Catalog::NoteBacklog(const Graph& graph, Stage stage) {
  if (LoadOf(graph.topology()) <= 1) return;
  const std::lock_guard lock(mutex_);
  due_.emplace(graph.name(), stage);
  if (!compactor_.joinable())
    compactor_ = std::jthread([this](const std::stop_token& stop) { KeepUp(stop); });
  has_due_.notify_all();
}

void Catalog::KeepUp(const std::stop_token& stop) {
  const auto check = [&] {
    if (stop.stop_requested()) throw Error(ErrorCode::kCancelled, "the server is stopping");
  };
  std::unique_lock lock(mutex_);
  while (has_due_.wait(lock, stop, [&] { return !due_.empty(); }) && !stop.stop_requested()) {
    bool failed = false;
    for (const auto& [name, stage] : std::exchange(due_, {})) {
      lock.unlock();
      bool again = false;
      try {
        CompactIfOver(1, name, stage, check);
      } catch (const Error& error) {
        again = error.code() != ErrorCode::kNotFound;
      } catch (const std::bad_alloc&) {
        again = true;
      }
      lock.lock();
      if (again) due_.emplace(name, stage);
      failed |= again;
    }
    if (failed) has_due_.wait_for(lock, stop, kPauseAfterFailure, [] { return false; });
  }
}

}  // namespace hopwave
