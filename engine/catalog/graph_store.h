// One name's versions, features and vertex sets, between the ranks and the state directory.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "engine/catalog/inheritance.h"
#include "engine/catalog/item_files.h"
#include "engine/catalog/versions.h"
#include "storage/change_log.h"
#include "storage/graph_folder.h"

namespace hopwave {

constexpr size_t SlotOf(Stage stage) { return static_cast<size_t>(stage); }

// A change is durable when it returns, and undone if it raises. One caller at a time, during which
// no features of the name may be updated.
class GraphStore {
 public:
  // Raises as GraphFolder does.
  GraphStore(std::shared_ptr<Scheduler> scheduler, FileSystem& files, Path folder);

  bool exists() const { return folder_.exists(); }
  uint64_t last_version() const;
  uint64_t last_serial() const;
  uint64_t VersionAt(Stage stage) const;  // 0 if there is none.
  Staging staging() const;

  const ChangeLog* LogAt(Stage stage) const;  // Null if it has none.

  // Whether the version at `stage` has a matrix or a set whose serial is past `after`.
  bool HasItems(Stage stage, uint64_t after) const;
  bool HasFeatures(Stage stage, const std::string& name) const;

  // With its features and sets. Raises Damage, or else an Error that says why it cannot be loaded
  // here.
  Graph Restore(const std::string& name, Stage stage, Checkpoint checkpoint) const;

  // Makes sure that what has been restored stays. It gives a log to each version from before there
  // were any, and removes what a crash left behind, as far as the disk allows.
  void Recover();

  // Stores a version whole, with its items. `staging` is the staged version's, from then on.
  void PutGraph(const Graph& graph, Stage stage, const Staging& staging, Checkpoint checkpoint);

  // Batches that led on from the version at `stage`.
  void Log(Stage stage, std::span<const Change> changes);

  // A graph file that is yet to be put in its place. Any thread may write one.
  struct Draft {
    static Draft Write(FileSystem& files, Path path, const Topology& topology,
                       Checkpoint checkpoint);

    Path path;
    uint64_t bytes;
  };

  // Has the version at `stage` consist of `draft` and `since`, which come to `graph`. Its items are
  // stored again if their positions have moved.
  void Rebase(const Graph& graph, Stage stage, const Draft& draft, std::span<const Change> since,
              bool moved);

  // `graph` is the staged version.
  void Activate(const Graph& graph, uint64_t version, const Items& inherited,
                Checkpoint checkpoint);
  void Discard();
  void Clear(uint64_t last_version);
  void Erase() { folder_.Erase(); }  // Once there is no version.

  // Stores a matrix, a set or a column whole.
  template <typename Item>
  void Put(const Graph& graph, Stage stage, const std::string& name, const Item& item,
           Checkpoint checkpoint) {
    folder_.ChangeItem(SlotOf(stage), {KindOf(item), name}, [&](StoredItem& stored) {
      stored = WriteItem(folder_, graph.topology(), item, checkpoint);
    });
  }
  void Drop(Stage stage, const ItemKey& key);  // Does nothing for one that is not stored.

  // The first does nothing for a matrix that is not stored.
  void LogUpdate(const Graph& graph, Stage stage, const std::string& name,
                 std::span<const Vertex> vertices, const TensorView& values);
  void LogUpdate(const Graph& graph, Stage stage, const VertexColumn& column,
                 std::span<const Vertex> vertices, const StoredColumn& values);
  // Whether replaying an item's updates would now cost more than reading it did.
  bool HasLongLog(Stage stage, const ItemKey& key) const;

 private:
  const StoredItem* Find(Stage stage, const ItemKey& key) const;
  void ChangeFolder(absl::FunctionRef<void(GraphFolder::Contents&)> edit);
  uint64_t CreateLog(std::span<const Change> changes);
  void EnsureLog(Stage stage);
  std::shared_ptr<const Topology> RestoreTopology(Stage stage, Checkpoint checkpoint) const;

  std::shared_ptr<Scheduler> scheduler_;
  FileSystem& files_;
  GraphFolder folder_;
  std::map<uint64_t, ChangeLog> logs_;  // By the number of the file.
};

}  // namespace hopwave
