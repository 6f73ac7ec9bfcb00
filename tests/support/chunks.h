// Chunks, as a test compares them.
#pragma once

#include <vector>

#include "graph/chunks.h"

namespace hopwave::testing {

template <typename T>
std::vector<T> Joined(const Chunks<T>& chunks) {
  std::vector<T> all;
  for (const ChunkView<T>& chunk : chunks.views())
    all.insert(all.end(), chunk.begin(), chunk.end());
  return all;
}

}  // namespace hopwave::testing
