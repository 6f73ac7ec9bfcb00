#include "base/polling.h"

#include <algorithm>
#include <thread>

namespace hopwave {
namespace {

using std::chrono::microseconds;
using std::chrono::nanoseconds;
using std::chrono::steady_clock;

constexpr microseconds kSlowYield{500};
constexpr microseconds kSoonAfter{1000};
constexpr microseconds kWithoutYields{20'000};  // So that the next try costs a small share.

// Longer than the shortest nap lasts, or one peer's nap would lead to the other's.
constexpr microseconds kSpinBeforeNaps{100};
constexpr int kWaitPerNap = 8;

}  // namespace

void PollUntil(absl::FunctionRef<bool()> is_over, nanoseconds eager_for, nanoseconds longest_nap) {
  thread_local YieldHistory history;
  for (const steady_clock::time_point start = steady_clock::now(); !is_over();) {
    const steady_clock::time_point now = steady_clock::now();
    const nanoseconds waited = now - start;
    if (waited >= eager_for) {
      std::this_thread::sleep_for(std::min(waited / kWaitPerNap, longest_nap));
    } else if (history.Allows(now)) {
      std::this_thread::yield();
      history.Note(now, steady_clock::now());
    } else if (waited >= kSpinBeforeNaps) {
      std::this_thread::sleep_for(kShortestNap);
    }
  }
}

void YieldHistory::Note(Time yielded, Time back) {
  if (back - yielded < kSlowYield) return;
  const bool again = yielded < resume_at_ + kSoonAfter;
  resume_at_ = again ? back + kWithoutYields : back;
}

}  // namespace hopwave
