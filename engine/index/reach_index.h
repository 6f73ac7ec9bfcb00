// The labels of one version of a graph, as they follow the later ones.
#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "engine/index/repair.h"
#include "engine/resident/graph.h"

namespace hopwave {

// Where a version stands among those of its lineage.
struct Standing {
  static Standing Of(const Graph& graph) {
    return {graph.topology().numbering(), graph.turnover().total()};
  }
  auto operator<=>(const Standing&) const = default;

  uint64_t numbering;
  uint64_t changes;
};

// Thread-safe.
class ReachIndex {
 public:
  ReachIndex(const Topology& topology, Turnover turnover, Checkpoint checkpoint)
      : built_{topology.numbering(), turnover.total()},
        labels_(topology, checkpoint),
        followed_(turnover) {}

  Standing built() const { return built_; }
  uint64_t bytes() const { return labels_.bytes(); }
  bool whole() const { return whole_; }  // Whether it still proves both yes and no.

  // Returns false if the labels cannot be made to hold for that version.
  bool Follow(const Graph& graph) {
    const Standing standing = Standing::Of(graph);
    if (standing.numbering != built_.numbering || standing < built_) return false;
    if (standing.changes <= followed_changes_) return true;
    const std::lock_guard lock(mutex_);
    if (standing.changes <= followed_.total()) return true;
    const auto added = graph.lineage().AddedBetween(followed_, graph.turnover());
    const auto removed = graph.lineage().RemovedBetween(followed_, graph.turnover());
    followed_ = graph.turnover();
    followed_changes_ = standing.changes;
    repairs_.Apply(graph.topology(), added, removed);
    whole_ = labels_.trust.no && labels_.trust.yes;
    return true;
  }

  // Returns read(labels). A repair waits for that, so it must be short.
  auto Read(auto read) const {
    const std::shared_lock lock(mutex_);
    return read(labels_);
  }

 private:
  const Standing built_;
  mutable std::shared_mutex mutex_;
  ReachLabels labels_;
  Repairs repairs_{labels_};
  Turnover followed_;
  std::atomic<uint64_t> followed_changes_ = built_.changes;
  std::atomic<bool> whole_ = true;
};

}  // namespace hopwave
