// The graphs by name and version, and every change to them.
#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph.h"
#include "engine/versions.h"
#include "storage/file_system.h"

namespace hopwave {

class StateDirectory;

// Thread-safe. A caller's pointer pins its version, which keeps its memory until the last query on
// it ends. Changes to one name take turns, and never hold up a query. Each is in the state
// directory, if there is one, before anyone can see it, and one that raises changes nothing.
//
// A name's versions count from 1, and only rise, also across an unload or a restart.
class Catalog {
 public:
  using ByName = Registry<const Graph>::ByName;

  explicit Catalog(std::shared_ptr<Scheduler> scheduler);
  ~Catalog();

  // Restores what `directory` holds, creating it if need be, and keeps every later change there.
  // Call it once, before anything else. Raises kFailedPrecondition if another server has it.
  std::vector<Restored> Open(const Path& directory, FileSystem& files = LocalFileSystem(),
                             Checkpoint checkpoint = NeverStop);

  // Raises kNotFound.
  std::shared_ptr<const Graph> Find(std::string_view name, Stage stage = Stage::kActive) const;
  ByName List(Stage stage = Stage::kActive) const;

  // Gives `graph` the next version, in place of the one at `stage`.
  void Publish(const std::shared_ptr<Graph>& graph, Stage stage, Checkpoint checkpoint);

  // The same for what `revise` makes of the version at `stage`, which keeps its features and sets.
  void Revise(std::string_view name, Stage stage,
              absl::FunctionRef<std::shared_ptr<Graph>(const Graph&)> revise,
              Checkpoint checkpoint);

  // Both raise kNotFound if nothing is staged, and kFailedPrecondition if it is not `version`. If
  // the active version is the later one, the staged one gets a new number as it takes its place.
  std::shared_ptr<const Graph> Activate(std::string_view name,
                                        std::optional<uint64_t> version = std::nullopt,
                                        Checkpoint checkpoint = NeverStop);
  void Discard(std::string_view name, std::optional<uint64_t> version = std::nullopt,
               Checkpoint checkpoint = NeverStop);

  // Unloads both versions, and returns the active one's number, or else the staged one's. Raises
  // kNotFound.
  uint64_t Remove(std::string_view name, Checkpoint checkpoint = NeverStop);

  // If edge batches have revised `graph` since the caller found it, these three go to the revision.
  // If a load has replaced it, they count as made before that load.
  std::shared_ptr<const Features> PutFeatures(const Graph& graph, const std::string& name,
                                              std::shared_ptr<Features> features,
                                              Checkpoint checkpoint = NeverStop,
                                              Lifetime lifetime = Lifetime::kDurable);
  // Sets the row of vertices[i] to values[i]. Where one is repeated, the last stays.
  std::shared_ptr<const Features> UpdateFeatures(const Graph& graph, const std::string& name,
                                                 std::span<const Vertex> vertices,
                                                 const TensorView& values,
                                                 Checkpoint checkpoint = NeverStop);
  void DropFeatures(const Graph& graph, const std::string& name, Checkpoint checkpoint = NeverStop);

  // These two follow revisions as those do. A set replaces any of its name, and its `vertices` are
  // those of `graph`, in any order.
  std::shared_ptr<const VertexSet> PutVertexSet(const Graph& graph, const std::string& name,
                                                Array<Vertex> vertices,
                                                Checkpoint checkpoint = NeverStop);
  void DropVertexSet(const Graph& graph, const std::string& name,
                     Checkpoint checkpoint = NeverStop);

 private:
  struct Entry;
  struct Turn;

  Entry& EntryFor(const std::string& name);
  Entry& KnownEntry(std::string_view name, Stage stage);
  Turn TakeTurn(const Graph& graph, Checkpoint checkpoint);
  void Install(Entry& entry, Stage stage, const std::shared_ptr<Graph>& graph,
               Checkpoint checkpoint);
  void Replace(Entry& entry, std::array<std::shared_ptr<Graph>, 2> graphs);
  void Replace(Entry& entry, Stage stage, std::shared_ptr<Graph> graph);

  std::vector<Restored> Restore(const std::string& name, Checkpoint checkpoint);
  Restored SetAside(const std::string& name, const std::string& cause);
  Restored LeaveInPlace(const std::string& name, const std::string& cause);

  std::shared_ptr<Scheduler> scheduler_;
  std::unique_ptr<StateDirectory> directory_;
  mutable std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Entry>, std::less<>> entries_;  // Only Open() erases one.
};

}  // namespace hopwave
