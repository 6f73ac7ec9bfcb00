// The jobs of an aggregation's passes.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "engine/aggregate/pass.h"
#include "engine/resident/rank_shard.h"
#include "engine/runtime/timing.h"

namespace hopwave {

// What a rank keeps for every pass over the whole graph.
struct RankIndexes {
  std::map<Scaling, std::shared_ptr<const OwnEdges>> by_scaling;
  std::shared_ptr<const Halo> halo;  // Which they share.
};

struct AddIndex {
  Handle<RankIndexes> indexes;
  ShardRef shards;
  Scaling scaling;
  PassEdges edges;

  void Run(RankWorker& worker) const {
    Rank& rank = worker.rank();
    const ShardView shard = shards.On(worker);
    RankIndexes& own = worker.Make(indexes);
    if (rank.gathers_rows() && !own.halo) own.halo = std::make_shared<Halo>(rank, shard);
    auto index = std::make_shared<OwnEdges>(rank, edges, shard.ownership.rows());
    index->halo = own.halo;
    own.by_scaling[scaling] = std::move(index);
  }
  void List(Routes& routes) { edges.List(routes); }
};

struct BeginPass {
  Handle<Pass> pass;
  ShardRef shards;
  Handle<RankIndexes> indexes;  // If it is over the whole graph.
  Handle<RankMatrix> from;
  Handle<RankMatrix> to;  // Unless it writes to the host.
  PassSpec spec;

  void Run(RankWorker& worker) const {
    Rank& rank = worker.rank();
    const Pass::Memory memory{worker[from].rows.data(),
                              spec.host != nullptr ? nullptr : worker[to].rows.data()};
    auto edges = spec.whole_graph ? worker[indexes].by_scaling.at(spec.scaling)
                                  : std::make_shared<const OwnEdges>(rank, spec);
    worker.Make(pass, rank, worker.tuning(), spec, memory, std::move(edges),
                shards.On(worker).in_edges(rank.index, spec.weighted));
  }
  void List(Routes& routes) { spec.edges.List(routes); }
};

struct RunPass {  // For one slice of the columns.
  static constexpr JobKind kKind = JobKind::kCollective;
  Handle<Pass> pass;
  std::optional<uint32_t> first_column;
  KernelTimes times;

  bool Run(RankWorker& worker) const {
    const Stopwatch watch;
    if (first_column) worker[pass].Start(*first_column);
    const bool done = worker[pass].Resume();
    times.by_rank[worker.rank().index] += watch.elapsed();
    return done;
  }
  void Continue() { first_column.reset(); }
  void List(Routes& routes) { times.List(routes); }
};

}  // namespace hopwave
