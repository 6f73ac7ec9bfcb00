// Splitting a frontier's edges among a crew, apart from what a step does with them.
#pragma once

#include <algorithm>
#include <span>

#include "base/prefetch.h"
#include "kernels/cpu/crew.h"

namespace hopwave::cpu {

inline constexpr uint64_t kHubDegree = 1024;

// How many frontier vertices ahead a row's offset, and then its neighbours, are prefetched.
inline constexpr uint32_t kOffsetsAhead = 16;
inline constexpr uint32_t kNeighborsAhead = 8;

// A narrow frontier is cut into one run a worker, which keeps a road network's wavefront in the
// same cache from level to level. A wide one may be sorted by degree, and so is dealt in blocks.
inline uint32_t BlockSize(Frontier frontier, uint32_t workers) {
  constexpr uint32_t kNarrow = 16384;
  return frontier.size() <= kNarrow ? static_cast<uint32_t>(CeilDiv(frontier.size(), workers))
                                    : 128;
}

// Calls visit(vertex, neighbors) on this member's share of the frontier's edges, which the first
// `workers` members split. Hubs are set aside and then split by edges.
template <bool kFiltered, typename Visit>
void ForEachRowWith(const SearchView& search, Frontier frontier, const Crew& crew, uint32_t workers,
                    Visit visit) {
  const bool working = crew.member < workers;
  const bool split_hubs = workers > 1 && frontier.edges > kHubDegree;
  const uint64_t block = BlockSize(frontier, workers);
  const Vertex* const queue = search.queue + frontier.begin;
  const Vertex base = search.base;
  Desk& desk = crew.desk();
  uint32_t hubs = 0;

  const auto follow = [&](Vertex from, const Adjacency& side, IndexRange edges) {
    if (!kFiltered || !search.types.active()) {
      return visit(from, std::span(side.neighbors + edges.begin, edges.size()));
    }
    for (uint64_t edge = edges.begin; edge < edges.end; ++edge) {
      if (search.types.Allows(side, edge)) visit(from, std::span(side.neighbors + edge, 1));
    }
  };

  for (uint32_t index = 0; working && index < search.forward.sides; ++index) {
    const Adjacency side = search.forward.side[index];
    for (uint64_t begin = crew.member * block; begin < frontier.size(); begin += workers * block) {
      const uint64_t end = std::min<uint64_t>(begin + block, frontier.size());
      for (uint64_t i = begin; i < end; ++i) {
        if (i + kOffsetsAhead < end) {
          Prefetch(side.offsets + (queue[i + kOffsetsAhead] - base));
          Prefetch(side.neighbors + side.offsets[queue[i + kNeighborsAhead] - base]);
        }
        const Vertex vertex = queue[i];
        if (kFiltered && frontier.begin >= search.sources && search.IsCutOff(vertex - base))
          continue;
        const IndexRange edges{side.offsets[vertex - base], side.offsets[vertex - base + 1]};
        if (edges.size() > kHubDegree && split_hubs && hubs < desk.hubs.size()) {
          desk.hubs[hubs++] = {vertex, &search.forward.side[index], edges};
        } else {
          follow(vertex, side, edges);
        }
      }
    }
  }
  if (!split_hubs) return;

  desk.hub_count = hubs;
  crew.Meet();
  for (uint32_t finder = 0; working && finder < workers; ++finder) {
    const Desk& other = crew.desks[finder];
    for (const Hub& hub : std::span(other.hubs.data(), other.hub_count)) {
      const IndexRange share = ShareOf(hub.edges.size(), crew.member, workers);
      follow(hub.vertex, *hub.side, {hub.edges.begin + share.begin, hub.edges.begin + share.end});
    }
  }
}

template <typename Visit>
void ForEachRow(const SearchView& search, Frontier frontier, const Crew& crew, uint32_t workers,
                Visit visit) {
  if (search.filters_edges()) {
    ForEachRowWith<true>(search, frontier, crew, workers, visit);
  } else {
    ForEachRowWith<false>(search, frontier, crew, workers, visit);
  }
}

}  // namespace hopwave::cpu
