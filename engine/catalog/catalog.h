// The graphs by name and version, and every change to them.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "engine/catalog/versions.h"
#include "engine/resident/graph.h"
#include "engine/resident/update_lock.h"
#include "storage/file_system.h"

namespace hopwave {

struct Change;
class StateDirectory;
class UnloadedNames;

// Thread-safe. A caller's pointer pins its version, which keeps its memory until the last query on
// it ends. Changes to one name take turns, and never hold up a query. Each is in the state
// directory, if there is one, before anyone can see it, and one that raises changes nothing.
//
// Nothing that was acknowledged goes unless a call asks for that. A name's versions only rise, also
// across an unload or a restart.
class Catalog {
  struct Entry;

  // Keeps a name's entry in the catalog. One that holds nothing goes with its last visitor.
  struct Leave {
    Catalog* catalog;
    void operator()(Entry* entry) const;
  };
  using Visit = std::unique_ptr<Entry, Leave>;

 public:
  using ByName = std::map<std::string, std::shared_ptr<const Graph>>;

  // A load, from before its first edge is read. It collects the batches that it must not lose.
  class Loading {
   public:
    // Raises kInvalidArgument for a name that no graph may have.
    Loading(Catalog& catalog, const std::string& name, const LoadOptions& options);
    Loading(const Loading&) = delete;
    ~Loading();

    const LoadOptions& options() const { return options_; }
    Stage stage() const { return options_.staged ? Stage::kStaged : Stage::kActive; }

   private:
    friend class Catalog;

    Visit entry_;
    LoadOptions options_;
    uint64_t keeps_after_;
    std::vector<std::shared_ptr<const EdgeBatch>> batches_;
  };

  explicit Catalog(std::shared_ptr<Scheduler> scheduler);
  ~Catalog();

  // Restores what `directory` holds, creating it if need be, and keeps every later change there.
  // Call it once, before anything else. Raises kFailedPrecondition if another server has it.
  std::vector<Restored> Open(const Path& directory, FileSystem& files = LocalFileSystem(),
                             Checkpoint checkpoint = NeverStop);

  // Whether all that was stored is being served, or has since been replaced or removed.
  bool IsWhole() const;
  bool IsLost(std::string_view name, Stage stage) const;

  // Raises kNotFound.
  std::shared_ptr<const Graph> Find(std::string_view name, Stage stage = Stage::kActive) const;
  ByName List(Stage stage = Stage::kActive) const;

  // Makes `topology` the next version, with the batches that came during the load, and the features
  // and sets of the version that it replaces. `values` take the place of its columns of their
  // names.
  std::shared_ptr<const Graph> Publish(Loading& load, std::shared_ptr<const Topology> topology,
                                       const VertexValues& values, Checkpoint checkpoint);

  // Makes the next version from the one at `stage`, at the cost of the batch. Batches that come at
  // once share a sync. If the graph is overdue for a compaction, it waits for that first.
  BatchResult Revise(std::string_view name, Stage stage, EdgeBatch batch, Checkpoint checkpoint);

  // Folds all that is pending now into a new base, while batches go on. It changes no answer, and
  // not the version's number. It also starts by itself, when enough is pending.
  std::shared_ptr<const Graph> Compact(std::string_view name, Stage stage = Stage::kActive,
                                       Checkpoint checkpoint = NeverStop);

  // Call it before anything else. `observer` is told of each compaction that ends, well or not.
  void OnCompaction(std::function<void(const Graph&)> observer) {
    on_compaction_ = std::move(observer);
  }

  // Both raise kNotFound if nothing is staged, and kFailedPrecondition if it is not `version`.
  //
  // The staged version gets the features and sets that only the active one has, and a new number if
  // that one's is later. Without `force`, it raises kFailedPrecondition rather than lose a batch.
  std::shared_ptr<const Graph> Activate(std::string_view name,
                                        std::optional<uint64_t> version = std::nullopt,
                                        bool force = false, Checkpoint checkpoint = NeverStop);
  uint64_t Discard(std::string_view name, std::optional<uint64_t> version = std::nullopt,
                   Checkpoint checkpoint = NeverStop);

  // Unloads both versions, and returns the active one's number, or else the staged one's. Raises
  // kNotFound.
  uint64_t Remove(std::string_view name, Checkpoint checkpoint = NeverStop);

