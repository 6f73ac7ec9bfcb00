// Stands in for the toolkit's header, which only nvcc can compile. It has the grid barrier alone.
#pragma once

#include <source_location>

#include "tests/emulator/device_calls.h"

namespace cooperative_groups {

class grid_group {  // NOLINT(readability-identifier-naming)
 public:
  void sync(std::source_location site = std::source_location::current()) const {
    hopwave::emulator::SyncGrid(site);
  }
};

inline grid_group this_grid() { return {}; }

}  // namespace cooperative_groups
