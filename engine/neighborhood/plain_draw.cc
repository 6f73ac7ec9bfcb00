#include <algorithm>

#include "base/prefetch.h"
#include "engine/neighborhood/draw.h"
#include "engine/neighborhood/in_edge_index.h"
#include "engine/traversal/arc_jobs.h"

namespace hopwave {
namespace {

// The owner of targets[i] fills the entries [offsets[i], offsets[i + 1]) with that many of its
// in-edges. The last four start at entry offsets[0], and each but the first may be empty.
struct SampleInEdges {
  ShardRef shards;
  std::span<const Vertex> targets;
  std::span<const uint64_t> keys;
  std::span<const uint64_t> offsets;
  uint64_t seed;
  KernelTimes times;
  std::span<Vertex> sources;
  std::span<double> weights;
  std::span<uint64_t> indexes;
  std::span<EdgeType> types;

  void Run(RankWorker& worker) const;
  void List(Routes& routes) {
    routes.ToAll(targets, keys, offsets);
    routes.FromAll(sources, weights, indexes, types);
    times.List(routes);
  }
};

// A rank's own entries of one of a job's results.
template <typename T>
struct OwnEntries {
  OwnEntries(Device& device, std::span<T> whole, size_t count)
      : all(whole), own(whole.empty() ? 0 : count), mirror(device, std::span(own)) {}

