// What searches need, kept with a topology from one query to the next.
#pragma once

#include <vector>

#include "engine/resident/topology.h"
#include "engine/runtime/pool.h"
#include "engine/traversal/host_search.h"

namespace hopwave {

class Search;

// On the caller's thread.
struct HostWorkspace {
  // Lets go of the stored sets.
  void Release() {
    filter.avoided().Release();
    sources.Release();
    targets.Release();
  }

  FilterCompiler filter;
  Selected sources;
  Selected targets;
  Array<Vertex> open_targets;
  HostSearch search;
  SearchOutcome outcome;
  PairOutcome pair;
};

// A Search on each rank.
struct RankWorkspace {
  explicit RankWorkspace(const Topology& topology) : search(topology.shared_scheduler()) {}

  Held<Search> search;
  std::vector<const Vertex*> queues;  // By rank, if rank 0 runs levels for the others.
  Array<Vertex> sources;
  Array<Word> bits;
};

// A base's cache.
struct Workspaces {
  // It starts with room for one search on the ranks, or raises kResourceExhausted.
  explicit Workspaces(const Topology& topology);

  Pool<HostWorkspace> on_host;
  Pool<RankWorkspace> on_ranks;
};

}  // namespace hopwave
