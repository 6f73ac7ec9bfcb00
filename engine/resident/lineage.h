// What the versions share that batches have made from one load.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "base/by_type.h"
#include "base/memory.h"
#include "storage/change.h"

namespace hopwave {

// How many edges had come, and how many had gone, by the time of some version.
struct Turnover {
  uint64_t total() const { return added + removed; }

  uint64_t added = 0;
  uint64_t removed = 0;
};

// It remembers the ends of the latest edges to come and go, as positions, so that a cache can catch
// up with a later version. Among them may be those of a batch that then failed. Thread-safe.
class Lineage {
 public:
  static constexpr size_t kRemembered = size_t{1} << 15;  // Of each kind.

  // Returns the counts with that change.
  Turnover Record(const Change& change);

  // Each gives nothing if some have been forgotten.
  std::optional<Array<Edge>> AddedBetween(Turnover first, Turnover last) const;
  std::optional<Array<Edge>> RemovedBetween(Turnover first, Turnover last) const;

  // As Topology::cache(), for what outlasts a compaction.
  template <typename Cache>
  Cache& cache() {
    return caches_.Get<Cache>([] { return std::make_unique<Cache>(); });
  }

 private:
  struct Latest {
    void Add(const auto& edges, auto ends_of);
    std::optional<Array<Edge>> Between(uint64_t first, uint64_t last) const;

    uint64_t count = 0;  // With those that are forgotten.
    std::deque<Edge> ends;
  };

  mutable std::mutex mutex_;
  Latest added_;
  Latest removed_;
  ByType caches_;
};

}  // namespace hopwave
