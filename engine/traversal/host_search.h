// Small searches on the caller's own thread, over the host's copy of the graph.
//
// They keep nothing the size of the graph: what they have seen is in a hash table, which stays in
// the core's cache. So a query costs what it visits, and many can run at once.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "engine/resident/host_graph.h"
#include "engine/traversal/guide.h"
#include "engine/traversal/spec.h"
#include "engine/traversal/vertex_hash_set.h"

namespace hopwave {

// The vertices within some number of hops of some origins, nearest first. An entry is an index into
// vertices().
class Ball {
 public:
  // An edge from one of the last level's entries.
  struct Arc {
    uint32_t entry;
    Vertex to;
    EdgeType type;
  };

  // It grows along `rows`. What `rules` point to must outlive its use.
  void Start(const HostGraph& graph, const HostRows& rows, const Rules& rules, VertexUnion avoid,
             SortedVertices origins);

  // Adds a level, and returns its size. Its degree sum is not known until it is measured.
  uint64_t Grow();
  // Before the last level is measured, drops from it what `guide` rules out for that end. Returns
  // whether the guide has said yes instead.
  bool Prune(Guide& guide, uint32_t end);

  uint64_t level_edges() const { return level_edges_; }

  // Goes on adding up the degree sum, until it is whole or more than `enough`.
  void Measure(uint64_t enough = kNoLimit);
  bool measured() const { return unmeasured_ == level_end_; }

  // An edge from the last level to a vertex for which is_goal() holds. Takes the edges that it
  // reads from `budget`, and gives up when that is spent.
  template <typename IsGoal>
  std::optional<Arc> Find(IsGoal is_goal, uint64_t& budget) const;

  // The same, to a vertex that `other` passes through or starts from.
  std::optional<Arc> Meet(const Ball& other, uint64_t& budget) const;

  // These add the path from an origin to `entry`, or from `entry`, reached by `type`, to an origin.
  void TraceOutwards(uint32_t entry, std::vector<PathStep>& path) const;
  void TraceInwards(uint32_t entry, EdgeType type, std::vector<PathStep>& path) const;

  std::span<const Vertex> vertices() const { return vertices_; }
  bool Contains(Vertex vertex) const { return seen_.table().Contains(vertex); }
  uint32_t EntryInLastLevel(Vertex vertex) const;

  // An origin is its own parent.
  uint32_t ParentOf(uint32_t entry) const { return links_[entry].parent; }
  EdgeType TypeOf(uint32_t entry) const { return links_[entry].type; }

 private:
  struct Link {
    uint32_t parent;
    EdgeType type;
  };

  // Whether a vertex that is not an origin has too many edges to be passed through.
  bool IsCutOff(Vertex vertex) const { return filter_.StopsAt(*limited_, vertex); }

  template <typename Visit>
  void ForEachRow(Visit visit) const;

  const HostRows* rows_ = nullptr;
  const HostRows* limited_ = nullptr;  // The edges whose number the filter limits.
  EdgeFilter filter_;
  VertexUnion avoid_;
  SortedVertices origins_;

  VertexHashSet seen_;
  Array<Vertex> vertices_;
  Array<Link> links_;
  Array<Verdict> verdicts_;
  uint32_t level_begin_ = 0;
  uint32_t level_end_ = 0;
  uint32_t pruned_ = 0;      // How many of those that it has seen are not entries.
  uint32_t unmeasured_ = 0;  // The first entry that level_edges_ leaves out.
  uint64_t level_edges_ = 0;
};

// Keeps its memory from one search to the next. It gives up rather than read over `budget` edges.
class HostSearch {
 public:
  // Returns false if it gave up.
  bool Bfs(const HostGraph& graph, const SearchSpec& spec, VertexUnion avoid, uint64_t budget,
           SearchOutcome& outcome);
  const Ball& reached() const { return ends_[0]; }  // By Bfs().

  // The outcome, which starts clear, gets no status if it gave up. `guide` may be null. If that
  // says yes, the hops mean nothing.
  void Reach(const HostGraph& graph, const PairSpec& spec, VertexUnion avoid, uint64_t budget,
             Guide* guide, PairOutcome& outcome);

  // The same from one end alone: 0 for the sources, 1 for the targets. The other end is `far`, and
  // not in `spec`. It is only asked about, so its size does not matter.
  void ReachOneWay(const HostGraph& graph, const PairSpec& spec, uint32_t end, VertexUnion far,
                   VertexUnion avoid, uint64_t budget, PairOutcome& outcome);

 private:
  void MeasureSmallerEnd();

  std::array<Ball, 2> ends_;
};

}  // namespace hopwave
