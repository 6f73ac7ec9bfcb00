// A search from one end, as a job.
#pragma once

#include <optional>

#include "engine/traversal/level_loop.h"
#include "engine/traversal/search.h"

namespace hopwave {

// Once the search is done, it writes the columns if they have room. It may then be run again, with
// no `start`, for columns that have.
struct RunSearch {
  static constexpr JobKind kKind = JobKind::kCollective;
  Handle<Search> search;
  ShardRef shards;
  std::optional<SearchSpec> start;
  std::span<const Vertex* const> queues;
  SearchOutcome* outcome;
  SearchColumns columns;
  bool labelled = true;  // Or else the columns get internal numbers.

  bool Run(RankWorker& worker) const {
    Search& own = worker[search];
    if (start) {
      ShardView shard = shards.On(worker);
      if (!labelled) shard.labels = nullptr;
      own.Start(shard, *start, Role::kAlone, queues);
    }
    if (!RunLevels(own, worker.tuning().turn)) return false;
    if (worker.leads()) own.Report(*outcome);
    if (own.reached() <= columns.vertices.size()) own.Export(columns);
    return true;
  }
  void Continue() { start.reset(); }
  void List(Routes& routes) {
    if (start) routes.ToAll(start->sources);
    if (start) start->rules.filter.List(routes);
    routes.FromAll(columns.vertices, columns.distances, columns.parents);
  }
};

}  // namespace hopwave
