// Pairs that are gathered on the caller's thread, and then share a launch on each GPU.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/resident/graph.h"
#include "engine/traversal/spec.h"

namespace hopwave {

class PairLaunch {
 public:
  static bool IsPossibleOn(const Graph& graph);

  // The spans of `rules` must outlive it.
  PairLaunch(const Graph& graph, const Rules& rules, bool paths);

  void Clear();
  bool full() const;

  // Items come in ascending order. One whose ends are too large is left out.
  void Add(size_t item, const PairSpec& spec);

  // Answers those that it can, which is none if a GPU has no room.
  void Run(Checkpoint checkpoint);

  // Returns false if the item was left out or has outgrown the launch.
  bool Answer(size_t item, PairOutcome& outcome) const;

 private:
  const Graph& graph_;
  Rules rules_;
  Array<size_t> items_;
  Array<uint32_t> starts_;
  Array<Vertex> vertices_;
  Array<PairAnswer> answers_;
  std::vector<Array<PathStep>> steps_;
};

}  // namespace hopwave
