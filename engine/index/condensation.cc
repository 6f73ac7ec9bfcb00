#include "engine/index/condensation.h"

#include <algorithm>
#include <numeric>

#include "base/prefetch.h"
#include "engine/traversal/arc_reader.h"

namespace hopwave {
namespace {

ArcLists ListArcsOutside(const Core& core, const Topology& topology, const CompiledFilter& filter,
                         Checkpoint checkpoint) {
  constexpr size_t kWordsPerPiece = 1024;
  Array<Word> closed = core.members;
  for (const Vertex vertex : filter.avoid) SetBit(closed.data(), vertex);
  const CompiledFilter on_arcs{.types = filter.types, .conditions = filter.conditions};
  ArcReader reader(topology, on_arcs, kNoColumn, checkpoint);
  ArcLists arcs{.offsets = Array<uint64_t>(closed.size() * kWordBits + 1, 0)};
  Array<Vertex> rows;
  for (size_t word = 0; word < closed.size(); ++word) {
    ForEachBit(~closed[word], [&](uint32_t bit) { rows.push_back(word * kWordBits + bit); });
    if ((word + 1) % kWordsPerPiece != 0 && word + 1 < closed.size()) continue;
    reader.AnyArc(rows, Side::kOut, [&](size_t i, const ListedArc& arc) {
      if (arc.to == rows[i] || TestBit(closed.data(), arc.to)) return false;
      arcs.ends.push_back(arc.to);
      ++arcs.offsets[rows[i] + 1];
      return false;
    });
    rows.clear();
  }
  std::partial_sum(arcs.offsets.begin(), arcs.offsets.end(), arcs.offsets.begin());
  return arcs;
}

// It keeps one mark a node (Pearce, 2016): 0 until the node is seen, then the least height on the
// stack that it is known to reach, and at last the complement of its component, which is greater.
class DepthFirstSearch {
 public:
  DepthFirstSearch(const ArcLists& arcs, DepthFirstOrder& order, Checkpoint checkpoint)
      : arcs_(arcs), marks_(order.component_of), below_(order.below), checkpoint_(checkpoint) {
    marks_.assign(arcs.size(), 0);
    below_.reserve(arcs.size());
  }

  void From(uint32_t root) {
    if (marks_[root] != 0) return;
    if (arcs_[root].empty()) {
      marks_[root] = ~static_cast<uint32_t>(below_.size());
      return below_.push_back(0);
    }
    for (Enter(root); !path_.empty();) {
      Visit& visit = path_.back();
      uint32_t least = marks_[visit.node];
      for (; visit.next != visit.end && marks_[*visit.next] != 0; ++visit.next) {
        least = std::min(least, marks_[*visit.next]);
      }
      marks_[visit.node] = least;
      visit.next != visit.end ? Enter(*visit.next) : Leave();
    }
  }

 private:
  struct Visit {
    const uint32_t* next;
    const uint32_t* end;
    uint32_t node;
    uint32_t height;
    uint32_t components;  // As it began.
  };

  void Enter(uint32_t node) {
    constexpr size_t kMostPrefetched = 8;
    if (++entered_ % (1 << 16) == 0) checkpoint_();
    const std::span<const uint32_t> ends = arcs_[node];
    for (const uint32_t to : ends.first(std::min(ends.size(), kMostPrefetched))) {
      Prefetch(&marks_[to]);
      Prefetch(&arcs_.offsets[to]);
    }
    stack_.push_back(node);
    marks_[node] = static_cast<uint32_t>(stack_.size());
    path_.push_back({ends.data(), ends.data() + ends.size(), node, marks_[node],
                     static_cast<uint32_t>(below_.size())});
  }

  void Leave() {
    const Visit visit = path_.back();
    path_.pop_back();
    if (marks_[visit.node] < visit.height) return;
    const auto component = static_cast<uint32_t>(below_.size());
    for (; stack_.size() >= visit.height; stack_.pop_back()) marks_[stack_.back()] = ~component;
    below_.push_back(component - visit.components);
  }

  const ArcLists& arcs_;
  Array<uint32_t>& marks_;
  Array<uint32_t>& below_;
  Checkpoint checkpoint_;
  uint32_t entered_ = 0;
  Array<Visit> path_;
  Array<uint32_t> stack_;  // The nodes that have been seen, and have no component yet.
};

}  // namespace

// Starting where no arc leads makes for few and large trees.
DepthFirstOrder::DepthFirstOrder(const ArcLists& arcs, Checkpoint checkpoint) {
  Array<Word> led_to(CeilDiv(arcs.size(), kWordBits), 0);
  for (const uint32_t to : arcs.ends) SetBit(led_to.data(), to);
  DepthFirstSearch search(arcs, *this, checkpoint);
  for (const bool later : {false, true}) {
    for (uint32_t node = 0; node < arcs.size(); ++node) {
      if (TestBit(led_to.data(), node) == later) search.From(node);
    }
  }
  for (uint32_t& mark : component_of) mark = ~mark;
}

Condensation::Condensation(const Topology& topology, const CompiledFilter& filter,
                           Checkpoint checkpoint)
    : core(topology, filter, checkpoint),
      arcs(ListArcsOutside(core, topology, filter, checkpoint)),
      order(arcs, checkpoint) {}

}  // namespace hopwave
