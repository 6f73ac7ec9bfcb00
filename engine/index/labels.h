// What the index keeps for each vertex, and what two vertices' labels prove.
//
// A path either touches the core or does not. A byte a vertex deals with the first kind, and stays
// in the cache. A cache line a vertex deals with the second. Each has a half for out-arcs and a
// half for in-arcs, and what is said here of one holds for the other, with the arcs turned round.
//
// In the line, a Bloom filter, a height and an order prove that there is no path, as in BFL and
// O'Reach. Ranks on a few chains, and an interval of the depth-first order, prove that there is.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <bit>

#include "engine/index/core.h"
#include "engine/traversal/guide.h"

namespace hopwave {

// A vertex's byte has these for its out-arcs, and above them the same for its in-arcs.
enum Sketch : uint8_t {
  kMayLeadToCore = 1,
  kLeadsToCore = 2,
  kMayLeadElsewhere = 4,  // It is outside the core, and so is the other end of an arc.
  kInCore = 8,
};

constexpr uint8_t SketchOn(Side side, uint32_t bits) { return bits << (side == Side::kIn ? 4 : 0); }

// A chain is a few components, each of which reaches the next. A vertex reaches another if it joins
// a chain no later than the other leaves it (Jagadish, 1990).
inline constexpr size_t kChains = 4;
using ChainRanks = std::array<uint16_t, kChains>;    // Counted from a chain's far end. 0 is none.
inline constexpr uint16_t kBrokenChain = INT16_MAX;  // As a length.

// Whether any two ranks add up to more than their chain's length. It takes all four in one word.
inline bool Meet(ChainRanks joins, ChainRanks leaves, ChainRanks lengths) {
  constexpr Word kOnes = 0x0001'0001'0001'0001;
  const Word spare = kOnes * kBrokenChain - std::bit_cast<Word>(lengths);
  return ((std::bit_cast<Word>(joins) + std::bit_cast<Word>(leaves) + spare) & kOnes << 15) != 0;
}

struct HalfLabel {
  // It does if it reaches the other.
  bool Covers(const HalfLabel& other) const {
    return (((other.bloom[0] & ~bloom[0]) | (other.bloom[1] & ~bloom[1])) == 0) &
           (other.height <= height);
  }

  void Cover(const HalfLabel& other) {
    bloom = {bloom[0] | other.bloom[0], bloom[1] | other.bloom[1]};
    height = std::max(height, other.height);
  }

  void JoinChainsOf(const HalfLabel& other) {
    for (size_t i = 0; i < kChains; ++i) ranks[i] = std::max(ranks[i], other.ranks[i]);
  }

  std::array<Word, 2> bloom;  // Hashes of all that it reaches (Su, Zhu, Wei and Yu, 2017).
  ChainRanks ranks;           // The greatest that it reaches.
  uint16_t height;            // Grows with the longest path from it.
  uint16_t below;             // As in DepthFirstOrder, or fewer.
  uint32_t order;             // Its component, likewise. In the core, its depth there.
};

using VertexLabel = BySide<HalfLabel>;
static_assert(sizeof(VertexLabel) == kCacheLine);

// Which proofs still hold.
struct Trust {
  bool no = true;          // Any that there is no path.
  bool orders = true;      // Those of them that go by `order`. An addition ends this.
  bool yes = true;         // Any that there is one.
  bool trees = true;       // Those of them that go by `below`. A removal ends this.
  bool components = true;  // That a component is strong. A removal inside any ends this.
};

struct ReachLabels {
  // Of the whole graph. Raises kResourceExhausted. Two threads may call `checkpoint`.
  ReachLabels(const Topology& topology, Checkpoint checkpoint);
  // About what that takes while it runs.
  static uint64_t BytesToBuild(const Topology& topology);

  uint64_t bytes() const { return sketches.size() + lines.size() * sizeof(VertexLabel); }
  bool Has(Vertex vertex, Side side, Sketch bit) const {
    return (sketches[vertex] & SketchOn(side, bit)) != 0;
  }

  // Of two sketches, for different vertices. It has no branch, and works in bytes. The rules are:
  //   yes, if the source leads to the core, and the core to the target;
  //   no, if they may meet neither through the core nor outside it;
  //   no, if the target may lead to the core and the source cannot, or likewise against the arcs.

  static constexpr Verdict BySketches(uint8_t from, uint8_t to, Trust trust) {
    const uint8_t facing = from & to >> 4;
    const uint8_t lacking = (to & ~from) | (from & ~to) >> 4;
    const uint8_t no = (~(facing | facing >> 2) | lacking) & uint8_t{trust.no};
    return static_cast<Verdict>(no | (facing & uint8_t{trust.yes} << 1));
  }
  static_assert(kMayLeadToCore == static_cast<int>(Verdict::kNo) &&
                kLeadsToCore == static_cast<int>(Verdict::kYes) &&
                kMayLeadElsewhere >> 2 == kMayLeadToCore);

  // Two of these leave a pair open.
  static constexpr uint8_t kSilentSketch =
      kMayLeadElsewhere | SketchOn(Side::kIn, kMayLeadElsewhere);

  bool MayGoThroughCore(Vertex from, Vertex to) const {
    return Has(from, Side::kOut, kMayLeadToCore) & Has(to, Side::kIn, kMayLeadToCore);
  }

  // For a pair that the sketches leave open.
  Verdict ByLines(Vertex from, Vertex to) const {
    if (((sketches[from] | sketches[to]) & kInCore) != 0) return Verdict::kOpen;
    bool no = false;
    bool yes = false;
    const auto compare = [&](const HalfLabel& near, const HalfLabel& far) {
      no |= !near.Covers(far);
      no |= trust.orders & (far.order > near.order);
      yes |= (trust.trees & (near.order - far.order <= near.below)) |
             (trust.components & (near.order == far.order));
    };
    const VertexLabel& source = lines[from];
    const VertexLabel& target = lines[to];
    compare(source[Side::kOut], target[Side::kOut]);
    compare(target[Side::kIn], source[Side::kIn]);
    yes |= Meet(source[Side::kOut].ranks, target[Side::kIn].ranks, chain_lengths);
    no &= trust.no & !MayGoThroughCore(from, to);
    return static_cast<Verdict>(no | (yes & trust.yes) << 1);
  }

  Verdict Judge(Vertex from, Vertex to) const {
    if (from == to) return Verdict::kYes;
    const Verdict verdict = BySketches(sketches[from], sketches[to], trust);
    return verdict != Verdict::kOpen ? verdict : ByLines(from, to);
  }

  Array<uint8_t> sketches;  // By vertex, and so is the next.
  Array<VertexLabel> lines;
  Trust trust;
  bool has_large_core = false;
  ChainRanks chain_lengths{};
  // One vertex of each component that is on a chain, and its own ranks.
  absl::flat_hash_map<Vertex, BySide<ChainRanks>> on_chains;
};

}  // namespace hopwave
