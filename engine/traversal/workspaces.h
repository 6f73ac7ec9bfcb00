// What a traversal needs on its caller's thread, kept from one query to the next.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "engine/host_search.h"
#include "engine/selection.h"

namespace hopwave {

struct HostWorkspace {
  RuleStorage rules;
  Selected sources;
  Selected targets;
  Array<Vertex> open_targets;
  HostSearch search;
  SearchOutcome outcome;
  PairOutcome pair;
};

// Thread-safe. It never makes a caller wait: past those that it keeps, they are made and freed.
class HostWorkspaces {
 public:
  struct GiveBack {
    HostWorkspaces* pool;
    void operator()(HostWorkspace* workspace) const;
  };
  using Lease = std::unique_ptr<HostWorkspace, GiveBack>;

  HostWorkspaces();

  Lease Borrow();

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<HostWorkspace>> idle_;  // Up to its capacity.
};

}  // namespace hopwave
