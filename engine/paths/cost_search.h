// Least costs by delta-stepping (Meyer and Sanders, 2003). Vertices wait in buckets of cost, and
// the first bucket is expanded, all at once, until it stays empty.
//
// Adding a cost that is not negative keeps the order of two sums, rounding included. So any order
// of work ends with the same bits.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "engine/paths/offers.h"
#include "engine/paths/path_limits.h"
#include "engine/paths/vertex_map.h"

namespace hopwave {

// A column of numbers, and what a search needs to know of all its values.
struct CostColumn {
  // Raises kInvalidArgument if it is not one, or if an edge that `limits` allow has a negative or a
  // missing cost. Any such edge could change an answer, however far away it is.
  static CostColumn Of(const Graph& graph, const std::string& name, const PathLimits& limits,
                       Checkpoint checkpoint);

  double CostOf(Cell cell) const { return is_real ? RealOf(cell) : static_cast<double>(cell); }

  uint32_t index;
  bool is_real;
  double bucket_width = 1;
};

// Keeps its memory from one search to the next.
class CostSearch {
 public:
  struct Reached {
    double cost;
    Vertex vertex;
    Label label;
  };

  // With `traces`, it keeps a path to each vertex: of those that cost least, one of fewest edges.
  CostSearch(const Graph& graph, const CostColumn& column, ArcReader& reader, bool traces);

  void Start(const PathLimits& limits, double max_cost);

  // Returns the vertices whose costs are known next, by rising cost and then by label. They last
  // until the next call. There are none at the end, or once the budget is spent.
  std::span<const Reached> Next(const PathLimits& limits);

  bool truncated() const { return truncated_; }
  uint64_t edges() const { return edges_; }

  // Of a vertex that Next() gave.
  Vertex ParentOf(Vertex vertex) const;                   // A source is its own.
  int32_t Trace(Vertex vertex, FoundPaths* paths) const;  // Returns the hops.

  // As WalkPairs::Run().
  PairFinding Run(const PathLimits& limits, Selected& targets, FoundPaths* paths, uint64_t& edges);

 private:
  static constexpr size_t kBuckets = 1024;

  struct Link {
    ArcName edge{.row = kNoVertex};
    uint32_t hops = 0;
  };

  struct Waiting {
    double cost;
    Vertex vertex;
    uint32_t hops;

    bool operator<(const Waiting& other) const { return cost > other.cost; }  // For a heap.
  };

  bool IsCurrent(const Waiting& one) const;
  void Enqueue(Waiting one);
  bool FindBucket();
  bool Expand(const PathLimits& limits);
  template <bool kTraces>
  void Relax(const PathLimits& limits, Side side);
  void RelaxInBulk(const PathLimits& limits, Side side);

  const Graph& graph_;
  CostColumn column_;
  ArcReader& reader_;
  bool traces_;
  double max_cost_ = 0;

  VertexMap<LeastCost> costs_;
  VertexMap<Link> links_;

  // The buckets are a window on the costs from `base_` on. Past it, vertices wait in a heap.
  double base_ = 0;
  size_t bucket_ = 0;
  size_t in_buckets_ = 0;
  std::vector<Array<Waiting>> buckets_{kBuckets};
  Array<Waiting> far_;

  Array<Waiting> round_;
  Array<Vertex> rows_;
  Array<double> round_costs_;
  std::span<const uint64_t> degrees_;  // The reader's.
  OfferFinder finder_;
  Array<Reached> known_;
  Array<Reached> spare_;
  uint64_t edges_ = 0;
  bool truncated_ = false;
};

}  // namespace hopwave
