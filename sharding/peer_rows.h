// Where every rank's edges are, for a rank whose kernels can read them.
#pragma once

#include <optional>
#include <span>

#include "kernels/bfs/peer_view.h"
#include "kernels/device.h"
#include "kernels/walk/ownership.h"
#include "sharding/direction.h"
#include "sharding/shard.h"

namespace hopwave {

class PeerRows {
 public:
  PeerRows(Device& device, const Ownership& ownership)
      : device_(device), ownership_(ownership), tables_(device, size_t{2} * ownership.ranks()) {}

  // Queues a copy of where they are in this version, unless it has that.
  void Set(const ShardView& shard);

  // The same search over all the vertices. `direction` is its query's, even if it is reversed.
  PeerView Widen(const SearchView& search, Direction direction) const;

 private:
  void Point(const Adjacency* (&sides)[2], Direction direction) const;

  Device& device_;
  Ownership ownership_;
  std::optional<decltype(ShardView::key)> key_;
  bool undirected_ = false;
  bool changed_ = false;
  DeviceArray<Adjacency> tables_;  // As in ShardView.
};

}  // namespace hopwave
