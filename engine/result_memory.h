// The memory of a search's columns.
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/search_kernels.h"

namespace hopwave {

class Scheduler;

// One block, which a result keeps from search to search. For GPUs it is pinned, so that their
// kernels write each entry once, into the memory that the reply leaves from.
class ResultMemory {
 public:
  // What the block is to hold. Columns do not move while this stays the same and the block does.
  struct Layout {
    bool parents;
    bool pinned;
  };

  // As long as the block allows, and empty if it is not of the right kind.
  SearchColumns Columns(Layout layout) const;

  // Replaces the block, unless each column has `entries` already. No result has over `most`.
  // Pinning and unpinning are jobs of the scheduler's, since either can deadlock a waiting
  // collective.
  void Reserve(Layout layout, uint64_t entries, uint64_t most,
               const std::shared_ptr<Scheduler>& scheduler);

 private:
  std::shared_ptr<uint32_t> block_;
  size_t size_ = 0;
  bool pinned_ = false;
};

}  // namespace hopwave
