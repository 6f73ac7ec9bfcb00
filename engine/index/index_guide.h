// How a query uses the reachability index.
#pragma once

#include <memory>
#include <optional>

#include "engine/index/keeper.h"
#include "engine/index/lookup.h"
#include "engine/traversal/guide.h"
#include "engine/traversal/spec.h"

namespace hopwave {

// One thread's, for the items of one call. With no index, it has nothing to say.
class IndexGuide final : public Guide {
 public:
  // Paths go along `direction`, whatever `rules` say. With `yes_will_do`, any path of the graph
  // answers the query, and need not be found.
  IndexGuide(const Graph& graph, const Rules& rules, Direction direction, bool yes_will_do);

  // Tells the keeper what pairs have cost, and takes up any index that it has built since.
  void Refresh();

  // Writes each pair's status, which is `miss` for a no, and 0 if it needs a search. A pair may
  // have kNoVertex. Returns false if there is no index.
  bool SettleEach(const Lookup::Ends& sources, const Lookup::Ends& targets, ReachStatus miss,
                  std::span<ReachStatus> statuses);

  // For items that SettleEach() has not seen.
  void CountPairs(uint64_t pairs) { use_.pairs += index_ ? pairs : 0; }

  // Judges an item, whose ends must last while it is searched.
  Verdict Start(Selected& sources, Selected& targets);
  // The same for one of the pairs that SettleEach() has just left.
  Verdict Start(Selected& sources, Selected& targets, size_t pair);
  Guide* for_search() { return prunes_ ? this : nullptr; }  // Of that item.
  void NoteSearch(std::optional<ReachStatus> status, uint64_t edges);

  bool Judge(uint32_t end, std::span<const Vertex> found, std::span<Verdict> verdicts) override;
  bool RulesOut(Vertex vertex) override;

 private:
  Verdict Between(const ReachLabels& labels, SortedVertices from, SortedVertices to) const;
  bool IsWorthAsking();
  void NoteAnswer(bool helped);

  const Graph& graph_;
  IndexKeeper* const keeper_;  // Null if no index could help.
  const uint32_t first_end_;   // The one that out-arcs lead from.
  const bool yes_will_do_;
  const bool has_budget_;
  std::shared_ptr<const ReachIndex> index_;
  IndexUse use_;
  Lookup lookup_;

  std::array<SortedVertices, 2> ends_;  // As out-arcs lead.
  bool prunes_ = false;
  int32_t patience_ = 0;
};

}  // namespace hopwave
