// Threads that play the processes of a server, so that sanitizers and emulated GPUs see that code.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sharding/rank.h"

namespace hopwave::testing {

// Each one's end of a new group.
std::vector<std::shared_ptr<ProcessGroup>> GroupOfThreads(uint32_t count);

// The first of `count` ranks, for an engine. The others follow it on threads that end with it.
std::vector<Rank> OpenFollowedRank(RankOptions options, uint32_t count);

}  // namespace hopwave::testing
