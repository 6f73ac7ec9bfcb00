// Labelling the graph of components, which has no cycles, in a few passes along its order.
#include "engine/index/labels.h"

#include <future>
#include <numeric>

#include "base/prefetch.h"
#include "base/random.h"
#include "engine/index/condensation.h"

namespace hopwave {
namespace {

// Links this long have many ways round an edge that is removed.
constexpr size_t kMostOnChain = 2048;

// Components that are close in the order mostly reach the same ones, and so share a bit.
constexpr uint64_t kBloomBits = 2 * kWordBits;
constexpr uint64_t kBloomGroups = 10 * kBloomBits;

ArcLists Transposed(const ArcLists& arcs) {
  ArcLists turned{Array<uint64_t>(size_t{arcs.size()} + 2, 0), Array<uint32_t>(arcs.ends.size())};
  for (const uint32_t to : arcs.ends) ++turned.offsets[size_t{to} + 2];
  std::partial_sum(turned.offsets.begin(), turned.offsets.end(), turned.offsets.begin());
  for (uint32_t from = 0; from < arcs.size(); ++from) {
    for (const uint32_t to : arcs[from]) turned.ends[turned.offsets[to + 1]++] = from;
  }
  turned.offsets.pop_back();
  return turned;
}

// The out-arcs of the components.
ArcLists Contract(ArcLists arcs, const DepthFirstOrder& order) {
  Array<Vertex> vertices(arcs.size());  // By component, so that the result is written in order.
  Array<uint32_t> places(size_t{order.count()} + 1, 0);
  for (const uint32_t component : order.component_of) ++places[component + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  for (Vertex vertex = 0; vertex < arcs.size(); ++vertex)
    vertices[places[order.component_of[vertex]]++] = vertex;
  for (uint32_t& to : arcs.ends) to = order.component_of[to];

  constexpr size_t kAhead = 12;
  ArcLists joined{Array<uint64_t>(places.size(), 0), Array<uint32_t>(arcs.ends.size())};
  uint64_t count = 0;
  for (size_t i = 0; i < vertices.size(); ++i) {
    const Vertex later = vertices[std::min(i + 2 * kAhead, vertices.size() - 1)];
    Prefetch(&arcs.offsets[later]);
    Prefetch(&order.component_of[later]);
    Prefetch(arcs[vertices[std::min(i + kAhead, vertices.size() - 1)]].data());
    const uint32_t from = order.component_of[vertices[i]];
    for (const uint32_t to : arcs[vertices[i]]) {
      joined.ends[count] = to;
      count += to != from ? 1 : 0;
    }
    joined.offsets[from + 1] = count;
  }
  joined.ends.resize(count);
  return joined;
}

using Chain = Array<uint32_t>;  // Each component reaches the next.

// Follows the heaviest path, where a component weighs as much as it has ways through it, and next
// to nothing once it is on a chain. It keeps the heaviest of each stretch.
Chain TakeChain(const ArcLists& arcs, Array<float>& weights, Array<double>& totals) {
  const auto total_of = [&](uint32_t node) { return totals[node]; };
  for (uint32_t node = 0; node < arcs.size(); ++node) {
    double most = 0;
    for (const uint32_t to : arcs[node]) most = std::max(most, totals[to]);
    totals[node] = most + weights[node];
  }
  Chain path(1, static_cast<uint32_t>(std::ranges::max_element(totals) - totals.begin()));
  while (!arcs[path.back()].empty())
    path.push_back(std::ranges::max(arcs[path.back()], {}, total_of));
  Chain chain;
  const size_t stride = CeilDiv(path.size(), kMostOnChain);
  for (size_t first = 0; first < path.size(); first += stride) {
    const auto stretch = std::span(path).subspan(first, std::min(stride, path.size() - first));
    chain.push_back(std::ranges::max(stretch, {}, [&](uint32_t node) { return weights[node]; }));
  }
  for (const uint32_t node : path) weights[node] = 0.01F;
  return chain;
}

std::array<Chain, kChains> TakeChains(const BySide<ArcLists>& arcs, Checkpoint checkpoint) {
  Array<float> weights(arcs[Side::kOut].size());
  for (uint32_t node = 0; node < weights.size(); ++node) {
    const size_t ways = (arcs[Side::kOut][node].size() + 1) * (arcs[Side::kIn][node].size() + 1);
    weights[node] = static_cast<float>(ways);
  }
  Array<double> totals(weights.size());
  std::array<Chain, kChains> chains;
  for (Chain& chain : chains) {
    checkpoint();
    chain = TakeChain(arcs[Side::kOut], weights, totals);
  }
  return chains;
}

uint16_t RankOn(const Chain& chain, size_t index, Side side) {
  return static_cast<uint16_t>(side == Side::kOut ? chain.size() - index : index + 1);
}

// Each component gets its own bit and ranks, and then all that those which it leads to have.
void Inherit(const ArcLists& arcs, Side side, const std::array<Chain, kChains>& chains,
             std::span<HalfLabel> halves) {
  for (size_t lane = 0; lane < kChains; ++lane) {
    for (size_t i = 0; i < chains[lane].size(); ++i) {
      halves[chains[lane][i]].ranks[lane] = RankOn(chains[lane], i, side);
    }
  }
  Array<uint32_t> heights(arcs.size());
  for (uint32_t step = 0; step < arcs.size(); ++step) {
    const uint32_t node = side == Side::kOut ? step : arcs.size() - 1 - step;
    HalfLabel half = halves[node];
    SetBit(half.bloom.data(), Mix(half.order * kBloomGroups / arcs.size()) % kBloomBits);
    uint32_t height = 0;
    for (const uint32_t to : arcs[node]) {
      half.Cover(halves[to]);
      half.JoinChainsOf(halves[to]);
      height = std::max(height, heights[to] + 1);
    }
    halves[node] = half;
    heights[node] = height;
  }
  const uint32_t scale = std::ranges::max(heights) / UINT16_MAX + 1;
  for (uint32_t node = 0; node < arcs.size(); ++node) {
    halves[node].height = static_cast<uint16_t>(heights[node] / scale);
  }
}

// By component. The out-arcs' order is of vertices, and is what numbered the components.
Array<HalfLabel> NumberedHalves(const DepthFirstOrder& order, Side side) {
  Array<HalfLabel> halves(order.count());
  for (uint32_t node = 0; node < halves.size(); ++node) {
    const uint32_t number = side == Side::kOut ? node : order.component_of[node];
    const uint32_t below = std::min<uint32_t>(order.below[number], UINT16_MAX);
    halves[node] = {.below = static_cast<uint16_t>(below), .order = number};
  }
  return halves;
}

Array<uint8_t> SketchesOf(const Condensation& found) {
  Array<uint8_t> sketches(found.arcs.size());
  for (Vertex vertex = 0; vertex < sketches.size(); ++vertex) {
    uint8_t sketch = found.core.Holds(vertex) ? kInCore : 0;
    if (!found.arcs[vertex].empty()) sketch |= kMayLeadElsewhere;
    for (const Side side : kBothWays) {
      const bool leads = found.core.depths[side][vertex] != Core::kFar;
      sketch |= SketchOn(side, leads ? kMayLeadToCore | kLeadsToCore : 0);
    }
    sketches[vertex] = sketch;
  }
  for (const Vertex to : found.arcs.ends) sketches[to] |= SketchOn(Side::kIn, kMayLeadElsewhere);
  return sketches;
}

}  // namespace

uint64_t ReachLabels::BytesToBuild(const Topology& topology) {
  return uint64_t{170} * topology.ownership().padded_vertices() + 12 * topology.info().arcs;
}

ReachLabels::ReachLabels(const Topology& topology, Checkpoint checkpoint) {
  Condensation found(topology, {}, checkpoint);
  sketches = SketchesOf(found);
  const auto in_core =
      std::ranges::count_if(sketches, [](uint8_t one) { return (one & kInCore) != 0; });
  has_large_core = 16 * static_cast<uint64_t>(in_core) > topology.info().vertices;
  const uint32_t count = found.order.count();
  BySide<ArcLists> arcs;
  arcs[Side::kOut] = Contract(std::move(found.arcs), found.order);
  checkpoint();
  arcs[Side::kIn] = Transposed(arcs[Side::kOut]);
  const auto beside =
      topology.scheduler().own_threads() > 1 ? std::launch::async : std::launch::deferred;
  auto backwards = std::async(beside, [&] {
    return NumberedHalves(DepthFirstOrder(arcs[Side::kIn], checkpoint), Side::kIn);
  });
  const std::array<Chain, kChains> chains = TakeChains(arcs, checkpoint);

  BySide<Array<HalfLabel>> halves;
  halves[Side::kOut] = NumberedHalves(found.order, Side::kOut);
  halves[Side::kIn] = backwards.get();
  const auto inherit = [&](Side side) { Inherit(arcs[side], side, chains, halves[side]); };
  auto inwards = std::async(beside, inherit, Side::kIn);
  inherit(Side::kOut);
  inwards.get();
  arcs = {};
  checkpoint();

  Array<Vertex> member_of(count);
  lines.resize(sketches.size());
  for (Vertex vertex = 0; vertex < lines.size(); ++vertex) {
    const uint32_t ahead =
        found.order.component_of[std::min<size_t>(vertex + 16, lines.size() - 1)];
    for (const Side side : kBothWays) Prefetch(&halves[side][ahead]);
    const uint32_t component = found.order.component_of[vertex];
    member_of[component] = vertex;
    // One with no arcs then changes no other's label when it gets its first.
    const bool alone =
        !Has(vertex, Side::kOut, kMayLeadElsewhere) && !Has(vertex, Side::kIn, kMayLeadElsewhere);
    for (const Side side : kBothWays) {
      HalfLabel& half = lines[vertex][side] = halves[side][component];
      if (alone) half.bloom = {};
      if (found.core.Holds(vertex)) half = {.order = found.core.depths[side][vertex]};
    }
  }
  for (size_t lane = 0; lane < kChains; ++lane) {
    chain_lengths[lane] = static_cast<uint16_t>(chains[lane].size());
    for (size_t i = 0; i < chains[lane].size(); ++i) {
      BySide<ChainRanks>& own = on_chains[member_of[chains[lane][i]]];
      for (const Side side : kBothWays) own[side][lane] = RankOn(chains[lane], i, side);
    }
  }
}

}  // namespace hopwave
