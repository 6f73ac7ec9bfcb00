// The strong component of a well-connected vertex, which in most graphs with cycles has most of the
// arcs. The ranks find it by one search each way (Fleischer, Hendrickson and Pinar, 2000).
#pragma once

#include <array>

#include "engine/resident/topology.h"
#include "engine/traversal/filter.h"

namespace hopwave {

inline constexpr std::array kBothWays = {Side::kOut, Side::kIn};

constexpr Side OtherSide(Side side) { return side == Side::kOut ? Side::kIn : Side::kOut; }

template <typename T>
struct BySide : std::array<T, 2> {
  T& operator[](Side side) { return this->data()[static_cast<size_t>(side)]; }
  const T& operator[](Side side) const { return this->data()[static_cast<size_t>(side)]; }
};

struct Core {
  static constexpr uint16_t kFar = UINT16_MAX;

  // The vertices that `filter` avoids are in no cycle, and it has no limit on degrees. A graph that
  // is too deep to be worth taking a level at a time gets an empty core.
  Core(const Topology& topology, const CompiledFilter& filter, Checkpoint checkpoint);

  bool Holds(Vertex vertex) const { return TestBit(members.data(), vertex); }

  // By vertex, how many of that side's arcs lead from it to the vertex that the core grew from.
  BySide<Array<uint16_t>> depths;
  Array<Word> members;
};

}  // namespace hopwave
