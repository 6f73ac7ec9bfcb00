// One caller's breadth-first searches, between users' ids and a host thread or the ranks' jobs.
#pragma once

#include "engine/bfs/bfs.h"
#include "engine/resident/graph.h"
#include "engine/traversal/workspaces.h"

namespace hopwave {

// Runs `query` from whatever sources it is given, each time into `result`.
class BfsCall {
 public:
  BfsCall(const Graph& graph, const BfsQuery& query, BfsResult& result, Checkpoint checkpoint);

  // The query's own sources. Raises if one is unknown, or if there is none.
  SortedVertices FindSources();

  // Returns false, with no result, if the search is too large for a host thread.
  bool TryOnHost(SortedVertices sources);
  void RunOnDevices(SortedVertices sources, const ResultRoom& wide_room = {});

  // For a search that the devices ran in some other way: makes room for the result of `outcome`,
  // and then, once its columns are written, completes it. Columns that had the room keep their
  // entries.
  bool HasRoomFor(const SearchOutcome& outcome) const;
  SearchColumns Prepare(const SearchOutcome& outcome);
  void Finish(const SearchOutcome& outcome);

  const Rules& RulesForRanks();
  bool lists_vertices() const {
    return query_.output != BfsOutput::kLevelSizes || query_.subgraph != Subgraph::kNone;
  }

 private:
  void Aim(SortedVertices sources);
  bool ExportWide(Handle<Search> search, const SearchOutcome& outcome, const ResultRoom& room);
  void PointAtColumns(const SearchOutcome& outcome);
  ResultColumns::Layout LayoutFor(bool on_host) const;
  SearchColumns ColumnsOf(const SearchOutcome& outcome, uint64_t entries) const;

  const Graph& graph_;
  const BfsQuery& query_;
  BfsResult& result_;
  Checkpoint checkpoint_;
  Workspaces& workspaces_;
  Pool<HostWorkspace>::Lease workspace_;
  Vertex target_;
  SearchSpec spec_;
};

// Fills in the edges of `result`, which has its vertices and has no edges yet.
void ListSubgraph(const Graph& graph, const SearchSpec& spec, Subgraph kind, BfsResult& result,
                  Checkpoint checkpoint);

}  // namespace hopwave
