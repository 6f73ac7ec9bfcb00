// One step from a caller's bitset, between the public order and the ranks' job.

#include <bit>

#include "base/fail.h"
#include "base/text.h"
#include "engine/bfs/bfs.h"
#include "engine/resident/graph.h"
#include "engine/traversal/search.h"
#include "engine/traversal/workspaces.h"

namespace hopwave {
namespace {

constexpr uint32_t kPublicWordBits = 32;

struct Expand {
  static constexpr JobKind kKind = JobKind::kCollective;
  Handle<Search> search;
  ShardRef shards;
  std::span<const Vertex> sources;
  std::span<Word> neighbors;
  uint64_t* degree_sum;

  void Run(RankWorker& worker) const {
    const uint64_t sum = worker[search].Expand(shards.On(worker), sources, neighbors);
    if (worker.leads()) *degree_sum = sum;
  }
  void List(Routes& routes) {
    routes.ToAll(sources);
    routes.ByRank(neighbors);
  }
};

void CheckFrontier(const Graph& graph, std::span<const uint32_t> frontier) {
  const uint64_t vertices = graph.info().vertices;
  const uint64_t words = CeilDiv(vertices, kPublicWordBits);
  if (frontier.size() != words) {
    Fail(ErrorCode::kInvalidArgument,
         "the frontier has {} 32-bit words, but the {} vertices of graph {} need {}",
         frontier.size(), vertices, Quote(graph.name()), words);
  }
  const uint32_t used = vertices % kPublicWordBits;
  if (used != 0 && frontier.back() >> used != 0) {
    Fail(ErrorCode::kInvalidArgument,
         "the frontier has bit {} set, which is past the last of the {} vertices of graph {}",
         vertices + std::countr_zero(frontier.back() >> used), vertices, Quote(graph.name()));
  }
}

}  // namespace

uint64_t ExpandFrontier(const Graph& graph, std::span<const uint32_t> frontier,
                        Array<uint32_t>& neighbors, Checkpoint checkpoint) {
  CheckFrontier(graph, frontier);
  const auto workspace = graph.topology().base().cache<Workspaces>().on_ranks.Borrow(checkpoint);
  Array<Vertex>& sources = workspace->sources;
  Array<Word>& bits = workspace->bits;
  const std::span<const Vertex> vertices = graph.topology().vertices();

  // Going by way of a bitset sorts the sources.
  bits.assign(graph.ownership().words(), 0);
  ForEachBitIn(frontier, [&](uint32_t index) { SetBit(bits.data(), vertices[index]); });
  sources.clear();
  ForEachBitIn(bits, [&](Vertex vertex) { sources.push_back(vertex); });

  uint64_t degree_sum = 0;
  graph.scheduler().Run(
      Expand{workspace->search.handle(), graph.topology().shards(), sources, bits, &degree_sum},
      checkpoint);
  graph.scheduler().CountEdges(degree_sum);

  neighbors.assign(frontier.size(), 0);
  for (uint32_t position = 0; position < vertices.size(); ++position) {
    const uint32_t found = TestBit(bits.data(), vertices[position]) ? 1 : 0;
    neighbors[position / kPublicWordBits] |= found << position % kPublicWordBits;
  }
  return degree_sum;
}

}  // namespace hopwave
