// The loop that drives every traversal on the ranks, whatever a vertex holds: a bit or a word of
// them, which FrontierMerge joins by OR, or a label, which LabelMerge joins by its minimum.
#pragma once

#include <chrono>

namespace hopwave {

// The time for which a traversal may keep the ranks.
class TimeSlice {
 public:
  explicit TimeSlice(std::chrono::microseconds length) : end_(Clock::now() + length) {}

  std::chrono::nanoseconds left() const { return end_ - Clock::now(); }
  bool over() const { return left().count() <= 0; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point end_;
};

// Takes levels for one turn, and returns whether the traversal is done. Every rank calls this, and
// gets the same answers from these members:
//
//   bool Done()
//   bool TakeLevel(const TimeSlice&)   Votes to pause if the slice is over, in the report that ends
//                                      the level, and returns whether any rank did.
//
// So all stop at the same level, and a cancellation never leaves a collective half done.
template <typename Traversal>
bool RunLevels(Traversal& traversal, std::chrono::microseconds turn) {
  const TimeSlice slice(turn);
  for (bool paused = false; !traversal.Done(); paused = traversal.TakeLevel(slice)) {
    if (paused) return false;
  }
  return true;
}

}  // namespace hopwave
