// Judging many pairs at once, so that their cache misses overlap.
#pragma once

#include <span>

#include "engine/index/labels.h"
#include "engine/traversal/arc_reader.h"

namespace hopwave {

// One thread's. It keeps its memory from one block of pairs to the next.
class Lookup {
 public:
  static constexpr size_t kMostPairs = 256;
  using Ends = std::array<Vertex, kMostPairs>;

  explicit Lookup(const Topology& topology) : topology_(topology) {}

  // Judges the first `count` pairs. One with kNoVertex stays open.
  void Judge(const ReachLabels& labels, const Ends& sources, const Ends& targets, size_t count);

  // Settles those of the open pairs that a few arcs decide. It puts the neighbours of the end that
  // has fewer in its place, and judges those pairs instead.
  void Refine(const ReachLabels& labels);

  const std::array<Verdict, kMostPairs>& verdicts() const { return verdicts_; }
  // Whether the sketches alone proved a path. Next to nothing can be ruled out along a large core.
  bool GoesThroughCore(size_t pair) const { return sketched_[pair] == Verdict::kYes; }

 private:
  struct Question {
    Edge ends;
    uint32_t pair;  // That a yes would answer.
  };

  void ChooseEnds(std::span<uint32_t> allowances);
  void AskOfNeighbors(const ReachLabels& labels, Side side);

  const Topology& topology_;
  std::array<Verdict, kMostPairs> sketched_;
  std::array<Verdict, kMostPairs> verdicts_;
  Array<Question> open_;
  BySide<Array<Question>> chosen_;
  BySide<Array<Vertex>> rows_;
  Array<Question> next_;
};

}  // namespace hopwave
