#include "engine/bfs/rank_subgraph.h"

namespace hopwave {
namespace {

std::span<const Vertex> SlotsOf(const VertexTable& table) { return {table.slots, table.size()}; }

}  // namespace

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
  const ShardView shard = shards.On(worker);
  const Vertex base = shard.ownership.BaseOf(worker.rank().index);
  const SortedVertices own = Within(vertices, base, shard.ownership.rows());
  const size_t first = own.begin() - vertices.begin();
  const IndexRange room{offsets[first], offsets[first + own.size()]};
  written[worker.rank().index] = {room.begin, room.begin};
  if (room.size() == 0) return;

  uint64_t count = 0;
  const std::span<SubgraphEdge> part = edges.subspan(room.begin, room.size());
  const DeviceFilter device_filter(device);
  const Mirror rows(device, own);
  const Mirror reached(device, SlotsOf(subgraph.reached));
  const Mirror scanned(device, SlotsOf(subgraph.scanned));
  const Mirror cursor(device, std::span(&count, 1));
  const Mirror out(device, part);
  SubgraphView view = subgraph;
  view.filter = device_filter.Set(filter);
  view.reached.slots = reached.data();
  view.scanned.slots = scanned.data();

  Upload(rows, reached, scanned, cursor);
  const ChosenRows chosen{shard.edges().Along(direction), base, rows.data(),
                          static_cast<uint32_t>(own.size())};
  device.kernels<NeighborKernels>().ListSubgraph(chosen, view, cursor.data(), out.data());
  cursor.Download();
  device.Wait();
  if (out.data() != part.data() && count > 0) {
    device.Copy(part.data(), out.data(), count * sizeof(SubgraphEdge));
    device.Wait();
  }
  written[worker.rank().index].end += count;
}

}  // namespace hopwave
