// The engine's front door: its devices, and a catalog of graphs. Each query is a function in a
// folder of its own, which takes a Graph from the catalog.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/checkpoint.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/estimate.h"
#include "engine/runtime/scheduler.h"

namespace hopwave {

// Thread-safe. Calls block until they have their answer; concurrent ones take turns on the devices.
class Engine {
 public:
  // `ranks` come from OpenRanks(). In a ProcessGroup the first has the engine, and the rest
  // Follow().
  explicit Engine(std::vector<Rank> ranks, const Tuning& tuning = {});

  // One entry a rank.
  std::span<const DeviceInfo> devices() const { return scheduler_->devices(); }

  // False once a device has failed or stalled. Every waiting or later job then raises kUnavailable.
  // The call that was running does so when the ranks let go of it, which a hung device never does.
  bool healthy() const { return scheduler_->healthy(); }
  std::string failure() const { return scheduler_->failure(); }  // The cause, or "".

  Activity activity() const { return scheduler_->activity(); }

  // Shards `edges` and publishes the graph as the next version of `name`. If it raises, the catalog
  // is as it was.
  std::shared_ptr<const Graph> Load(const std::string& name, EdgeList edges,
                                    const LoadOptions& options = {},
                                    Checkpoint checkpoint = NeverStop);

  // The same for a load that began before `edges` were read.
  std::shared_ptr<const Graph> Load(Catalog::Loading& load, EdgeList edges, Checkpoint checkpoint);

  // As Catalog::Revise().
  BatchResult ChangeEdges(const std::string& name, EdgeBatch batch, Stage stage = Stage::kActive,
                          Checkpoint checkpoint = NeverStop);

  Catalog& catalog() { return catalog_; }
  Scheduler& scheduler() { return *scheduler_; }
  const std::shared_ptr<Scheduler>& shared_scheduler() { return scheduler_; }

  // For the edges of a load or a batch, as they are read. Null in one process.
  ChunkStore* chunk_store() { return chunk_store_.get(); }

  // Room for a row for each vertex, to Fill() and then hand to the catalog. Reads no element.
  std::shared_ptr<Features> NewFeatures(const Graph& graph, const std::string& name,
                                        const TensorView& rows);

  // Updates the rows of `vertices`. If those are all of the graph's, they make a whole matrix where
  // there is none, or where `replace` is set.
  Written<const Features> PutRows(const Graph& graph, const std::string& name,
                                  std::span<const Vertex> vertices, const TensorView& rows,
                                  bool replace, Lifetime lifetime, Checkpoint checkpoint);

 private:
  std::shared_ptr<Scheduler> scheduler_;
  std::unique_ptr<ChunkStore> chunk_store_;
  Catalog catalog_;
};

}  // namespace hopwave
