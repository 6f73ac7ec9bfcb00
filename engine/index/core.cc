#include "engine/index/core.h"

#include <algorithm>

#include "engine/runtime/result_memory.h"
#include "engine/traversal/arc_reader.h"
#include "engine/traversal/search_job.h"
#include "engine/traversal/workspaces.h"

namespace hopwave {
namespace {

// A deeper graph has no core, since the ranks pay for every level.
constexpr uint32_t kMostCoreDepth = 1024;

// The likeliest of a sample to lie on cycles, or kNoVertex. Any hubs are among the first places.
Vertex ChoosePivot(const Topology& topology, const CompiledFilter& filter, Checkpoint checkpoint) {
  constexpr uint32_t kSamples = 256;
  const uint32_t places = topology.ids().size();
  Array<Vertex> sample;
  for (uint64_t place = 0; place < places; place += place < kSamples ? 1 : 1 + places / kSamples) {
    const Vertex vertex = topology.ownership().VertexAt(Place{static_cast<uint32_t>(place)});
    if (!hopwave::Holds(filter.avoid, vertex)) sample.push_back(vertex);
  }
  ArcReader reader(topology, {}, kNoColumn, checkpoint);
  Array<double> scores(sample.size(), 1);
  for (const Direction direction : {Direction::kOut, Direction::kIn}) {
    std::ranges::transform(scores, reader.Degrees(sample, direction), scores.begin(),
                           std::multiplies());
  }
  const auto best = std::ranges::max_element(scores);
  return best == scores.end() || *best == 0 ? kNoVertex : sample[best - scores.begin()];
}

// Notes the depth of each vertex that `pivot` reaches, unless they go too deep.
bool MeasureDepths(const Topology& topology, Vertex pivot, const Rules& rules,
                   std::span<uint16_t> depths, Checkpoint checkpoint) {
  SearchOutcome outcome;
  Array<uint32_t> room = NewResultArray(topology.shared_scheduler());
  const auto ranks = topology.base().cache<Workspaces>().on_ranks.Borrow(checkpoint);
  RunSearch job{.search = ranks->search.handle(),
                .shards = topology.shards(),
                .start = SearchSpec{{&pivot, 1}, rules},
                .queues = ranks->queues,
                .outcome = &outcome,
                .labelled = false};
  topology.scheduler().Run(job, checkpoint);
  if (outcome.level_sizes.size() > kMostCoreDepth) return false;
  room.resize(2 * outcome.reached);
  job.Continue();
  job.columns = {std::span(room).first(outcome.reached), std::span(room).last(outcome.reached)};
  topology.scheduler().Run(job);
  for (size_t i = 0; i < outcome.reached; ++i) {
    depths[job.columns.vertices[i]] = static_cast<uint16_t>(job.columns.distances[i]);
  }
  return true;
}

}  // namespace

Core::Core(const Topology& topology, const CompiledFilter& filter, Checkpoint checkpoint)
    : members(topology.ownership().words()) {
  const auto clear = [&] {
    for (Array<uint16_t>& side : depths) side.assign(members.size() * kWordBits, kFar);
  };
  const Vertex pivot = ChoosePivot(topology, filter, checkpoint);
  const auto measure = [&](Side side) {
    const Rules rules{DirectionOf(OtherSide(side)), filter, kMostCoreDepth};
    return MeasureDepths(topology, pivot, rules, depths[side], checkpoint);
  };
  clear();
  if (pivot != kNoVertex && !std::ranges::all_of(kBothWays, measure)) clear();
  for (size_t word = 0; word < members.size(); ++word) {
    members[word] = BitsWhere(kWordBits, [&](Word bit) {
      const size_t vertex = word * kWordBits + bit;
      return std::max(depths[Side::kOut][vertex], depths[Side::kIn][vertex]) != kFar;
    });
  }
}

}  // namespace hopwave
