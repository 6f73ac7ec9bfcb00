// Answering a batch's items one after another, on one thread.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "engine/index/index_guide.h"
#include "engine/reach/pair_launch.h"
#include "engine/reach/pair_search.h"
#include "engine/traversal/pairs.h"
#include "engine/traversal/workspaces.h"

namespace hopwave {

// Enough to be worth starting a thread for.
inline constexpr size_t kItemsPerBlock = Lookup::kMostPairs;

// The status of an item that has no answer yet.
inline constexpr ReachStatus kUnanswered{0};

// What the items of one call share.
struct ItemRules {
  Rules rules;
  VertexUnion avoid;
  std::array<std::shared_ptr<const VertexSet>, 2> sets;  // On each side of every pair, or null.
};

class ItemRunner {
 public:
  ItemRunner(const Graph& graph, const ReachQuery& query, const ItemRules& common,
             HostWorkspace& work);

  uint64_t unknown_ids() const { return unknown_ids_; }
  IndexGuide& index() { return index_; }

  // Finds the vertices of these items, at most a block, which may then be run.
  void Prepare(IndexRange items);
  // Gives each of those the status that the index proves, or kUnanswered.
  void LookUp(std::span<ReachStatus> statuses);
  // Asks for the memory that a search of one of those reads first.
  void PrefetchEnds(size_t item) const;

  // The outcome has no status if the item is too large for a host thread.
  const PairOutcome& TryOnHost(size_t item);
  void AddTo(PairLaunch& launch, size_t item);
  const PairOutcome& RunOnDevices(size_t item, Checkpoint checkpoint);

 private:
  Selected& End(uint32_t end) { return end == 0 ? work_.sources : work_.targets; }
  void SearchOnHost(const HostGraph& host);
  bool NeedsSearch(size_t item);
  bool ListEnd(uint32_t end);
  bool FindEnds(size_t item);

  const Graph& graph_;
  const ReachQuery& query_;
  const ItemRules& common_;
  HostWorkspace& work_;
  const size_t pairs_;
  PairSpec spec_;
  IndexGuide index_;
  std::optional<Held<std::optional<PairSearch>>> pair_;
  uint32_t near_ = 0;
  uint64_t unknown_ids_ = 0;
  IndexRange prepared_{};  // Those of the items that are pairs.
  size_t looked_up_ = 0;   // The end of the last that were.
  std::array<Lookup::Ends, 2> vertices_;
};

}  // namespace hopwave
