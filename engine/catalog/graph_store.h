// One name's versions, features and vertex sets, between the ranks and the state directory.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "engine/catalog/inheritance.h"
#include "engine/catalog/versions.h"
#include "storage/graph_folder.h"

namespace hopwave {

// A change is durable when it returns, and undone if it raises. One caller at a time, during which
// no features of the name may be updated.
class GraphStore {
 public:
  // Raises as GraphFolder does.
  GraphStore(std::shared_ptr<Scheduler> scheduler, FileSystem& files, Path folder);

  bool exists() const { return folder_.exists(); }
  uint64_t last_version() const { return folder_.contents().manifest.last_version; }
  uint64_t last_serial() const;
  uint64_t VersionAt(Stage stage) const;  // 0 if there is none.
  Staging staging() const;

  // Whether the version at `stage` has a matrix or a set whose serial is past `after`.
  bool HasItems(Stage stage, uint64_t after) const;
  bool HasFeatures(Stage stage, const std::string& name) const;

  // With its features and sets. Raises Damage, or else an Error that says why it cannot be loaded
  // here.
  Graph Restore(const std::string& name, Stage stage, Checkpoint checkpoint) const;

  // Removes what a crash left behind.
  void Tidy() { folder_.Tidy(); }

  // A load stores the features and sets that `graph` has. A revision keeps those that are stored.
  // `staging` is the staged version's, from then on.
  enum class Origin { kLoad, kRevision };
  void PutGraph(const Graph& graph, Stage stage, uint64_t version, Origin origin,
                const Staging& staging, Checkpoint checkpoint);

  // `graph` is the staged version.
  void Activate(const Graph& graph, uint64_t version, const Items& inherited,
                Checkpoint checkpoint);
  void Discard();
  void Clear(uint64_t last_version);
  void Erase() { folder_.Erase(); }  // Once there is no version.

  void PutFeatures(const Graph& graph, Stage stage, const std::string& name,
                   const Features& features, Checkpoint checkpoint);

  // These do nothing for features that are not stored.
  void DropFeatures(Stage stage, const std::string& name);
  void LogUpdate(const Graph& graph, Stage stage, const std::string& name,
                 std::span<const Vertex> vertices, const TensorView& values);

  // Whether replaying the updates would now cost more than reading the matrix did.
  bool HasLongLog(Stage stage, const std::string& name) const;

  void PutVertexSet(const Graph& graph, Stage stage, const std::string& name, const VertexSet& set,
                    Checkpoint checkpoint);
  void DropVertexSet(Stage stage, const std::string& name);  // Does nothing if there is none.

  void PutVertexColumn(const Graph& graph, Stage stage, const VertexColumn& column,
                       Checkpoint checkpoint);
  void DropVertexColumn(Stage stage, const std::string& name);  // Likewise.

 private:
  const StoredItem* Find(Stage stage, const ItemKey& key) const;
  void Drop(Stage stage, const ItemKey& key);
  StoredItem Write(const Graph& graph, const Features& features, Checkpoint checkpoint);
  StoredItem Write(const Graph& graph, const VertexSet& set, Checkpoint checkpoint);
  StoredItem Write(const Graph& graph, const VertexColumn& column, Checkpoint checkpoint);
  void WriteAll(const Graph& graph, const Items& items, StoredItems& stored, Checkpoint checkpoint);
  std::shared_ptr<Features> RestoreFeatures(const Topology& topology, const std::string& name,
                                            const StoredItem& stored, Checkpoint checkpoint) const;
  std::shared_ptr<VertexColumn> RestoreVertexColumn(const Topology& topology,
                                                    const std::string& name,
                                                    const StoredItem& stored) const;
  std::shared_ptr<VertexSet> RestoreVertexSet(const Topology& topology, const std::string& name,
                                              const StoredItem& stored) const;

  std::shared_ptr<Scheduler> scheduler_;
  GraphFolder folder_;
};

}  // namespace hopwave
