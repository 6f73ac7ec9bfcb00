#include "engine/bfs/rank_subgraph.h"

namespace hopwave {
namespace {

// The rank's own among some vertices, and room for them on its device.
struct OwnVertices {
  OwnVertices(Rank& rank, const ShardView& shard, Direction direction, SortedVertices all)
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

void CountEdges::Run(RankWorker& worker) const {
  Device& device = worker.device();
  const OwnVertices own(worker.rank(), shards.On(worker), direction, vertices);
  if (own.host.empty()) return;
  const Mirror out(device, degrees.subspan(own.first, own.host.size()));
  own.mirror.Upload();
  device.kernels<NeighborKernels>().CountEdges(own.rows, out.data());
  out.Download();
  device.Wait();
}

void ListEdges::List(Routes& routes) {
  filter.List(routes);
  routes.ToAll(vertices, offsets);
  for (VertexTable* table : {&subgraph.reached, &subgraph.scanned}) {
    std::span slots = SlotsOf(*table);
    routes.ToAll(slots);
    table->slots = slots.data();
  }
  routes.FromAll(edges);
  routes.ByRank(written);
}

void ListEdges::Run(RankWorker& worker) const {
  Device& device = worker.device();
  const OwnVertices own(worker.rank(), shards.On(worker), direction, vertices);
  const IndexRange room{offsets[own.first], offsets[own.first + own.host.size()]};
  written[worker.rank().index] = {room.begin, room.begin};
  if (room.size() == 0) return;

  uint64_t count = 0;
  const std::span<SubgraphEdge> part = edges.subspan(room.begin, room.size());
  const DeviceFilter device_filter(device);
  const Mirror reached(device, SlotsOf(subgraph.reached));
  const Mirror scanned(device, SlotsOf(subgraph.scanned));
  const Mirror cursor(device, std::span(&count, 1));
  const Mirror out(device, part);
  SubgraphView view = subgraph;
  view.filter = device_filter.Set(filter);
  view.reached.slots = reached.data();
  view.scanned.slots = scanned.data();

  Upload(own.mirror, reached, scanned, cursor);
  device.kernels<NeighborKernels>().ListSubgraph(own.rows, view, cursor.data(), out.data());
  cursor.Download();
  device.Wait();
  if (out.data() != part.data() && count > 0) {
    device.Copy(part.data(), out.data(), count * sizeof(SubgraphEdge));
    device.Wait();
  }
  written[worker.rank().index].end += count;
}

}  // namespace hopwave
