// The memory of a search's columns.
#pragma once

#include <cstdint>
#include <memory>

#include "base/memory.h"
#include "kernels/bfs/search_kernels.h"

namespace hopwave {

class Scheduler;

// A result keeps it from search to search. Where results are pinned, host threads have a block of
// their own, since pinning waits for the devices.
class ResultColumns {
 public:
  // Which block, and what it is to hold. Columns do not move while this and the block stay the
  // same.
  struct Layout {
    bool parents;
    bool pageable;
  };

  // As long as the block allows.
  SearchColumns Columns(Layout layout);

  // Replaces the block, unless each column has `entries` already. No result has over `most`.
  void Reserve(Layout layout, uint64_t entries, uint64_t most,
               const std::shared_ptr<Scheduler>& scheduler);

 private:
  Array<uint32_t>& BlockFor(Layout layout) { return layout.pageable ? pageable_ : pinned_; }

  Array<uint32_t> pageable_;
  Array<uint32_t> pinned_;
};

}  // namespace hopwave
