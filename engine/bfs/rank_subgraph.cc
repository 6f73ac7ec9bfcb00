#include "engine/rank_subgraph.h"

namespace hopwave {
namespace {

// The rank's own among some vertices, and room for them on its device.
struct OwnVertices {
  OwnVertices(Rank& rank, const Shard& shard, Direction direction, SortedVertices all)
      : host(Within(all, shard.ownership.BaseOf(rank.index), shard.ownership.rows())),
        first(host.begin() - all.begin()),
        mirror(*rank.device, host),
        rows{shard.edges().Along(direction), shard.ownership.BaseOf(rank.index), mirror.data(),
             static_cast<uint32_t>(host.size())} {}

  SortedVertices host;
  size_t first;  // Among all.
  Mirror<const Vertex> mirror;
  ChosenRows rows;
};

std::span<const Vertex> SlotsOf(const VertexTable& table) { return {table.slots, table.size()}; }

}  // namespace

void CountEdgesOnRank(Rank& rank, const Shard& shard, Direction direction, SortedVertices vertices,
                      std::span<uint64_t> degrees) {
  Device& device = *rank.device;
  const OwnVertices own(rank, shard, direction, vertices);
  if (own.host.empty()) return;
  const Mirror out(device, degrees.subspan(own.first, own.host.size()));
  own.mirror.Upload();
  device.neighbor_kernels().CountEdges(own.rows, out.data());
  out.Download();
  device.Wait();
}

void ListSubgraphOnRank(Rank& rank, const Shard& shard, const SubgraphTask& task) {
  Device& device = *rank.device;
  const OwnVertices own(rank, shard, task.direction, task.vertices);
  const IndexRange room{task.offsets[own.first], task.offsets[own.first + own.host.size()]};
  task.written[rank.index] = {room.begin, room.begin};
  if (room.size() == 0) return;

  uint64_t count = 0;
  const std::span<SubgraphEdge> edges = task.edges.subspan(room.begin, room.size());
  const Mirror types(device, task.types);
  const Mirror reached(device, SlotsOf(task.subgraph.reached));
  const Mirror scanned(device, SlotsOf(task.subgraph.scanned));
  const Mirror cursor(device, std::span(&count, 1));
  const Mirror out(device, edges);
  SubgraphView subgraph = task.subgraph;
  subgraph.types = {task.types.empty() ? nullptr : types.data()};
  subgraph.reached.slots = reached.data();
  subgraph.scanned.slots = scanned.data();

  Upload(own.mirror, types, reached, scanned, cursor);
  device.neighbor_kernels().ListSubgraph(own.rows, subgraph, cursor.data(), out.data());
  cursor.Download();
  device.Wait();
  if (out.data() != edges.data() && count > 0) {
    device.Copy(edges.data(), out.data(), count * sizeof(SubgraphEdge));
    device.Wait();
  }
  task.written[rank.index].end += count;
}

}  // namespace hopwave
