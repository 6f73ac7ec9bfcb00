#include "tests/engine/nccl_rank.h"

#include <algorithm>
#include <numeric>

#include "engine/aggregate/pass.h"
#include "engine/traversal/search.h"
#include "sharding/metered_communicator.h"
#include "sharding/nccl/nccl_communicator.h"
#include "sharding/numbering.h"
#include "tests/engine/reference.h"
#include "tests/engine/setups.h"

namespace hopwave::testing {
namespace {

Rank Join(const ncclUniqueId& id, uint32_t index, uint32_t count, int gpu) {
  Rank rank{.index = index, .count = count, .team = std::make_unique<ThreadTeam>(1)};
  rank.device = std::make_unique<CudaDevice>(gpu, *rank.team, /*max_blocks=*/0);
  ConnectNccl({&rank, 1}, id, RankOptions().set_up_limit);
  return rank;
}

Shard BuildShard(Rank& rank, TestGraph graph, const Numbering& numbering) {
  const Ownership ownership(graph.vertices, rank.count);
  ShardBuilder builder(
      {ownership, graph.undirected, false, numbering.out_degrees, numbering.in_degrees}, rank);
  for (Edge& edge : graph.edges)
    edge = {IndexOf(numbering.place_of[edge.from]), IndexOf(numbering.place_of[edge.to])};
  builder.Add(graph.edges);
  while (!builder.Sort()) {
  }
  std::vector<Label> labels(ownership.padded_vertices());
  for (Label id = 0; id < graph.vertices; ++id)
    labels[ownership.VertexAt(numbering.place_of[id])] = id;
  return std::move(builder).Finish(labels);
}

ShardView ViewOf(const Shard& shard, uint64_t arcs) {
  return {.ownership = shard.ownership,
          .own = shard.edges(),
          .labels = shard.labels.data(),
          .arcs = arcs};
}

bool IsRight(Search& search, const Reference& reference, const Answer& right) {
  SearchOutcome outcome;
  search.Report(outcome);
  if (outcome.level_sizes != right.level_sizes) return false;
  const size_t reached = std::reduce(right.level_sizes.begin(), right.level_sizes.end());
  std::vector<uint32_t> vertices(reached);
  std::vector<uint32_t> distances(reached, kUnreached);
  std::vector<uint32_t> parents(reached);
  search.Export({vertices, distances, parents});

  size_t own = 0;
  for (size_t i = 0; i < reached; ++i) {
    if (distances[i] == kUnreached) continue;
    ++own;
    if (distances[i] != right.distances.at(vertices[i]) ||
        !reference.IsParent(right, parents[i], vertices[i])) {
      return false;
    }
  }
  return own > 0;
}

// One hop of sums over a directed graph, in which a vertex's one feature is its id.
bool HopIsRight(Rank& rank, const ShardView& shard, const TestGraph& graph,
                const Numbering& numbering) {
  const Ownership& ownership = shard.ownership;
  const auto vertex_of = [&](uint32_t id) { return ownership.VertexAt(numbering.place_of[id]); };
  std::vector<uint64_t> offsets(ownership.padded_vertices() + 1);
  std::vector<int64_t> x(ownership.padded_vertices());
  std::vector<int64_t> right(x.size());
  for (const auto [from, to] : graph.edges) {
    ++offsets[vertex_of(to) + 1];
    x[vertex_of(from)] = from;
    right[vertex_of(to)] += from;
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  const auto own = [&](auto& all) {
    return std::span(all).subspan(ownership.BaseOf(rank.index), ownership.rows());
  };
  std::vector<int64_t> sums(ownership.rows());
  const Mirror from(*rank.device, std::as_bytes(own(x)));
  const Mirror to(*rank.device, std::as_writable_bytes(std::span(sums)));
  from.Upload();
  const Matrix matrix{DType::kInt64, 1, ownership.rows(), ownership.rows()};
  const PassSpec spec{matrix, matrix, Reduce::kSum, /*slice_width=*/1, {}, /*whole_graph=*/true};
  const auto edges = std::make_shared<OwnEdges>(rank, PassEdges{offsets}, matrix.rows);
  edges->halo = std::make_shared<Halo>(rank, shard);
  Pass hop(rank, {.edges_per_job = 2000}, spec, {from.data(), to.data()}, edges,
           shard.in_edges(rank.index, false));
  hop.Start(0);
  while (!hop.Resume()) {
  }
  to.Download();
  rank.device->Wait();
  return std::ranges::equal(sums, own(right));
}

}  // namespace

std::string FaultInNcclRank(const ncclUniqueId& id, uint32_t index, uint32_t count, int gpu) {
  Traffic traffic;
  Rank rank = Join(id, index, count, gpu);
  Meter(rank, traffic);
  std::string faults;
  for (const bool undirected : {false, true}) {
    TestGraph graph = Generated("kronecker:11");
    graph.undirected = undirected;
    const Numbering numbering = NumberVertices(graph.ToEdgeList(), NeverStop);
    const Shard built = BuildShard(rank, graph, numbering);
    const ShardView shard = ViewOf(built, graph.edges.size() * (undirected ? 2 : 1));
    const uint32_t source = graph.edges.front().from;
    const Vertex start = shard.ownership.VertexAt(numbering.place_of[source]);
    const Reference reference(graph, Direction::kOut);
    const Answer right = reference.Bfs({{source}});
    if (!undirected && !HopIsRight(rank, shard, graph, numbering)) faults += "A hop is wrong. ";

    for (const Mode& mode : Modes()) {
      Search search(rank, shard, /*reads_peers=*/false, mode.tuning);
      search.Start(shard, {.sources = {&start, 1}, .parents = true});
      while (!RunLevels(search, mode.tuning.turn)) {
      }
      if (!IsRight(search, reference, right)) faults += mode.name + " is wrong. ";
      rank.device->Wait();
    }
  }
  return faults;
}

}  // namespace hopwave::testing
