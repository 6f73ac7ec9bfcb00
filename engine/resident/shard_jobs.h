// The jobs that make a RankShard, from edges as they were read or from finished rows.
#pragma once

#include <span>

#include "engine/resident/rank_shard.h"
#include "engine/runtime/job.h"

namespace hopwave {

struct BeginShard {
  Handle<RankShard> shard;
  ShardSpec spec;

  void Run(RankWorker& worker) const {
    worker.Make(shard, worker.rank()).builder.emplace(spec, worker.rank());
  }
  void List(Routes& routes) { routes.ToAll(spec.out_degrees, spec.in_degrees); }
};

struct TouchShard {
  Handle<RankShard> shard;

  bool Run(RankWorker& worker) const { return worker[shard].builder->Touch(); }
  void List(Routes& /*routes*/) {}
};

struct AddEdges {
  Handle<RankShard> shard;
  std::span<const Edge> edges;
  std::span<const double> weights;
  std::span<const EdgeType> types;
  std::span<const Cell> cells;

  void Run(RankWorker& worker) const { worker[shard].builder->Add(edges, weights, types, cells); }
  void List(Routes& routes) { routes.ToAll(edges, weights, types, cells); }
};

struct SortShard {
  Handle<RankShard> shard;

  bool Run(RankWorker& worker) const { return worker[shard].builder->Sort(); }
  void List(Routes& /*routes*/) {}
};

// In place of those four, a shard is filled with rows that are sorted already, a side at a time.
struct BeginSide {
  Handle<RankShard> shard;
  SideSpec spec;

  void Run(RankWorker& worker) const {
    worker.Make(shard, worker.rank()).fillers.emplace_back(spec, worker.rank());
  }
  void List(Routes& routes) { routes.ToAll(spec.degrees); }
};

struct AppendRows {
  Handle<RankShard> shard;
  RowSpans block;

  void Run(RankWorker& worker) const { worker[shard].fillers.back().Append(block); }
  void List(Routes& routes) {
    routes.ToAll(block.offsets, block.neighbors, block.types, block.weights, block.cells);
  }
};

struct FinishShard {
  Handle<RankShard> shard;
  std::span<const Label> labels;  // By vertex.
  std::span<ShardCounts> infos;
  std::span<ShardEdges> edges;  // Empty unless the ranks can read each other's memory.

  void Run(RankWorker& worker) const {
    RankShard& own = worker[shard];
    own.shard = own.builder ? std::move(*own.builder).Finish(labels)
                            : CsrFiller::Finish(std::move(own.fillers), labels);
    own.builder.reset();
    infos[worker.rank().index] = own.shard->info;
    if (!edges.empty()) edges[worker.rank().index] = own.shard->edges();
    if (own.follows) ReleaseSpareBlocks();
  }
  void List(Routes& routes) {
    routes.ToAll(labels);
    routes.ByRank(infos);
  }
};

struct ShareShard {  // With the host threads of this process.
  Handle<RankShard> shard;
  std::span<ShardEdges> edges;

  void Run(RankWorker& worker) const {
    RankShard& own = worker[shard];
    edges[worker.rank().index] = own.host_shard.emplace(worker.device(), *own.shard).edges();
  }
  void List(Routes& /*routes*/) { Routes::NeedOneProcess(); }
};

}  // namespace hopwave