  // The rest take vertices as `graph` numbers them. If it has been replaced since the caller found
  // it, they go to the version that took its place. If it has been removed, they raise kNotFound.

  // Raises kFailedPrecondition for temporary features under the name of stored ones.
  Written<const Features> PutFeatures(const Graph& graph, const std::string& name,
                                      std::shared_ptr<Features> features,
                                      Checkpoint checkpoint = NeverStop,
                                      Lifetime lifetime = Lifetime::kDurable);
  // Sets the row of vertices[i] to values[i]. Where one is repeated, the last stays.
  Written<const Features> UpdateFeatures(const Graph& graph, const std::string& name,
                                         std::span<const Vertex> vertices, const TensorView& values,
                                         Checkpoint checkpoint = NeverStop);
  Written<const VertexSet> PutVertexSet(const Graph& graph, const std::string& name, VertexSet set,
                                        Checkpoint checkpoint = NeverStop);

  // With no `vertices`, `values` are in public order, and replace any column of their name.
  // Otherwise they set those vertices' alone, and the column keeps its kind.
  std::shared_ptr<const Graph> PutVertexColumn(const Graph& graph, const TypedColumn& values,
                                               std::optional<std::span<const Vertex>> vertices,
                                               Checkpoint checkpoint = NeverStop);

  // These return the version.
  std::shared_ptr<const Graph> DropVertexColumn(const Graph& graph, const std::string& name,
                                                Checkpoint checkpoint = NeverStop);
  std::shared_ptr<const Graph> DropFeatures(const Graph& graph, const std::string& name,
                                            Checkpoint checkpoint = NeverStop);
  std::shared_ptr<const Graph> DropVertexSet(const Graph& graph, const std::string& name,
                                             Checkpoint checkpoint = NeverStop);

 private:
  struct Turn;
  struct Request;
  class Group;
  class Compaction;

  Visit Enter(const std::string& name);
  Visit EnterKnown(std::string_view name, Stage stage);
  Turn TakeTurn(const Graph& graph, Checkpoint checkpoint);
  std::shared_ptr<const Graph> Install(Entry& entry, Stage stage, Graph graph,
                                       const Staging& staging, Checkpoint checkpoint);
  static Graph Successor(const Graph& graph, std::shared_ptr<const Topology> topology,
                         Checkpoint checkpoint);
  static Graph Apply(const Graph& graph, const EdgeBatch& batch, std::optional<Change>& change,
                     BatchResult& counts, Checkpoint checkpoint);
  void Lead(Entry& entry, Request& own, Checkpoint checkpoint);
  void AwaitUpkeep(const std::string& name, Stage stage, const EdgeBatch& batch,
                   Checkpoint checkpoint);
  std::shared_ptr<const Graph> CompactIfOver(double load, std::string_view name, Stage stage,
                                             Checkpoint checkpoint);
  void NoteBacklog(const Graph& graph, Stage stage);
  void KeepUp(const std::stop_token& stop);
  std::shared_ptr<const Graph> Amend(const Turn& turn, absl::FunctionRef<void(Items&)> change);
  void Replace(Entry& entry, Stage stage, std::shared_ptr<const Graph> graph);
  void Withdraw(Entry& entry, Stage stage);
  void Retire(Entry& entry);

  void RestoreUnloaded(std::vector<Restored>& report);
  std::vector<Restored> Restore(const std::string& name, Checkpoint checkpoint);
  Restored SetAside(const std::string& name, const std::string& cause);
  Restored LeaveInPlace(const std::string& name, const std::string& cause);

  std::shared_ptr<Scheduler> scheduler_;
  std::unique_ptr<StateDirectory> directory_;
  mutable std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Entry>, std::less<>> entries_;

  std::mutex retiring_;  // `unloaded_` changes under both mutexes, and so can be read under either.
  std::unique_ptr<UnloadedNames> unloaded_;

  UpdateLock compacting_;  // One at a time, since each takes the memory of a graph.
  std::function<void(const Graph&)> on_compaction_ = [](const Graph& /*graph*/) {};
  std::set<std::pair<std::string, Stage>> due_;  // Under the mutex.
  std::condition_variable_any has_due_;
  std::jthread compactor_;  // It starts when the first is due.
};

}  // namespace hopwave
