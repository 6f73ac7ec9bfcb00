#include "engine/reach/pair_search.h"

namespace hopwave {

PairSearch::PairSearch(const ShardView& shard, Search& source_end, Search& target_end,
                       const PairSpec& spec)
    : ends_{&source_end, &target_end}, rules_(spec.rules), path_(spec.path) {
  source_end.Start(shard, {spec.sources, spec.rules, spec.path}, Role::kSourceEnd);
  target_end.Start(shard, {spec.targets, spec.rules, spec.path}, Role::kTargetEnd);
}

bool PairSearch::Grow(bool vote_to_pause) {
  const std::optional<uint32_t> end =
      outcome_.NextEnd(rules_, ends_[0]->level_edges(), ends_[1]->level_edges());
  if (!end) return false;
  const bool paused = ends_[*end]->Level(vote_to_pause);
  ++depths_[*end];

  const Vertex meeting = ends_[*end]->Meet(*ends_[1 - *end]);
  if (meeting == kNoVertex) return paused;
  outcome_.status = ReachStatus::kReachable;
  if (path_) {
    outcome_.path.resize(size_t{outcome_.hops} + 1);
    outcome_.path[depths_[0]].vertex = meeting;
    untraced_ = depths_;
  }
  return paused;
}

// Adds a vertex to the path, which grows from the meeting towards the sources and then the targets.
bool PairSearch::Trace(bool vote_to_pause) {
  const int end = untraced_[0] > 0 ? 0 : 1;
  const uint32_t depth = untraced_[end]--;
  const size_t known = end == 0 ? depth : outcome_.hops - depth;
  const size_t next = end == 0 ? known - 1 : known + 1;

  PathStep step = outcome_.path[known];
  const bool paused = ends_[end]->StepBack(depth, step, vote_to_pause);
  outcome_.path[next].vertex = step.vertex;
  outcome_.path[std::max(known, next)].type = step.type;
  return paused;
}

}  // namespace hopwave
