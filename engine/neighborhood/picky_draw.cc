#include "engine/neighborhood/picky_draw.h"

#include <algorithm>
#include <cmath>

#include "engine/resident/edge_columns.h"

namespace hopwave {

void PickyDraw::Draw(Targets targets, Fanout fanout, HostEdges& edges) {
  const size_t at_once = candidates_.on_host() ? 256 : 4096;
  for (size_t first = 0; first < targets.vertices.size(); first += at_once) {
    checkpoint_();
    const Targets some = targets.Part(first, std::min(at_once, targets.vertices.size() - first));
    const size_t known = edges.arcs.size();
    for (const Vertex vertex : some.vertices) {
      if (!guests_.IsNew(vertex)) guests_.graph().topology().PrefetchLabel(vertex);
    }
    const std::span<const Choices> lists = candidates_.Of(some);
    for (size_t i = 0; i < lists.size(); ++i) {
      DrawFor(some, i, lists[i], fanout, edges);
      edges.offsets.push_back(edges.sources.size());
    }
    if (rules_.lists_weights) {
      const uint32_t weights = FindWeightColumn(guests_.graph(), checkpoint_).index;
      for (const Cell cell :
           guests_.CellsOf(std::span(edges.arcs).subspan(known), weights, checkpoint_)) {
        edges.weights.push_back(RealOf(cell));
      }
    }
    if (!rules_.names_arcs) edges.arcs.clear();
  }
}

void PickyDraw::DrawFor(Targets targets, size_t i, Choices all, Fanout fanout, HostEdges& edges) {
  const bool by_type = !fanout.by_type.empty();
  for (Choices from; !all.empty();) {
    const EdgeType type = all.front().type;
    from = {all.begin(), by_type && all.back().type != type
                             ? std::ranges::upper_bound(all, type, {}, &Candidate::type)
                             : all.end()};
    all = all.subspan(from.size());
    if (!rules_.until.empty() && from.back().time > rules_.until[targets.batches[i]]) {
      from = {from.begin(), std::ranges::upper_bound(from, rules_.until[targets.batches[i]], {},
                                                     &Candidate::time)};
    }
    const uint64_t count =
        std::min<uint64_t>(from.size(), by_type ? fanout.by_type[type] : fanout.of_all);
    const bool at_random = count < from.size() && !rules_.latest;
    if (at_random)
      Choose(from, count, targets.KeyOf(guests_, i) + (by_type ? Mix(~uint64_t{type}) : 0));
    for (size_t entry = 0; entry < count; ++entry) {
      const Candidate& arc = from[at_random ? chosen_[entry] : from.size() - count + entry];
      edges.sources.push_back(arc.to);
      edges.arcs.push_back({arc.index, targets.vertices[i], arc.type, arc.side});
    }
  }
}

// By weight, each arc has an exponential clock, and the first to ring are taken (Efraimidis and
// Spirakis, 2006).
void PickyDraw::Choose(Choices from, uint32_t count, uint64_t key) {
  chosen_.resize(count);
  if (rules_.chances == kNoColumn)
    return ChooseEdges(rules_.seed, key, from.size(), count, chosen_.data());
  Random random(Mix(rules_.seed) + key);
  clocks_.resize(from.size());
  for (uint32_t i = 0; i < from.size(); ++i) {
    const double uniform = static_cast<double>((random.Next() >> 11) + 1) * 0x1p-53;
    clocks_[i] = {-std::log(uniform) / from[i].chance, i};
  }
  std::ranges::partial_sort(clocks_, clocks_.begin() + count);
  for (uint32_t i = 0; i < count; ++i) chosen_[i] = clocks_[i].second;
}

}  // namespace hopwave
