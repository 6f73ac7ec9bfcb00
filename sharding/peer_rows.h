// Where every rank's edges are, for a rank whose kernels can read them.
#pragma once

#include <span>

#include "kernels/bfs/peer_view.h"
#include "kernels/device.h"
#include "sharding/direction.h"
#include "sharding/ownership.h"

namespace hopwave {

class PeerRows {
 public:
  // `shards` are by rank, and their memory must outlive this.
  PeerRows(Device& device, const Ownership& ownership, std::span<const ShardEdges> shards);

  // The same search over all the vertices. `direction` is its query's, even if it is reversed.
  PeerView Widen(const SearchView& search, Direction direction) const;

 private:
  void Point(const Adjacency* (&sides)[2], Direction direction) const;

  Ownership ownership_;
  bool undirected_;
  DeviceArray<Adjacency> tables_;  // Each rank's out-edges, and then each one's in-edges.
};

}  // namespace hopwave
