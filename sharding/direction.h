// Which way a traversal follows edges.
#pragma once

#include "base/terms.h"
#include "kernels/walk/edges.h"

namespace hopwave {

constexpr Direction Opposite(Direction direction) {
  if (direction == Direction::kBoth) return direction;
  return direction == Direction::kOut ? Direction::kIn : Direction::kOut;
}

// A view of one rank's edges.
struct ShardEdges {
  Adjacency out;
  Adjacency in;
  bool undirected;

  Edges Along(Direction direction) const {
    const bool changed = static_cast<bool>(out.changes);
    if (direction == Direction::kIn) return {{in}, 1, changed};
    if (direction == Direction::kOut || undirected) return {{out}, 1, changed};
    return {{out, in}, 2, changed};
  }
};

}  // namespace hopwave