  std::span<T> all;
  Array<T> own;
  Mirror<T> mirror;
};

void SampleInEdges::Run(RankWorker& worker) const {
  const Rank& rank = worker.rank();
  const ShardView shard = shards.On(worker);
  Device& device = *rank.device;
  const InEdges in = shard.in_edges(rank.index, !weights.empty());
  const Array<size_t> own = OwnAmong(targets, rank, shard.ownership, std::identity());
  Array<uint32_t> rows;
  Array<uint64_t> own_keys;
  Array<uint64_t> ends(1, 0);
  for (const size_t i : own) {
    rows.push_back(targets[i] - in.base);
    own_keys.push_back(keys[i]);
    ends.push_back(ends.back() + (offsets[i + 1] - offsets[i]));
  }
  if (ends.back() == 0) return;

  const Mirror device_rows(device, std::span(rows));
  const Mirror device_keys(device, std::span(own_keys));
  const Mirror device_offsets(device, std::span(ends));
  const OwnEntries own_sources(device, sources, ends.back());
  const OwnEntries own_weights(device, weights, ends.back());
  const OwnEntries own_indexes(device, indexes, ends.back());
  const OwnEntries own_types(device, types, ends.back());
  Upload(device_rows, device_keys, device_offsets);
  times.Measure(rank, [&] {
    const EdgeLists lists{device_offsets.data(), static_cast<uint32_t>(rows.size()),
                          own_sources.mirror.data(), own_weights.mirror.data()};
    device.kernels<NeighborKernels>().Sample(
        in, {device_rows.data(), device_keys.data(), seed, lists,
             indexes.empty() ? nullptr : own_indexes.mirror.data(), own_types.mirror.data()});
  });
  const auto hand_over = [&](const auto&... results) {
    (results.mirror.Download(), ...);
    device.Wait();
    const auto copy = [&](const auto& result) {
      for (size_t i = 0; !result.all.empty() && i < own.size(); ++i) {
        std::copy(result.own.data() + ends[i], result.own.data() + ends[i + 1],
                  result.all.data() + (offsets[own[i]] - offsets[0]));
      }
    };
    (copy(results), ...);
  };
  hand_over(own_sources, own_weights, own_indexes, own_types);
}

void DrawOnRanks(const Guests& guests, const DrawRules& rules, Targets targets, uint64_t fanout,
                 HostEdges& edges, KernelTimes times) {
  // A graph that changes would make its index again for each version.
  const Topology& topology = guests.graph().topology();
  ArcReader reader(topology, {}, kNoColumn, NeverStop);
  const InEdgeIndex* const index =
      &topology == &topology.base() ? &InEdgesOf(guests.graph(), Scaling::kPlain) : nullptr;
  const auto degrees = index != nullptr ? std::span<const uint64_t>()
                                        : reader.Degrees(targets.vertices, Direction::kIn);
  const size_t first_list = edges.lists();
  const uint64_t first = edges.offsets.back();
  Array<uint64_t> keys(targets.vertices.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    const uint64_t degree = index != nullptr ? index->Degree(targets.vertices[i]) : degrees[i];
    CheckNeighborhoodSize(degree, "edges into one vertex");
    keys[i] = degree > fanout ? targets.KeyOf(guests, i) : 0;
    edges.offsets.push_back(edges.offsets.back() + std::min(degree, fanout));
  }
  edges.sources.resize(edges.offsets.back());
  edges.weights.resize(rules.lists_weights ? edges.sources.size() : 0);
  Array<uint64_t> indexes(rules.names_arcs ? edges.sources.size() - first : 0);
  Array<EdgeType> types(indexes.size());
  const std::span offsets = std::span(edges.offsets).subspan(first_list);
  topology.scheduler().Run(SampleInEdges{
      topology.shards(), targets.vertices, keys, offsets, rules.seed, times,
      std::span(edges.sources).subspan(first),
      std::span(edges.weights).subspan(rules.lists_weights ? first : 0), indexes, types});
  const Side side = topology.traits().sides().back();
  for (size_t i = 0; rules.names_arcs && i < keys.size(); ++i) {
    for (uint64_t entry = offsets[i] - first; entry < offsets[i + 1] - first; ++entry) {
      edges.arcs.push_back({indexes[entry], targets.vertices[i], types[entry], side});
    }
  }
}

// The same steps as the kernel's. It chooses for a few rows, and asks for their memory, before it
// reads any.
void DrawOnHost(const Guests& guests, const DrawRules& rules, Targets targets, uint64_t fanout,
                HostEdges& edges) {
  constexpr size_t kRowsAtOnce = 16;
  const Topology& topology = guests.graph().topology();
  const HostRows& rows = topology.host()->Along(Direction::kIn);
  const Side side = topology.traits().sides().back();
  const std::span<const Vertex> vertices = targets.vertices;
  Array<uint32_t> chosen;
  Array<uint64_t> indexes;
  for (size_t begin = 0; begin < vertices.size(); begin += kRowsAtOnce) {
    const size_t end = std::min(begin + kRowsAtOnce, vertices.size());
    const uint64_t first = edges.offsets.back();
    indexes.clear();
    for (size_t i = begin; i < end; ++i) {
      const Vertex later = vertices[std::min(i + kRowsAtOnce, vertices.size() - 1)];
      Prefetch(rows[later].edges.side[0].offsets + rows[later].index);
      topology.PrefetchLabel(later);
      const Adjacency& own = rows[vertices[i]].edges.side[0];
      const RowArcs arcs = own.ArcsOf(rows[vertices[i]].index);
      CheckNeighborhoodSize(arcs.degree, "edges into one vertex");
      const auto count = static_cast<uint32_t>(std::min(arcs.degree, fanout));
      if (count < arcs.degree) {
        chosen.resize(count);
        ChooseEdges(rules.seed, targets.KeyOf(guests, i), arcs.degree, count, chosen.data());
      }
      for (uint32_t entry = 0; entry < count; ++entry) {
        const uint64_t index =
            indexes.emplace_back(arcs.IndexOf(count < arcs.degree ? chosen[entry] : entry));
        if ((index & kAddedArc) == 0) Prefetch(own.neighbors + index);
      }
      edges.offsets.push_back(first + indexes.size());
    }
    const uint64_t* const offsets = &edges.offsets[edges.lists() - (end - begin)];
    edges.sources.resize(edges.offsets.back());
    edges.weights.resize(rules.lists_weights ? edges.sources.size() : 0);
    edges.arcs.resize(rules.names_arcs ? edges.sources.size() : 0);
    for (size_t i = begin; i < end; ++i) {
      const Adjacency& own = rows[vertices[i]].edges.side[0];
      for (uint64_t entry = offsets[i - begin]; entry < offsets[i - begin + 1]; ++entry) {
        uint64_t arc = indexes[entry - first];
        const ArcArrays arrays = own.Locate(arc);
        edges.sources[entry] = arrays.neighbors[arc];
        if (rules.lists_weights) edges.weights[entry] = arrays.weights[arc];
        if (rules.names_arcs)
          edges.arcs[entry] = {indexes[entry - first], vertices[i], arrays.TypeOf(arc), side};
      }
    }
  }
}

}  // namespace

void DrawPlainly(const Guests& guests, const DrawRules& rules, Targets targets, uint64_t fanout,
                 HostEdges& edges, KernelTimes times) {
  const Scheduler& scheduler = guests.graph().scheduler();
  // The host's copy of a GPU's edges has no weights.
  if (guests.graph().topology().host() != nullptr &&
      (!rules.lists_weights || scheduler.shares_host_memory())) {
    return DrawOnHost(guests, rules, targets, fanout, edges);
  }
  DrawOnRanks(guests, rules, targets, fanout, edges, times);
}

}  // namespace hopwave
