// One name's versions, features and vertex sets, between the ranks and the state directory.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "engine/graph.h"
#include "engine/versions.h"
#include "storage/graph_folder.h"

namespace hopwave {

// A change is durable when it returns, and undone if it raises. One caller at a time, during which
// no features of the name may be updated.
class GraphStore {
 public:
  // Raises as GraphFolder does.
  GraphStore(std::shared_ptr<Scheduler> scheduler, FileSystem& files, Path folder);

  uint64_t last_version() const { return folder_.manifest().last_version; }
  uint64_t VersionAt(Stage stage) const;  // 0 if there is none.

  // With its features and sets. Raises Damage, or else an Error that says why it cannot be loaded
  // here.
  std::shared_ptr<Graph> Restore(const std::string& name, Stage stage, Checkpoint checkpoint) const;

  // Removes what a crash left behind.
  void Tidy() { folder_.Tidy(); }

  // A revision keeps the features and sets that are stored at its stage.
  enum class Origin { kLoad, kRevision };
  void PutGraph(const Graph& graph, Stage stage, uint64_t version, Origin origin,
                Checkpoint checkpoint);

  void Activate(uint64_t version);
  void Discard();
  void Clear(uint64_t last_version);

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

 private:
  const StoredMatrix* FindMatrix(Stage stage, const std::string& name) const;
  void RestoreFeatures(const Graph& graph, const std::string& name, const StoredFile& stored,
                       Checkpoint checkpoint) const;
  void RestoreVertexSet(const Graph& graph, const std::string& name,
                        const StoredFile& stored) const;

  std::shared_ptr<Scheduler> scheduler_;
  GraphFolder folder_;
};

}  // namespace hopwave
