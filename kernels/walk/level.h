// What a level of any traversal starts from, and what a rank tells the others about it.
#pragma once

#include <cstdint>

#include "base/bits.h"

namespace hopwave {

// How a level is taken.
enum class Step : uint8_t {
  kSparsePush,  // From the queue to the queue, by way of packets between ranks.
  kDensePush,   // From the queue to a bitset, which the owners then sweep.
  kPull,
};

// What one rank found in one level. Kernels add to it, and every rank then reads every rank's.
struct LevelReport {
  uint64_t vertices;
  uint64_t edges;      // Their degree sum.
  uint64_t cursor;     // The back end's own.
  uint32_t found_hub;  // The back end's own too.
  uint32_t find;       // One more than the vertex that MarkPassed() or StepBack() found, or 0.
  uint32_t find_type;  // Of the edge that StepBack() crossed.
  uint16_t found_target;
  uint8_t overflowed;  // The level did not fit its packets, and nothing was taken from them.
  uint8_t pause;       // This rank's vote to give up the devices after this level.
};

// A rank's part of a level: entries [begin, end) of its queue.
struct Frontier {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint64_t edges = 0;

  HOPWAVE_HOST_DEVICE uint32_t size() const { return end - begin; }

  HOPWAVE_HOST_DEVICE Frontier Next(const LevelReport& found) const {
    return {end, end + static_cast<uint32_t>(found.vertices), found.edges};
  }
};

}  // namespace hopwave
