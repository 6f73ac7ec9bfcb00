// Collectives between the threads of one process, by copying from each other's buffers.
#pragma once

#include <span>

#include "sharding/rank.h"

namespace hopwave {

// Gives each of `ranks` its communicator. It serves CPU ranks, and GPU ranks that share a GPU.
void ConnectThreads(std::span<Rank> ranks);

}  // namespace hopwave
