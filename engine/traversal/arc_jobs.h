// The jobs behind an ArcReader. Each rank answers for its own rows.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "engine/resident/rank_shard.h"
#include "engine/traversal/arc_reader.h"

namespace hopwave {

// The indexes of those of `items` whose vertex(item) is the rank's.
Array<size_t> OwnAmong(auto items, const Rank& rank, const Ownership& ownership, auto vertex) {
  Array<size_t> own;
  for (size_t i = 0; i < items.size(); ++i) {
    if (std::invoke(vertex, items[i]) / ownership.rows() == rank.index) own.push_back(i);
  }
  return own;
}

// Calls launch(questions, answers), with those at the indexes `own`, where kernels can reach them.
template <typename Question, typename Answer>
void AnswerOnDevice(Device& device, std::span<const size_t> own,
                    std::span<const Question> questions, std::span<Answer> answers, auto launch) {
  if (own.empty()) return;
  Array<Question> chosen(own.size());
  Array<Answer> found(own.size());
  std::ranges::transform(own, chosen.begin(), [&](size_t i) { return questions[i]; });
  const Mirror in(device, std::span(chosen));
  const Mirror out(device, std::span(found));
  in.Upload();
  launch(in.data(), out.data());
  out.Download();
  device.Wait();
  for (size_t i = 0; i < own.size(); ++i) answers[own[i]] = found[i];
}

struct ReadRowDegrees {
  ShardRef shards;
  Direction direction;
  std::span<const Vertex> vertices;
  std::span<uint64_t> degrees;

  void Run(RankWorker& worker) const {
    const ShardView shard = shards.On(worker);
    const Array<size_t> own = OwnAmong(vertices, worker.rank(), shard.ownership, std::identity());
    AnswerOnDevice(worker.device(), own, vertices, degrees, [&](const Vertex* in, uint64_t* out) {
      worker.device().kernels<NeighborKernels>().CountEdges(
          {shard.edges().Along(direction), shard.ownership.BaseOf(worker.rank().index), in,
           static_cast<uint32_t>(own.size())},
          out);
    });
  }
  void List(Routes& routes) {
    routes.ToAll(vertices);
    routes.FromAll(degrees);
  }
};

struct FindRowArcs {
  ShardRef shards;
  Side side;
  std::span<const ArcQuestion> questions;
  std::span<FoundArcs> found;

  void Run(RankWorker& worker) const {
    const ShardView shard = shards.On(worker);
    const Array<size_t> own =
        OwnAmong(questions, worker.rank(), shard.ownership, &ArcQuestion::vertex);
    AnswerOnDevice(worker.device(), own, questions, found,
                   [&](const ArcQuestion* in, FoundArcs* out) {
                     worker.device().kernels<ArcKernels>().Fill(
                         ArcSearch{shard.side(side), shard.ownership,
                                   shard.ownership.BaseOf(worker.rank().index), in, out},
                         own.size());
                   });
  }
  void List(Routes& routes) {
    routes.ToAll(questions);
    routes.FromAll(found);
  }
};

// The owner of vertices[i] fills the slots from starts[i] on, as an ArcListing does.
struct ListRowArcs {
  ShardRef shards;
  Side side;
  CompiledFilter filter;
  uint32_t column;
  std::span<const Vertex> vertices;
  std::span<const uint64_t> firsts;
  std::span<const uint64_t> starts;
  std::span<ListedArc> arcs;

  void Run(RankWorker& worker) const {
    const ShardView shard = shards.On(worker);
    const Array<size_t> own = OwnAmong(vertices, worker.rank(), shard.ownership, std::identity());
    Array<uint32_t> rows;
    Array<uint64_t> own_firsts;
    Array<uint64_t> own_starts(1, 0);
    for (const size_t i : own) {
      rows.push_back(vertices[i] % shard.ownership.rows());
      if (!firsts.empty()) own_firsts.push_back(firsts[i]);
      own_starts.push_back(own_starts.back() + starts[i + 1] - starts[i]);
    }
    Array<ListedArc> listed(own_starts.back());
    if (listed.empty()) return;

    Device& device = worker.device();
    const DeviceFilter device_filter(device);
    const Mirror device_rows(device, std::span(rows));
    const Mirror device_firsts(device, std::span(own_firsts));
    const Mirror device_starts(device, std::span(own_starts));
    const Mirror out(device, std::span(listed));
    Upload(device_rows, device_firsts, device_starts);
    const ArcListing listing{.side = shard.side(side),
                             .filter = device_filter.Set(filter),
                             .column = column,
                             .count = static_cast<uint32_t>(rows.size()),
                             .rows = device_rows.data(),
                             .firsts = device_firsts.data(),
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
    routes.ToAll(vertices, firsts, starts);
    routes.FromAll(arcs);
  }
};

struct ReadArcCells {
  ShardRef shards;
  uint32_t column;
  std::span<const ArcName> arcs;
  std::span<Cell> cells;

  void Run(RankWorker& worker) const {
    const ShardView shard = shards.On(worker);
    Array<uint64_t> indexes(arcs.size());
    std::ranges::transform(arcs, indexes.begin(), &ArcName::index);
    for (const Side side : {Side::kOut, Side::kIn}) {
      const auto row_on_side = [=](ArcName arc) { return arc.side == side ? arc.row : kNoVertex; };
      const Array<size_t> own = OwnAmong(arcs, worker.rank(), shard.ownership, row_on_side);
      const auto look_up = [&](const uint64_t* in, Cell* out) {
        worker.device().kernels<ArcKernels>().Fill(CellLookup{shard.side(side), column, in, out},
                                                   own.size());
      };
      AnswerOnDevice<uint64_t>(worker.device(), own, indexes, cells, look_up);
    }
  }
  void List(Routes& routes) {
    routes.ToAll(arcs);
    routes.FromAll(cells);
  }
};

// Each rank counts the out-edges that a filter allows, and writes as many as its part of `ends`
// has room for.
struct SieveArcs {
  ShardRef shards;
  CompiledFilter filter;
  std::span<uint64_t> counts;
  std::span<Edge> ends;

  void Run(RankWorker& worker) const {
    const ShardView shard = shards.On(worker);
    const Rank& rank = worker.rank();
    Device& device = worker.device();
    const size_t room = ends.size() / rank.count;
    const DeviceFilter device_filter(device);
    const Mirror count(device, counts.subspan(rank.index, 1));
    const Mirror out(device, ends.subspan(rank.index * room, room));
    device.Fill(count.data(), 0, sizeof(uint64_t));
    device.kernels<ArcKernels>().Keep({shard.edges().out, device_filter.Set(filter),
                                       shard.ownership.BaseOf(rank.index), shard.ownership.rows(),
                                       count.data(), room, out.data()});
    count.Download();
    out.Download();
    device.Wait();
  }
  void List(Routes& routes) {
    filter.List(routes);
    routes.ByRank(counts);
    routes.ByRank(ends);
  }
};

}  // namespace hopwave
