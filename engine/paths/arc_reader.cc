#include "engine/paths/arc_reader.h"

#include <algorithm>

#include "engine/resident/rank_shard.h"

namespace hopwave {
namespace {

// The indexes of those of `items` whose vertex(item) is the rank's.
Array<size_t> OwnAmong(auto items, const Rank& rank, const Ownership& ownership, auto vertex) {
  Array<size_t> own;
  for (size_t i = 0; i < items.size(); ++i) {
    if (vertex(items[i]) / ownership.rows() == rank.index) own.push_back(i);
  }
  return own;
}

struct ReadRowDegrees {
  Handle<RankShard> shards;
  Direction direction;
  std::span<const Vertex> vertices;
  std::span<uint64_t> degrees;

  void Run(RankWorker& worker) const {
    const Shard& shard = *worker[shards].shard;
    const Array<size_t> own = OwnAmong(vertices, worker.rank(), shard.ownership, std::identity());
    if (own.empty()) return;
    Array<Vertex> chosen(own.size());
    Array<uint64_t> found(own.size());
    std::ranges::transform(own, chosen.begin(), [&](size_t i) { return vertices[i]; });
    const Mirror in(worker.device(), std::span(chosen));
    const Mirror out(worker.device(), std::span(found));
    in.Upload();
    worker.device().kernels<NeighborKernels>().CountEdges(
        {shard.edges().Along(direction), shard.ownership.BaseOf(worker.rank().index), in.data(),
         static_cast<uint32_t>(own.size())},
        out.data());
    out.Download();
    worker.device().Wait();
    for (size_t i = 0; i < own.size(); ++i) degrees[own[i]] = found[i];
  }

  void List(Routes& routes) {
    routes.ToAll(vertices);
    routes.FromAll(degrees);
  }
};

// The owner of vertices[i] fills the slots from starts[i] on, as an ArcListing does.
struct ListRowArcs {
  Handle<RankShard> shards;
  Side side;
  CompiledFilter filter;
  uint32_t column;
  std::span<const Vertex> vertices;
  std::span<const uint64_t> starts;
  std::span<ListedArc> arcs;

  void Run(RankWorker& worker) const {
    const Shard& shard = *worker[shards].shard;
    const Array<size_t> own = OwnAmong(vertices, worker.rank(), shard.ownership, std::identity());
    Array<uint32_t> rows;
    Array<uint64_t> own_starts(1, 0);
    for (const size_t i : own) {
      rows.push_back(vertices[i] % shard.ownership.rows());
      own_starts.push_back(own_starts.back() + starts[i + 1] - starts[i]);
    }
    Array<ListedArc> listed(own_starts.back());
    if (listed.empty()) return;

    Device& device = worker.device();
    const DeviceFilter device_filter(device);
    const Mirror device_rows(device, std::span(rows));
    const Mirror device_starts(device, std::span(own_starts));
    const Mirror out(device, std::span(listed));
    Upload(device_rows, device_starts);
    const ArcListing listing{.side = shard.side(side).view(),
                             .filter = device_filter.Set(filter),
                             .column = column,
                             .count = static_cast<uint32_t>(rows.size()),
                             .rows = device_rows.data(),
                             .starts = device_starts.data(),
                             .out = out.data()};
    device.kernels<ArcKernels>().Fill(listing, listed.size());
    out.Download();
    device.Wait();
    for (size_t i = 0; i < own.size(); ++i) {
      std::copy(listed.data() + own_starts[i], listed.data() + own_starts[i + 1],
                arcs.data() + starts[own[i]]);
    }
  }

  void List(Routes& routes) {
    filter.List(routes);
    routes.ToAll(vertices, starts);
    routes.FromAll(arcs);
  }
};

struct ReadArcCells {
  Handle<RankShard> shards;
  uint32_t column;
  std::span<const ArcName> arcs;
  std::span<Cell> cells;

  void Run(RankWorker& worker) const {
    const Shard& shard = *worker[shards].shard;
    for (const Side side : {Side::kOut, Side::kIn}) {
      const auto row_on_side = [=](ArcName arc) { return arc.side == side ? arc.row : kNoVertex; };
      const Array<size_t> own = OwnAmong(arcs, worker.rank(), shard.ownership, row_on_side);
      if (own.empty()) continue;
      Array<Cell> slots(own.size());
      for (size_t i = 0; i < own.size(); ++i) slots[i] = static_cast<Cell>(arcs[own[i]].index);
      const Mirror both_ways(worker.device(), std::span(slots));
      both_ways.Upload();
      worker.device().kernels<ArcKernels>().Fill(
          CellLookup{shard.side(side).view().columns, column, both_ways.data()}, own.size());
      both_ways.Download();
      worker.device().Wait();
      for (size_t i = 0; i < own.size(); ++i) cells[own[i]] = slots[i];
    }
  }

  void List(Routes& routes) {
    routes.ToAll(arcs);
    routes.FromAll(cells);
  }
};

// A job's arrays then fit the room that another process always has.
constexpr size_t kMostPerArcJob = size_t{1} << 17;

}  // namespace

std::span<const uint64_t> ArcReader::Degrees(std::span<const Vertex> vertices,
                                             Direction direction) {
  ResizeForOverwrite(degrees_, vertices.size());
  if (on_host()) {
    const HostRows& rows = topology_.host()->Along(direction);
    std::ranges::transform(vertices, degrees_.begin(),
                           [&](Vertex one) { return rows.Degree(one); });
    return degrees_;
  }
  for (size_t first = 0; first < vertices.size(); first += kMostPerArcJob) {
    const size_t count = std::min(vertices.size() - first, kMostPerArcJob);
    topology_.scheduler().Run(
        ReadRowDegrees{topology_.shards(), direction, vertices.subspan(first, count),
                       std::span(degrees_).subspan(first, count)},
        checkpoint_);
  }
  return degrees_;
}

size_t ArcReader::ListOnRanks(std::span<const Vertex> vertices, std::span<const uint64_t> degrees,
                              Side side) {
  const uint64_t most =
      std::min<uint64_t>(topology_.scheduler().tuning().edges_per_job, kMostPerArcJob);
  starts_.assign(1, 0);
  do {
    starts_.push_back(starts_.back() + degrees[starts_.size() - 1]);
  } while (starts_.size() <= vertices.size() && starts_.size() + starts_.back() < most);
  const size_t rows = starts_.size() - 1;
  ResizeForOverwrite(listed_, starts_.back());
  if (listed_.empty()) return rows;
  topology_.scheduler().Run(ListRowArcs{topology_.shards(), side, filter_, column_,
                                        vertices.first(rows), starts_, listed_},
                            checkpoint_);
  return rows;
}

Array<Cell> ArcReader::CellsOf(std::span<const ArcName> arcs, uint32_t column) const {
  Array<Cell> cells(arcs.size());
  if (on_host()) {
    std::ranges::transform(arcs, cells.begin(), [&](ArcName arc) {
      return topology_.host()
          ->Along(DirectionOf(arc.side))[arc.row]
          .edges.side[0]
          .columns[column][arc.index];
    });
    return cells;
  }
  for (size_t first = 0; first < arcs.size(); first += kMostPerArcJob) {
    const size_t count = std::min(arcs.size() - first, kMostPerArcJob);
    topology_.scheduler().Run(ReadArcCells{topology_.shards(), column, arcs.subspan(first, count),
                                           std::span(cells).subspan(first, count)},
                              checkpoint_);
  }
  return cells;
}

}  // namespace hopwave
