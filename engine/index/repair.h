// Keeping labels true as edges come and go, for every version since they were built at once.
//
// A proof that there is no path must hold of all the edges that any of those versions had, and so
// an addition widens the labels. A proof that there is one must use only edges that they all had,
// and so a removal narrows them. Either spreads only as far as it changes a label.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>

#include "engine/index/labels.h"

namespace hopwave {

class Repairs {
 public:
  explicit Repairs(ReachLabels& labels) : labels_(labels) {}

  // `topology` has had all these changes, whose ends are positions. Where they are not known, or
  // would spread too far, the labels lose the trust that they might spoil.
  void Apply(const Topology& topology, const std::optional<Array<Edge>>& added,
             const std::optional<Array<Edge>>& removed);

 private:
  class Spread;
  using Touched = absl::flat_hash_map<Vertex, absl::flat_hash_set<Vertex>>;

  Array<Edge> Touch(const Topology& topology, std::span<const Edge> edges);

  ReachLabels& labels_;
  BySide<Touched> touched_;  // The arcs that have come or gone.
  Charge charge_;            // For those.
  uint64_t touches_ = 0;

  bool knows_all_ = true;  // Whether those are all.
};

}  // namespace hopwave
