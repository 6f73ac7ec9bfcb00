// The engine's front door: a catalog of graphs, and the queries on them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/checkpoint.h"
#include "engine/activity.h"
#include "engine/catalog.h"
#include "engine/estimate.h"
#include "engine/feature_queries.h"
#include "engine/graph.h"
#include "engine/plan.h"
#include "engine/queries.h"
#include "engine/rank_depot.h"
#include "graph/edge_list.h"
#include "sharding/rank.h"
#include "tensor/operations.h"

namespace hopwave {

// Thread-safe. Calls block until they have their answer; concurrent ones take turns on the devices.
class Engine {
 public:
  // `ranks` come from OpenRanks(). In a ProcessGroup the first has the engine, and the rest
  // Follow().
  explicit Engine(std::vector<Rank> ranks, const Tuning& tuning = {});

  // One entry a rank.
  std::span<const DeviceInfo> devices() const;

  // False once a device has failed or stalled. Every waiting or later job then raises kUnavailable.
  // The call that was running does so when the ranks let go of it, which a hung device never does.
  bool healthy() const;
  std::string failure() const;  // The cause, or "".

  Activity activity() const;

  // Raises kInvalidArgument for counts that no graph can have.
  MemoryEstimate Estimate(const GraphSize& size);

  // Shards `edges` and publishes the graph as the next version of `name`. If it raises, the catalog
  // is as it was.
  std::shared_ptr<const Graph> Load(const std::string& name, EdgeList edges,
                                    const LoadOptions& options = {},
                                    Checkpoint checkpoint = NeverStop);

  // The same for a load that began before `edges` were read.
  std::shared_ptr<const Graph> Load(Catalog::Loading& load, EdgeList edges, Checkpoint checkpoint);

  // Makes the next version of `name` from the one at `stage`, features included. Batches that come
  // at once are applied one after the other.
  BatchResult ChangeEdges(const std::string& name, EdgeBatch batch, Stage stage = Stage::kActive,
                          Checkpoint checkpoint = NeverStop);

  Catalog& catalog() { return catalog_; }

  // These three raise kNotFound for an unknown edge type or vertex set. A small search runs on the
  // caller's thread, and does not wait for the devices.

  // Also raises it for an unknown source or target.
  void Bfs(const Graph& graph, const BfsQuery& query, BfsResult& result,
           Checkpoint checkpoint = NeverStop);

  // One independent search for each of query.sources, answered in any order.
  void BfsBatch(const Graph& graph, const BfsQuery& query, BatchSink sink,
                Checkpoint checkpoint = NeverStop);

  void Reach(const Graph& graph, const ReachQuery& query, ReachResult& result,
             Checkpoint checkpoint = NeverStop);

  // One step along out-edges, with no visited set. Both bitsets are in public order, with
  // ceil(vertices / 32) words. Returns the degree sum of `frontier`.
  uint64_t ExpandFrontier(const Graph& graph, std::span<const uint32_t> frontier,
                          Array<uint32_t>& neighbors, Checkpoint checkpoint = NeverStop);

  // A spec comes from Resolve(). Both raise kInvalidArgument for an index that is out of range.
  TensorResult Run(ScatterSpec spec, Checkpoint checkpoint = NeverStop);
  TensorResult Run(GatherSpec spec, Checkpoint checkpoint = NeverStop);

  // Room for a row for each vertex, to Fill() and then hand to the catalog. Reads no element.
  std::shared_ptr<Features> NewFeatures(const Graph& graph, const std::string& name,
                                        const TensorView& rows);

  // `rows` has a row for each vertex, in public order. The matrix replaces any of that name.
  Written<const Features> PutFeatures(const Graph& graph, const std::string& name,
                                      const TensorView& rows, Checkpoint checkpoint = NeverStop,
                                      Lifetime lifetime = Lifetime::kDurable);

  // Updates the rows of `vertices`. If those are all of the graph's, they make a whole matrix where
  // there is none, or where `replace` is set.
  Written<const Features> PutRows(const Graph& graph, const std::string& name,
                                  std::span<const Vertex> vertices, const TensorView& rows,
                                  bool replace, Lifetime lifetime, Checkpoint checkpoint);

  AggregateResult Aggregate(const Graph& graph, const AggregateQuery& query,
                            Checkpoint checkpoint = NeverStop);

  SampleResult Sample(const Graph& graph, const SampleQuery& query,
                      Checkpoint checkpoint = NeverStop);

 private:
  std::shared_ptr<Scheduler> scheduler_;
  std::optional<RankDepot> depot_;
  Catalog catalog_;
};

}  // namespace hopwave
