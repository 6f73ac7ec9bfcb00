// Waiting for what gives no signal, such as an MPI request or a stream of NCCL collectives.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>

namespace hopwave {

inline constexpr std::chrono::microseconds kShortestNap{1};  // Linux adds some 50.
inline constexpr std::chrono::microseconds kLongestNap{1000};

// Calls `is_over` until it returns true: as often as it can for `eager_for`, and then between naps
// of an eighth of the wait so far, up to `longest_nap`.
//
// While eager it yields, since the awaited peer may need this very core. But on a busy host each
// yield hands a stranger milliseconds. A thread that meets such yields makes none for a while: it
// spins briefly and then takes short naps, from which the kernel wakes it ahead of the strangers.
void PollUntil(absl::FunctionRef<bool()> is_over,
               std::chrono::nanoseconds eager_for = std::chrono::nanoseconds::max(),
               std::chrono::nanoseconds longest_nap = kLongestNap);

// What one thread has learned from its yields. A lone slow one is no sign of a busy host.
class YieldHistory {
 public:
  using Time = std::chrono::steady_clock::time_point;

  bool Allows(Time now) const { return now >= resume_at_; }
  void Note(Time yielded, Time back);

 private:
  Time resume_at_;
};

}  // namespace hopwave
