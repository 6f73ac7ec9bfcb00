// Where a rank's part of each level lies, in its queue and in the result.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/bfs/search_kernels.h"

namespace hopwave {

class QueueIndex {
 public:
  void Clear() {
    ends_.clear();
    stretches_.clear();
  }

  // Levels come in order. Those that go on from the last, as all of a lone rank's do, join it.
  void Add(const LevelStretch& levels, uint64_t result_begin) {
    if (levels.ends.empty()) return;
    if (stretches_.empty() || !Continues(stretches_.back(), levels, result_begin)) {
      stretches_.push_back(
          {levels.begin, levels.depth, ends_.size(), 0, levels.whole, result_begin});
    }
    stretches_.back().levels += levels.ends.size();
    ends_.insert(ends_.end(), levels.ends.begin(), levels.ends.end());
  }

  // For a depth above 0, in a queue that has every level and nothing between them.
  Frontier LevelAt(uint32_t depth) const { return {ends_[depth - 1], ends_[depth]}; }

  // Calls visit(levels, result_begin) for each stretch that is not empty.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Stretch& stretch : stretches_) {
      const LevelStretch levels{stretch.begin,
                                std::span(ends_).subspan(stretch.first_end, stretch.levels),
                                stretch.depth, stretch.whole};
      if (levels.size() > 0) visit(levels, stretch.result_begin);
    }
  }

 private:
  struct Stretch {
    uint32_t begin;
    uint32_t depth;
    size_t first_end;
    size_t levels;
    bool whole;
    uint64_t result_begin;
  };

  bool Continues(const Stretch& last, const LevelStretch& next, uint64_t result_begin) const {
    return next.begin == ends_.back() && next.depth == last.depth + last.levels &&
           result_begin == last.result_begin + (next.begin - last.begin);
  }

  std::vector<uint32_t> ends_;
  std::vector<Stretch> stretches_;
};

}  // namespace hopwave
