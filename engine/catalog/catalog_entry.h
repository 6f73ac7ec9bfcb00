// What the catalog keeps for one name. For the catalog's own files only.
#pragma once

#include <array>
#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "engine/catalog/catalog.h"
#include "engine/catalog/graph_store.h"

namespace hopwave {

inline constexpr std::array kStages = {Stage::kActive, Stage::kStaged};

// Shared by versions that have taken each other's place, so that a write to one finds the latest.
struct Succession {
  std::optional<Stage> stage;  // Unset once that has been unloaded or discarded.
};

// A graph that loads can be searched: it never finds later that there is no room to.
Graph Searchable(const std::string& name, std::shared_ptr<const Topology> topology);

// All is guarded by `writer`, but as noted.
struct Catalog::Entry {
  // It changes under the catalog's mutex too, and so can be read under either.
  struct Slot {
    std::shared_ptr<const Graph> graph;
    std::string loss;  // Why what was stored is not served.
  };

  Slot& at(Stage stage) { return slots[static_cast<size_t>(stage)]; }

  // Also of one that is stored and could not be restored. 0 if there is none.
  uint64_t VersionAt(Stage stage) {
    if (store) return store->VersionAt(stage);
    return at(stage).graph ? at(stage).graph->version() : 0;
  }

  UpdateLock::Hold Lock(Checkpoint checkpoint) {
    if (!refusal.empty()) throw Error(ErrorCode::kFailedPrecondition, refusal);
    UpdateLock::Hold hold = writer.Acquire(UpdateLock::Role::kUpdater, checkpoint);
    checkpoint();
    return hold;
  }

  // What `heir` is to get from the version at `stage`. Raises if that is stored, and out of reach.
  Items Bequeath(Stage stage, const Graph& heir, uint64_t after, Checkpoint checkpoint);

  // Raises kFailedPrecondition if temporary features of this name, at `stage`, would replace stored
  // ones now or at an activation.
  void RefuseToShadow(Stage stage, const std::string& features) const;

  std::string name;
  UpdateLock writer;
  std::array<Slot, 2> slots;
  Staging staging;
  uint64_t last_version = 0;
  std::atomic<uint64_t> last_serial = 0;
  std::optional<GraphStore> store;

  // While a base is being compacted, the changes that it takes.
  const Topology* compacted = nullptr;
  std::vector<Change> since;

  std::string refusal;  // Why its folder must not be touched. Set only while opening.

  // Guarded by the catalog's mutex alone.
  std::list<Loading*> loads;
  size_t visitors = 0;
  std::list<Request*> requests;  // The batches that no one has taken up yet.
  bool has_leader = false;
  std::condition_variable led;
};

}  // namespace hopwave
