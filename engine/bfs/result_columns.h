// The memory of a search's columns.
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/search_kernels.h"

namespace hopwave {

class Scheduler;

// A result keeps it from search to search. For GPUs it is pinned, so that their kernels write each
// entry once, into the memory that the reply leaves from. Host threads have a block of their own,
// since pinning and unpinning wait for the devices.
class ResultMemory {
 public:
  // Which block, and what it is to hold. Columns do not move while this and the block stay the
  // same.
  struct Layout {
    bool parents;
    bool pinned;
  };

  // As long as the block allows.
  SearchColumns Columns(Layout layout) const;

  // Replaces the block, unless each column has `entries` already. No result has over `most`.
  // Pinning and unpinning are jobs of the scheduler's, since either can deadlock a waiting
  // collective.
  void Reserve(Layout layout, uint64_t entries, uint64_t most,
               const std::shared_ptr<Scheduler>& scheduler);

 private:
  struct Block {
    std::shared_ptr<uint32_t> start;
    size_t size = 0;
  };

  Block pageable_;
  Block pinned_;
};

}  // namespace hopwave
