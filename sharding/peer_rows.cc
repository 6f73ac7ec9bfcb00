#include "sharding/peer_rows.h"

namespace hopwave {
namespace {

Array<Adjacency> BySide(std::span<const ShardEdges> shards) {
  Array<Adjacency> tables;
  for (const ShardEdges& shard : shards) tables.push_back(shard.out);
  for (const ShardEdges& shard : shards) tables.push_back(shard.in);
  return tables;
}

}  // namespace

PeerRows::PeerRows(Device& device, const Ownership& ownership, std::span<const ShardEdges> shards)
    : ownership_(ownership),
      undirected_(shards.front().undirected),
      tables_(device, BySide(shards)) {}

void PeerRows::Point(const Adjacency* (&sides)[2], Direction direction) const {
  const Adjacency* const in = tables_.data() + ownership_.ranks();
  sides[0] = direction == Direction::kIn ? in : tables_.data();
  sides[1] = in;
}

PeerView PeerRows::Widen(const SearchView& search, Direction direction) const {
  PeerView wide{search};
  const uint32_t sides = direction == Direction::kBoth && !undirected_ ? 2 : 1;
  wide.forward = wide.backward = {.sides = sides};
  wide.base = 0;
  wide.rows = ownership_.padded_vertices();
  wide.owners = OwnerFinder(ownership_.rows());
  Point(wide.ahead, search.reversed ? Opposite(direction) : direction);
  Point(wide.limited, direction);
  return wide;
}

}  // namespace hopwave
