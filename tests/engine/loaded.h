// A graph in an engine, beside its plain form.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/bfs/bfs.h"
#include "engine/engine.h"
#include "tests/engine/graphs.h"
#include "tests/engine/reference.h"

namespace hopwave::testing {

class Loaded {
 public:
  Loaded(Engine& engine, TestGraph plain);

  // For another caller of a graph that is loaded already.
  Loaded(Engine& engine, TestGraph plain, std::shared_ptr<const Graph> graph);

  const Graph& graph() const { return *graph_; }

  // A result lasts until the next call of its kind.
  const BfsResult& Bfs(const Query& query, Checkpoint checkpoint = NeverStop);
  const ReachResult& Reach(const Items& query, Checkpoint checkpoint = NeverStop);
  void BfsBatch(const Query& query, BatchSink sink, Checkpoint checkpoint = NeverStop);

  std::vector<uint32_t> Distances(const Query& query);
  std::vector<TypedEdge> Edges(const Query& query);  // As Reference::Normalized() gives them.
  Expansion Expand(const std::vector<uint32_t>& frontier);

  // How the engine's answer differs from the reference's, or "" if it is right.
  std::string FaultIn(const Query& query);
  std::string FaultInReach(const Items& query);
  std::string FaultInBatch(const Query& query);

  // Of the last call of each kind.
  const BfsResult& search() const { return search_; }
  const ReachResult& reach() const { return reach_; }
  const std::vector<SearchWork>& batch_work() const { return batch_work_; }  // Of known sources.

 private:
  Selection Select(std::span<const uint32_t> ids, bool stored_sets);
  Filter FilterOf(const Rules& rules, bool stored_sets);
  BfsQuery Translate(const Query& query);

  Engine& engine_;
  TestGraph plain_;
  std::shared_ptr<const Graph> graph_;
  int sets_stored_ = 0;
  BfsResult search_;
  ReachResult reach_;
  std::vector<SearchWork> batch_work_;
};

}  // namespace hopwave::testing
