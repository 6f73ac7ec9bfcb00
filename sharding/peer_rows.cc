#include "sharding/peer_rows.h"

namespace hopwave {

void PeerRows::Set(const ShardView& shard) {
  if (key_ == shard.key) return;
  device_.Copy(tables_.data(), shard.peers.data(), tables_.bytes());
  key_ = shard.key;
  undirected_ = shard.own.undirected;
  changed_ = static_cast<bool>(shard.own.out.changes);
}

void PeerRows::Point(const Adjacency* (&sides)[2], Direction direction) const {
  const Adjacency* const in = tables_.data() + ownership_.ranks();
  sides[0] = direction == Direction::kIn ? in : tables_.data();
  sides[1] = in;
}

PeerView PeerRows::Widen(const SearchView& search, Direction direction) const {
  PeerView wide{search};
  const uint32_t sides = direction == Direction::kBoth && !undirected_ ? 2 : 1;
  wide.forward = wide.backward = {.sides = sides, .changed = changed_};
  wide.base = 0;
  wide.rows = ownership_.padded_vertices();
  wide.owners = OwnerFinder(ownership_.rows());
  Point(wide.ahead, search.reversed ? Opposite(direction) : direction);
  Point(wide.limited, direction);
  return wide;
}

}  // namespace hopwave
