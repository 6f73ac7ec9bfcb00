// The walk from a frontier: a group of threads splits its arcs, whatever a step does with them.
#pragma once

#include <algorithm>
#include <span>

#include "base/prefetch.h"
#include "kernels/cpu/walk/thread_group.h"
#include "kernels/cpu/walk/word_steps.h"

namespace hopwave::cpu {

inline constexpr uint64_t kHubDegree = 1024;

// What a level of up to this many edges finds is fetched then, and is still in the cache when the
// next expands it.
inline constexpr uint64_t kCachedEdges = 1 << 15;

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

template <typename View>
bool IsGeneral(const View& search) {
  return search.filter.active() || search.forward.changed;
}

// Calls visit(vertex, neighbors) on this member's share of the frontier's edges, which the first
// `workers` members split. Hubs are set aside and then split by edges. Without kGeneral, there is
// no filter and no changed row.
template <bool kGeneral, typename View, typename Visit>
void ForEachRowWith(const View& search, Frontier frontier, const ThreadGroup& group,
                    uint32_t workers, Visit visit) {
  const bool working = group.member < workers;
  const bool split_hubs = workers > 1 && frontier.edges > kHubDegree;
  const bool cached = frontier.edges <= kCachedEdges;
  const uint64_t block = BlockSize(frontier, workers);
  const Vertex* const queue = search.queue + frontier.begin;
  ThreadBuffers& buffers = group.buffers();
  uint32_t hubs = 0;

  const auto follow_run = [&](Vertex from, const ArcArrays& side, ArcRange arcs) {
    if (!kGeneral || !search.filter.tests_arcs()) {
      return visit(from, std::span(side.neighbors + arcs.begin, arcs.size()));
    }
    for (uint64_t first = arcs.begin; first < arcs.end; first += kWordBits) {
      const auto count = static_cast<uint32_t>(std::min<uint64_t>(arcs.end - first, kWordBits));
      const Word followed = search.filter.Followed(side, first, count);
      PlainSteps::Pack(followed, side.neighbors + first, buffers.followed.data());
      visit(from, std::span<const Vertex>(buffers.followed.data(), std::popcount(followed)));
    }
  };

  const auto follow = [&](Vertex from, const VertexRow row, ArcRange numbers) {
    if constexpr (kGeneral) {
      ForEachRun(row.edges, row.arcs(), numbers,
                 [&](const ArcArrays& arrays, ArcRange arcs) { follow_run(from, arrays, arcs); });
    } else {
      const uint64_t first = row.edges.offsets[row.index];
      follow_run(from, row.edges, {first + numbers.begin, first + numbers.end});
    }
  };

  for (uint32_t side = 0; working && side < search.forward.sides; ++side) {
    const auto rows = search.RowsOf(side);
    for (uint64_t begin = group.member * block; begin < frontier.size(); begin += workers * block) {
      const uint64_t end = std::min<uint64_t>(begin + block, frontier.size());
      for (uint64_t i = begin; i < end; ++i) {
        if (!cached && i + kOffsetsAhead < end) {
          const VertexRow far = rows[queue[i + kOffsetsAhead]];
          const VertexRow near = rows[queue[i + kNeighborsAhead]];
          Prefetch(far.edges.offsets + far.index);
          Prefetch(near.edges.neighbors + near.edges.offsets[near.index]);
          if (kGeneral) search.filter.Fetch(near.edges, near.edges.offsets[near.index]);
        }
        const Vertex vertex = queue[i];
        if (kGeneral && frontier.begin >= search.sources && search.IsCutOff(vertex)) continue;
        const VertexRow row = rows[vertex];
        const ArcRange edges{0, kGeneral ? row.degree() : row.edges.AsBuilt(row.index).size()};
        if (edges.size() > kHubDegree && split_hubs && hubs < buffers.hubs.size()) {
          buffers.hubs[hubs++] = {vertex, side, edges.size()};
        } else {
          follow(vertex, row, edges);
        }
      }
    }
  }
  if (!split_hubs) return;

  buffers.hub_count = hubs;
  group.Meet();
  for (uint32_t finder = 0; working && finder < workers; ++finder) {
    const ThreadBuffers& other = group.all_buffers[finder];
    for (const Hub& hub : std::span(other.hubs.data(), other.hub_count)) {
      const IndexRange share = ShareOf(hub.degree, group.member, workers);
      follow(hub.vertex, search.RowsOf(hub.side)[hub.vertex], {share.begin, share.end});
    }
  }
}

template <typename View, typename Visit>
void ForEachRow(const View& search, Frontier frontier, const ThreadGroup& group, uint32_t workers,
                Visit visit) {
  if (IsGeneral(search)) {
    ForEachRowWith<true>(search, frontier, group, workers, visit);
  } else {
    ForEachRowWith<false>(search, frontier, group, workers, visit);
  }
}

}  // namespace hopwave::cpu
