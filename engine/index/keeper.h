// Decides when a graph gets a new index, and builds it in the background.
#pragma once

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/index/index.h"
#include "engine/index/reach_index.h"

namespace hopwave {

// What some pairs came to.
struct IndexUse {
  uint64_t pairs = 0;  // As in IndexInfo, and so is the next.
  uint64_t settled = 0;
  uint64_t edges = 0;  // Read by searches that a perfect index would have spared.
};

// A lineage's cache. Thread-safe.
class IndexKeeper {
 public:
  static IndexKeeper& Of(const Graph& graph) { return graph.lineage().cache<IndexKeeper>(); }

  // One that holds for that version, or null.
  std::shared_ptr<const ReachIndex> For(const Graph& graph);

  // Starts a build once searches have cost more than it would, if the tuning allows and it fits.
  void Note(const Graph& graph, const IndexUse& use);

  void Build(const Graph& graph, Checkpoint checkpoint);
  void GiveWay();  // Drops the index, unless Build() was ever called.
  IndexInfo Describe(const Graph& graph);

 private:
  // These are called with the mutex held.
  void Meet(const Graph& graph);  // Drops an index of an older numbering.
  bool WouldRenew(const Graph& graph) const;
  void Start(const Graph& graph);

  std::mutex mutex_;
  std::shared_ptr<ReachIndex> index_;
  IndexInfo counts_;
  uint64_t edges_ = 0;      // As in IndexUse, since the last build began.
  uint64_t numbering_ = 0;  // The newest that it has met.
  bool asked_for_ = false;
  bool building_ = false;
  std::exception_ptr failure_;  // Of the last build.
  std::condition_variable finished_;
  std::jthread builder_;
};

}  // namespace hopwave
