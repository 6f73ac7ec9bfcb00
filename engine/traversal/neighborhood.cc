#include "engine/traversal/neighborhood.h"

#include <algorithm>

#include "base/fail.h"
#include "engine/resident/rank_shard.h"
#include "engine/traversal/arc_reader.h"
#include "engine/traversal/in_edge_index.h"

namespace hopwave {
namespace {

void CheckCount(uint64_t count, const char* what) {
  if (count <= kMaxVertices) return;
  Fail(ErrorCode::kInvalidArgument, "a neighbourhood would have {} {}, and the limit is {}", count,
       what, kMaxVertices);
}

// What a vertex's draws depend on, beside the seed. Its label would not do: a compaction may change
// that.
uint64_t KeyOf(const Topology& topology, Vertex vertex) {
  const IdMap& ids = topology.ids();
  const Label label = topology.LabelOf(vertex);
  if (ids.labels_are_ids()) return label;
  if (!ids.has_string_ids()) return std::get<int64_t>(ids.IdAt(Position{label}));
  return label - (std::ranges::lower_bound(ids.removed(), label) - ids.removed().begin());
}

// The owner of targets[i] fills the entries [offsets[i], offsets[i + 1]) with that many of its
// in-edges. `sources` and `weights` start at entry offsets[0].
struct SampleInEdges {
  ShardRef shards;
  std::span<const Vertex> targets;
  std::span<const uint64_t> keys;
  std::span<const uint64_t> offsets;
  uint64_t seed;
  std::span<Vertex> sources;
  std::span<double> weights;  // Empty if they are not wanted.
  KernelTimes times;

  void Run(RankWorker& worker) const;
  void List(Routes& routes) {
    routes.ToAll(targets, keys, offsets);
    routes.FromAll(sources, weights);
    times.List(routes);
  }
};

void SampleInEdges::Run(RankWorker& worker) const {
  const Rank& rank = worker.rank();
  const ShardView shard = shards.On(worker);
  NeighborKernels& kernels = rank.device->kernels<NeighborKernels>();
  Device& device = *rank.device;
  const InEdges in = shard.in_edges(rank.index, !weights.empty());
  Array<uint32_t> rows;
  Array<uint64_t> own_keys;
  Array<uint64_t> places;  // Of the same targets' entries, among everyone's.
  Array<uint64_t> ends(1, 0);
  for (size_t i = 0; i < targets.size(); ++i) {
    const uint32_t row = targets[i] - in.base;
    if (row >= shard.ownership.rows()) continue;
    rows.push_back(row);
    own_keys.push_back(keys[i]);
    places.push_back(offsets[i] - offsets[0]);
    ends.push_back(ends.back() + (offsets[i + 1] - offsets[i]));
  }
  if (ends.back() == 0) return;
  Array<Vertex> own_sources(ends.back());
  Array<double> own_weights(weights.empty() ? 0 : ends.back());
  const Mirror device_rows(device, std::span(rows));
  const Mirror device_keys(device, std::span(own_keys));
  const Mirror device_offsets(device, std::span(ends));
  const Mirror device_sources(device, std::span(own_sources));
  const Mirror device_weights(device, std::span(own_weights));

  Upload(device_rows, device_keys, device_offsets);
  times.Measure(rank, [&] {
    const EdgeLists lists{device_offsets.data(), static_cast<uint32_t>(rows.size()),
                          device_sources.data(), device_weights.data()};
    kernels.Sample(in, {device_rows.data(), device_keys.data(), seed, lists});
  });
  device_sources.Download();
  device_weights.Download();
  device.Wait();

  const auto hand_over = [&](const auto& own, auto all) {
    for (size_t i = 0; !own.empty() && i < rows.size(); ++i) {
      std::copy(own.data() + ends[i], own.data() + ends[i + 1], all.data() + places[i]);
    }
  };
  hand_over(own_sources, sources);
  hand_over(own_weights, weights);
}

}  // namespace

Neighborhood::Neighborhood(const Graph& graph, std::span<const Vertex> seeds, bool weighted)
    : graph_(graph),
      weighted_(weighted),
      nodes_(seeds.begin(), seeds.end()),
      node_ends_{seeds.size()} {}

void Neighborhood::ListEdges(uint64_t fanout, uint64_t seed, KernelTimes times) {
  CheckCount(nodes_.size(), "nodes");

  const size_t first = edges_.lists();
  const std::span<const Vertex> targets = std::span(nodes_).subspan(first);
  // A graph that changes would make its index again for each version.
  const Topology& topology = graph_.topology();
  ArcReader reader(topology, {}, kNoColumn, NeverStop);
  const bool indexed = !reader.on_host() && &topology == &topology.base();
  const InEdgeIndex* const index = indexed ? &InEdgesOf(graph_, Scaling::kPlain) : nullptr;
  const auto degrees =
      indexed ? std::span<const uint64_t>() : reader.Degrees(targets, Direction::kIn);
  Array<uint64_t> keys(targets.size());
  for (size_t i = 0; i < targets.size(); ++i) {
    const uint64_t degree = indexed ? index->Degree(targets[i]) : degrees[i];
    CheckCount(degree, "edges into one vertex");
    keys[i] = degree > fanout ? KeyOf(topology, targets[i]) : 0;
    edges_.offsets.push_back(edges_.offsets.back() + std::min(degree, fanout));
  }
  edges_.sources.resize(edges_.offsets.back());
  edges_.weights.resize(weighted_ ? edges_.sources.size() : 0);
  const SampleInEdges job{
      .shards = graph_.topology().shards(),
      .targets = targets,
      .keys = keys,
      .offsets = std::span(edges_.offsets).subspan(first),
      .seed = seed,
      .sources = std::span(edges_.sources).subspan(edges_.offsets[first]),
      .weights = std::span(edges_.weights).subspan(weighted_ ? edges_.offsets[first] : 0),
      .times = times};
  graph_.scheduler().Run(job);
}

void Neighborhood::AddSources() {
  const auto sources = std::span(edges_.sources).subspan(known_sources_);
  node_of_.reserve(std::min<uint64_t>(nodes_.size() + sources.size(), graph_.info().vertices));
  for (uint32_t node = 0; node_ends_.size() == 1 && node < nodes_.size(); ++node) {
    node_of_.try_emplace(nodes_[node], node);
  }
  for (const Vertex source : sources) {
    if (node_of_.try_emplace(source, nodes_.size()).second) nodes_.push_back(source);
  }
  CheckCount(nodes_.size(), "nodes");
  known_sources_ = edges_.sources.size();
  node_ends_.push_back(nodes_.size());
}

}  // namespace hopwave
