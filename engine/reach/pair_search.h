// One rank's part of a search from both ends. PairSpec says how it goes.
#pragma once

#include <array>
#include <chrono>

#include "engine/search.h"

namespace hopwave {

// Has the use of two Search objects until it is done. Every rank makes the same calls.
class PairSearch {
 public:
  // No source of `spec` is avoided.
  PairSearch(Search& source_end, Search& target_end, const PairSpec& spec);

  // Runs for one turn. Returns true if the outcome is complete.
  bool Resume(std::chrono::microseconds turn);

  const PairOutcome& outcome() const { return outcome_; }

 private:
  // Each returns whether any rank voted to pause.
  bool Grow(bool vote_to_pause);
  bool Trace(bool vote_to_pause);

  bool Done() const { return outcome_.status && untraced_ == std::array<uint32_t, 2>{}; }

  std::array<Search*, 2> ends_;
  Rules rules_;  // For its limits: its spans are gone.
  bool path_;
  std::array<uint32_t, 2> depths_{};
  std::array<uint32_t, 2> untraced_{};  // The hops from each end to what is known of the path.
  PairOutcome outcome_;
};

}  // namespace hopwave
