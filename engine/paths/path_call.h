// What the calls of this folder share: from users' names to limits, and from paths to a result.
#pragma once

#include <span>
#include <string>

#include "engine/paths/path_limits.h"
#include "engine/resident/edge_columns.h"
#include "engine/traversal/workspaces.h"

namespace hopwave {

class PathCall {
 public:
  // Its limits have no sources yet.
  template <typename Query>
  PathCall(const Graph& graph, const Query& query, Checkpoint checkpoint)
      : graph_(graph),
        checkpoint_(checkpoint),
        work_(graph.topology().base().cache<Workspaces>().on_host.Borrow()) {
    limits.rules = {.direction = query.direction,
                    .filter = work_->filter.CompileButForWalks(graph, query.filter, checkpoint),
                    .max_edges = query.max_edges.value_or(kNoLimit)};
    limits.avoid = work_->filter.avoided().view();
    if constexpr (requires { query.max_depth; }) limits.rules.max_depth = query.max_depth;
    if constexpr (requires { query.columns; }) FindColumns(query.columns);
  }

  ArcReader Reader(uint32_t column, Checkpoint checkpoint) const {
    return {graph_.topology(), limits.rules.filter, column, checkpoint};
  }

  // Raises if an id is unknown, or if there is none.
  void FindSources(const IdColumn& ids, std::span<const std::string> sets);

  // Adds the paths' vertices and types, and their columns.
  void Report(const FoundPaths& paths, ReachResult& result) const;
  void ReportColumns(std::span<const ArcName> edges, ReachResult& result) const;

  PathLimits limits;

 private:
  void FindColumns(std::span<const std::string> names);

  const Graph& graph_;
  Checkpoint checkpoint_;
  Pool<HostWorkspace>::Lease work_;
  std::vector<std::pair<std::string, EdgeColumn>> columns_;
};

}  // namespace hopwave
