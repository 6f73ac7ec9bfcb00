// One NCCL rank that shares nothing with its peers but NCCL itself, as a process would.
#pragma once

#include <nccl.h>

#include <cstdint>
#include <string>

namespace hopwave::testing {

// Joins the other ranks, builds this rank's shards, and runs a hop, and searches in every mode.
// Returns how its part of an answer differs from the reference's, or "" if all were right.
std::string FaultInNcclRank(const ncclUniqueId& id, uint32_t index, uint32_t count, int gpu);

}  // namespace hopwave::testing
