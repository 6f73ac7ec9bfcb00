// Drawing by type, time or weight, through a filter, or among guests.
#pragma once

#include "engine/neighborhood/candidates.h"

namespace hopwave {

// A host thread draws. Without a host copy, the ranks filter and list the rows that it draws from.
class PickyDraw {
 public:
  PickyDraw(const Guests& guests, const DrawRules& rules, bool by_type, Checkpoint checkpoint)
      : guests_(guests),
        rules_(rules),
        checkpoint_(checkpoint),
        candidates_(guests, rules, by_type, checkpoint) {}

  void Draw(Targets targets, Fanout fanout, HostEdges& edges);

 private:
  using Choices = std::span<const Candidate>;

  void DrawFor(Targets targets, size_t i, Choices all, Fanout fanout, HostEdges& edges);
  void Choose(Choices from, uint32_t count, uint64_t key);

  const Guests& guests_;
  const DrawRules& rules_;
  Checkpoint checkpoint_;
  Candidates candidates_;
  Array<uint32_t> chosen_;
  Array<std::pair<double, uint32_t>> clocks_;
};

}  // namespace hopwave
